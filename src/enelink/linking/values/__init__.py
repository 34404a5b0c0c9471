"""The values of times and amounts."""
