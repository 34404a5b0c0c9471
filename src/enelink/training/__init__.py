"""Training the recogniser and the ranker of a knowledge base."""
