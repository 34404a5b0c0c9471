"""A batch of passages as arrays of characters and tokens."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from enelink import data
from enelink.linking.mentions.word_breaks import word_breaks
from enelink.text.arrays import Codes, Ints
from enelink.text.codes import encode, span_key
from enelink.text.kernels import kernel
from enelink.text.keys import exact_key
from enelink.text.language import Language, language

# Two of these stand around every passage, so that no token's window of context sees another passage.
WALL = "\n\n"
FIRST, INSIDE, LAST, JOINS, HINT, BREAK = (1 << bit for bit in range(6))
_ROLES = {"first": FIRST, "inside": INSIDE, "last": LAST, "joins": JOINS, "hint": HINT}
NO_CUTS = np.zeros(0, np.int64)
_PIECE = 1000  # Characters that the analyser takes at once.
_SURROGATE = re.compile("[\ud800-\udfff]")


class Batch(NamedTuple):
    """Passages joined into one text. Offsets are into `text`."""

    text: str
    codes: Codes
    starts: list[int]  # Of each passage, and where one more would start.


class Tokens(NamedTuple):
    """Token `t` runs from `bounds[t]` to `bounds[t + 1]`."""

    bounds: Ints
    words: Ints  # The key of its text.
    tags: Ints  # The key of its part of speech.
    roles: Ints  # Bits: where in a name it may stand.


def cut_points(text: str, longest: int) -> Iterator[int]:
    """Offsets that cut a text into pieces of at most `longest` characters, between sentences if it can."""
    start = 0
    while len(text) - start > longest:
        low, high = start + longest // 2, start + longest
        for marks in ("\n。", "、 \u3000"):
            if (cut := max(text.rfind(mark, low, high) for mark in marks)) >= 0:
                break
        start = cut + 1 if cut >= 0 else high
        yield start
    yield len(text)


def join(passages: Sequence[str]) -> Batch:
    """Lay passages end to end."""
    starts = [len(WALL)]
    for passage in passages:
        starts.append(starts[-1] + len(passage) + len(WALL))
    text = WALL.join(["", *passages, ""])
    return Batch(text, encode(text), starts)


@cache
def _tag_table(code: str) -> Ints:
    """A row of key and roles for each of a language's parts of speech, and a last one for line breaks."""
    listed = {
        pos: sum(_ROLES[role] for role in roles.split()) for pos, roles in data.rows("ja/linking/roles.tsv")
    }

    @cache
    def describe(levels: tuple[str, ...]) -> tuple[int, int]:
        beginnings = ("-".join(levels[:depth]) for depth in range(len(levels), 0, -1))
        return exact_key("-".join(levels)), next((listed[pos] for pos in beginnings if pos in listed), 0)

    rows = [
        describe(tuple(tag.split("-")[: 4 if tag.startswith("名詞") else 2])) for tag in language(code).tags
    ]
    return np.array([*rows, (0, BREAK)], np.int64)


@kernel()
def _tokens(folding: Ints, codes: Codes, ends: Ints, tags: Ints, table: Ints, cuts: Ints) -> Tokens:
    """The analyser's tokens, also cut at the sorted offsets `cuts`, and never before a combining mark."""
    most = len(ends) + len(cuts)
    bounds, words = np.zeros(most + 1, np.int64), np.zeros(most, np.int64)
    keys, roles = np.zeros(most, np.int64), np.zeros(most, np.int64)
    count = token = cut = 0
    while token < len(ends):
        start, end, tag = bounds[count], ends[token], tags[token]
        while cut < len(cuts) and cuts[cut] <= start:
            cut += 1
        forced = cut < len(cuts) and cuts[cut] <= end
        end = cuts[cut] if forced else end
        token += end == ends[token]
        mark = codes[end] if end < len(codes) and not forced and tag >= 0 else 0
        if (
            end == start
            or 0x300 <= mark < 0x370
            or mark in (0x3099, 0x309A, 0xFF9E, 0xFF9F)
            or mark >= 0xE0100
        ):
            continue
        for at in range(start, end):
            if codes[at] in (0x0A, 0x0D, 0x09):
                tag = -1
        bounds[count + 1], keys[count], roles[count] = end, table[tag, 0], table[tag, 1]
        words[count] = span_key(folding, codes, start, end) if tag >= 0 else 1
        count += 1
    return Tokens(bounds[: count + 1], words[:count], keys[:count], roles[:count])


def tokenize(batch: Batch, analyser: Language, folding: Ints, cuts: Ints) -> Tokens:
    """The tokens of a batch. `cuts` are sorted offsets at which a token must end, such as given spans'."""
    ends, tags = [1, 2], [-1, -1]
    text = _SURROGATE.sub("\ufffd", batch.text)
    for start, following in zip(batch.starts, batch.starts[1:], strict=False):
        passage, at = text[start : following - len(WALL)], 0
        for cut in cut_points(passage, _PIECE):
            piece_ends, piece_tags = analyser.segment(passage[at:cut])
            ends += map((start + at).__add__, piece_ends)
            tags += piece_tags
            at = cut
        ends += following - 1, following
        tags += -1, -1
    if analyser.has_data and (breaks := word_breaks(text)):
        cuts = np.union1d(cuts, breaks)
    return _tokens(folding, batch.codes, np.array(ends), np.array(tags), _tag_table(analyser.code), cuts)
