"""Offsets at which a name may begin or end although the analyser sees one word."""

import re
from functools import cache

from enelink import data


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [re.compile(line) for line in data.lines("ja/linking/word-breaks.txt")]


def word_breaks(text: str) -> list[int]:
    """The offsets in Japanese text, in no order."""
    return [
        offset
        for pattern in _patterns()
        for match in pattern.finditer(text)
        for span in match.regs[1:]
        for offset in span
        if offset >= 0
    ]
