"""Comparing a mention with a title, character by character."""

from enelink.text.arrays import Bytes, Codes, Ints
from enelink.text.codes import extend, span_key
from enelink.text.kernels import as_int64, kernel

COMPARED = 40  # Characters of a mention and of a title.


@kernel()
def read_bare(codes: Codes, utf8: Bytes) -> int:
    """Fill `codes` with a stored title up to its qualifier, and return how many they are."""
    at = length = 0
    while at < len(utf8) and length < len(codes):
        if length and utf8[at] == ord(" ") and utf8[min(at + 1, len(utf8) - 1)] == ord("("):
            break
        size = 1 + (utf8[at] >= 0xC0) + (utf8[at] >= 0xE0) + (utf8[at] >= 0xF0)
        code = as_int64(utf8[at]) & (0xFF >> (size + (size > 1)))
        for following in range(at + 1, at + size):
            code = code << 6 | utf8[following] & 0x3F
        codes[length] = code
        at, length = at + size, length + 1
    return length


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
