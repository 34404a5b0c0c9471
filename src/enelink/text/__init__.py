"""Normalising, hashing and analysing text."""
