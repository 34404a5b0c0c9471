"""A word as an analyser gives it."""

from typing import NamedTuple


class Word(NamedTuple):
    """A token with its part of speech (levels joined by `-`) and its thesaurus groups."""

    surface: str
    pos: str
    groups: tuple[int, ...] = ()
