"""Giving each page a type."""
