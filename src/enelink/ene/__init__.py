"""Sekine's Extended Named Entity hierarchy."""
