"""All that the pipeline needs to know of a language, behind one interface."""

import re
from functools import cache
from typing import Protocol

from enelink.text.words import Word


class Language(Protocol):
    """An analyser, and what ships for its language."""

    code: str
    root_category: str | None
    # Whether the shipped gazetteer, rules, sentences and spelling variants are in this language.
    has_data: bool
    # The parts of speech that `segment` numbers.
    tags: list[str]

    @property
    def dictionary(self) -> str | None:
        """The name and version of the analyser's dictionary, if it has one."""

    def words(self, text: str) -> list[Word]:
        """Analyse a title, a category name or a sentence."""

    def head(self, words: list[Word]) -> str:
        """The word that says what kind of thing a phrase is about, or the empty string."""

    def is_common_word(self, written: str) -> bool:
        """Whether a string is a word of the language that is no proper name, whatever else it is."""

    def segment(self, sentence: str) -> tuple[list[int], list[int]]:
        """Where each token ends, and its place in `tags`. The tokens cover the whole sentence."""


class Generic:
    """Any language that puts spaces between its words."""

    root_category: str | None = None
    has_data = False
    dictionary = None
    _TOKEN = re.compile(r"(\d+)|((?:\w[\u0300-\u036f]*)+)|(\s+)|(.)", re.DOTALL)

    def __init__(self, code: str) -> None:
        self.code = code
        self.tags = ["number", "word", "space", "symbol", "capitalised"]

    def words(self, text: str) -> list[Word]:
        ends, tags = self.segment(text)
        spans = zip([0, *ends], ends, tags, strict=False)
        return [Word(text[start:end], self.tags[tag]) for start, end, tag in spans if tag != 2]

    def head(self, words: list[Word]) -> str:
        return next((w.surface.lower() for w in reversed(words) if w.pos in ("word", "capitalised")), "")

    def is_common_word(self, written: str) -> bool:
        return written.isalpha() and written.islower()

    def segment(self, sentence: str) -> tuple[list[int], list[int]]:
        tokens = list(self._TOKEN.finditer(sentence))
        tags = [4 if token[0][0].isupper() else (token.lastindex or 1) - 1 for token in tokens]
        return [token.end() for token in tokens], tags


@cache
def language(code: str) -> Language:
    """The language with a wiki's code, such as `ja`."""
    if code == "ja":
        from enelink.text.japanese import Japanese

        return Japanese()
    return Generic(code)
