"""The stored knowledge base, and look-ups in it."""
