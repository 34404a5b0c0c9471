"""Choosing among a mention's candidates and NIL."""
