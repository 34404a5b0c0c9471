"""Finding the mentions in a text and choosing their articles."""
