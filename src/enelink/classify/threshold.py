"""The confidence from which a title goes into the dictionary. This module imports nothing."""

DEFAULT_THRESHOLD = 0.75
