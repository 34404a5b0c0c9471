"""Japanese, analysed by Sudachi."""

import threading
import unicodedata
from itertools import count, takewhile
from typing import Any

from sudachipy import Config, Dictionary, Morpheme, SplitMode

from enelink.text.words import Word

# Sudachi refuses input over 49,149 bytes, and normalising can make a text several times longer.
MAX_CHARACTERS = 1000
_NORMALISER = "com.worksap.nlp.sudachi.DefaultInputTextPlugin"
_PROPER, _ADVERB = "名詞-固有名詞", "副詞"
_HEADS = ("名詞-普通名詞", "接尾辞-名詞的")


class _Tokenizers(threading.local):
    """A Sudachi tokenizer keeps state while it works, so each thread has its own."""

    def __init__(self, dictionary: Dictionary) -> None:
        # GiNZA holds SudachiPy at 0.6, which has other names for these two.
        renamed = hasattr(dictionary, "tokenizer")
        create: Any = dictionary.tokenizer if renamed else dictionary.create
        groups = "synonym_group_ids" if renamed else "synonym_group_id"
        self.words = create(SplitMode.B, fields={"pos", groups}).tokenize
        self.segment = create(SplitMode.B, fields={"pos"}).tokenize


class Japanese:
    """The `Language` of ja.wikipedia.org."""

    code = "ja"
    root_category: str | None = "主要カテゴリ"
    has_data = True

    @property
    def dictionary(self) -> str:
        from importlib.metadata import version

        return f"sudachidict-core {version('sudachidict-core')}"

    def __init__(self) -> None:
        # The default plugins would also take a bracketed reading into the word before it.
        dictionary = Dictionary(Config(inputTextPlugin=[{"class": _NORMALISER}]))
        self._tokenizers = _Tokenizers(dictionary)
        self._look_up = dictionary.lookup
        parts = takewhile(bool, map(dictionary.pos_of, count()))
        self.tags = ["-".join(level for level in pos if level != "*") for pos in parts if pos]

    def words(self, text: str) -> list[Word]:
        return [
            Word(token.raw_surface(), self.tags[token.part_of_speech_id()], tuple(token.synonym_group_ids()))
            for token in self._tokenizers.words(text[-MAX_CHARACTERS:])
        ]

    def head(self, words: list[Word]) -> str:
        return next((word.surface for word in reversed(words) if word.pos.startswith(_HEADS)), "")

    def is_common_word(self, written: str) -> bool:
        entries = self._look_up(unicodedata.normalize("NFKC", written).lower())
        tags = [self.tags[entry.part_of_speech_id()] for entry in entries]
        common = [tag for tag in tags if not tag.startswith(_PROPER)]
        # Many a short name is also listed as a sound, and seldom means it: パリ.
        return bool(common) and (len(common) == len(tags) or any(tag != _ADVERB for tag in common))

    def segment(self, sentence: str) -> tuple[list[int], list[int]]:
        tokens = list(self._tokenizers.segment(sentence))
        return list(map(Morpheme.end, tokens)), list(map(Morpheme.part_of_speech_id, tokens))
