"""A user's own entities and corrections, which take precedence over the knowledge base."""
