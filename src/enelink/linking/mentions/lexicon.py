"""Finding a lexicon's names in running text."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from enelink.kb.index import buckets_of, find
from enelink.kb.names import KNOWN, Lexicon
from enelink.text import scripts
from enelink.text.arrays import Bytes, Codes, Ints, Ints32, Mask
from enelink.text.codes import encode, extend, frozen, starts_of, word_script
from enelink.text.kernels import kernel, share
from enelink.text.keys import BASE, MAX_NAME, multiply_add, scatter

share(find)


@kernel()
def position_of(lexicon: Lexicon, key: int) -> int:
    """The position of a name's key in a lexicon, or -1."""
    return find(lexicon.buckets, lexicon.keys, key)


@kernel()
def find_all(buckets: Ints32, keys: Ints, wanted: Ints) -> Ints:
    """The position of each key, or -1."""
    positions = np.empty(len(wanted), np.int64)
    for at in range(len(wanted)):
        positions[at] = find(buckets, keys, wanted[at])
    return positions


def empty_prefixes(names: int) -> Bytes:
    """A bit set with room for the beginnings of so many names."""
    return np.zeros(1 << (3 * names + 64).bit_length(), np.uint8)


@kernel(forceinline=True)
def may_begin(prefixes: Bytes, key: int) -> bool:
    """False if no name begins with the text that has this key."""
    bit = scatter(key) & (8 * len(prefixes) - 1)
    return bool(prefixes[bit >> 3] >> (bit & 7) & 1)


@kernel()
def add_prefixes(prefixes: Bytes, folding: Ints, codes: Codes, starts: Ints) -> None:
    """Set the bits of the beginnings of the names that lie end to end in `codes`."""
    for name in range(len(starts) - 1):
        key = 0
        for at in range(starts[name], min(starts[name + 1], starts[name] + MAX_NAME)):
            key = extend(folding, key, codes[at])
            bit = scatter(key) & (8 * len(prefixes) - 1)
            prefixes[bit >> 3] |= 1 << (bit & 7)


def small_lexicon(words: Sequence[str], folding: Ints) -> tuple[Lexicon, Ints]:
    """A lexicon of known words, and the position of each word in it.

    It hashes all the words a character at a time, which is as quick where kernels are not compiled.
    """
    codes, starts = encode("".join(words)).astype(np.int64), starts_of([len(word) for word in words])
    steps = np.column_stack([np.full(len(codes), BASE), codes + 1])
    folds = codes < len(folding)
    steps[folds] = folding[codes[folds]]
    word_keys: Any = np.zeros(len(words), np.int64)  # The steps of the hash take arrays too.
    lengths = np.diff(starts)
    bits = np.zeros(8 * len(empty_prefixes(4 * len(words))), np.bool_)
    for at in range(lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > at)
        factors, terms = steps[starts[longer] + at].T
        word_keys[longer] = multiply_add(word_keys[longer], factors, terms)
        bits[scatter(word_keys[longer]) & (len(bits) - 1)] = True
    keys, positions = np.unique(scatter(word_keys), return_inverse=True)
    prefixes = np.packbits(bits, bitorder="little")
    types, grades = np.zeros(len(keys), np.uint8), np.full(len(keys), KNOWN, np.uint8)
    return Lexicon(frozen(buckets_of(keys)), frozen(keys), *map(frozen, (prefixes, types, grades))), positions


@kernel()
def _may_end(codes: Codes, end: int) -> bool:
    """Whether a word may end here, going by scripts alone."""
    if end == len(codes):
        return True
    last, following = word_script(codes[end - 1]), word_script(codes[end])
    if last in (scripts.SPACE, scripts.DOT) or 0x300 <= codes[end] < 0x370 or 0x3099 <= codes[end] <= 0x309A:
        return False
    if last == following == scripts.KANJI:
        # Two more kanji are a word of their own (日本|政府); a single one makes another word (日本酒).
        return end + 1 < len(codes) and word_script(codes[end + 1]) == scripts.KANJI
    if last in (scripts.LOWER, scripts.DIGIT):
        return following not in (scripts.LOWER, scripts.DIGIT)
    return last != following or last != scripts.KATAKANA


@kernel()
def longest_matches(lexicon: Lexicon, folding: Ints, codes: Codes, least_grade: int, cuts: Mask) -> Ints:
    """Rows of start, end and position in the lexicon: the longest names from left to right.

    `cuts` marks the offsets at which a word may begin or end. If it is empty, scripts decide.
    """
    buckets, keys, prefixes, grades = lexicon.buckets, lexicon.keys, lexicon.prefixes, lexicon.grades
    matches = np.empty((len(codes), 3), np.int64)
    count = start = 0
    while start < len(codes):
        kind = word_script(codes[start])
        key, best, best_end = 0, -1, start + 1
        if kind not in (scripts.SPACE, scripts.DOT) and (not len(cuts) or cuts[start]):
            for at in range(start, min(start + MAX_NAME, len(codes))):
                shorter, key = key, extend(folding, key, codes[at])
                if not key or not may_begin(prefixes, key):  # An emoji folds to nothing, and begins no name.
                    break
                if key != shorter and (cuts[at + 1] if len(cuts) else _may_end(codes, at + 1)):
                    found = find(buckets, keys, key)
                    if found >= 0 and grades[found] >= least_grade:
                        best, best_end = found, at + 1
        if best >= 0:
            matches[count, 0], matches[count, 1], matches[count, 2] = start, best_end, best
            count += 1
        elif not len(cuts) and scripts.KATAKANA <= kind <= scripts.DIGIT:
            while best_end < len(codes) and word_script(codes[best_end]) == kind:
                best_end += 1
        start = best_end
    return matches[:count]
