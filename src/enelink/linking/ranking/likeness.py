"""Comparing a mention with a title, character by character."""

import math

from enelink.text.arrays import Codes, Ints
from enelink.text.codes import extend, span_key
from enelink.text.kernels import as_int64, kernel

COMPARED = 40  # Characters of a mention and of a title.


@kernel(forceinline=True)
def damped(count: float) -> float:
    """The logarithm of one more than a count, which is mostly 0."""
    return math.log(1.0 + float(count)) if count else 0.0


@kernel()
def same_start(first: Codes, second: Codes) -> int:
    """How many characters two texts begin with alike."""
    at = 0
    while at < min(len(first), len(second)) and first[at] == second[at]:
        at += 1
    return at


@kernel()
def same_but_for_width(folding: Ints, mention: Codes, title: Codes) -> bool:
    """Whether a mention is written as a title, or in full-width letters or half-width kana for it."""
    if same_start(mention, title) == len(mention) == len(title):
        return True
    start = as_int64(0)
    other_width = mention[0] >= 0xFF00 or mention[-1] >= 0xFF00
    return other_width and span_key(folding, mention, start, len(mention)) == span_key(
        folding, title, start, len(title)
    )


@kernel()
def common_length(folding: Ints, first: Codes, second: Codes) -> int:
    """The length of the longest subsequence that two short texts share, whatever their width and case."""
    unmatched = (1 << len(first)) - 1  # The bit-parallel form: each zero bit is one shared character.
    for code in second:
        matches, folded = 0, extend(folding, 0, code)
        for place in range(len(first)):
            matches |= as_int64(extend(folding, 0, first[place]) == folded) << place
        unmatched = (unmatched + (unmatched & matches)) | (unmatched & ~matches)
    shared = 0
    for place in range(len(first)):
        shared += 1 - (unmatched >> place & 1)
    return shared
