"""Sudachi as its users have it, in SudachiPy 0.6 (which GiNZA needs) as in later versions."""

import re
import unicodedata
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from sudachipy import Dictionary

_LONG_SOUNDS = re.compile("[ー\\-⁓〜〰]{2,}")


def tokenizer() -> Callable[[str], Any]:
    """A function from a text to its words."""
    dictionary = Dictionary()
    create: Any = dictionary.tokenizer if hasattr(dictionary, "tokenizer") else dictionary.create
    tokenize: Callable[[str], Any] = create().tokenize
    return tokenize


def normalizer_from_rules() -> Callable[[str], str]:
    """Sudachi's normalisation of its input: lower case and NFKC, but for the characters that it lists."""
    rules = (files("sudachipy") / "resources" / "rewrite.def").read_text(encoding="utf-8")
    kept = "".join(rule for line in rules.splitlines() if len(rule := line.strip()) == 1 and rule != "#")
    others = re.compile(f"[^{re.escape(kept)}]+")

    def normalize(text: str) -> str:
        return _LONG_SOUNDS.sub(
            "ー", others.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text.lower())
        )

    return normalize


def normalizer() -> Callable[[str], str]:
    """A function that gives the form in which a headword must be, if it is ever to match."""
    dictionary = Dictionary()
    return (
        dictionary.text_normalizer().normalize
        if hasattr(dictionary, "text_normalizer")
        else normalizer_from_rules()
    )
