"""Finding the mentions in a text: tokens, recognisers, times and numbers, dictionary matches."""
