"""The names that mean something in wikitext, as arrays that the scanning kernels look up."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from html.entities import name2codepoint
from typing import Any, NamedTuple, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

from enelink import data
from enelink.wiki.dump import CATEGORY, FILE, Site

Bytes = NDArray[np.uint8]
Rows = NDArray[np.int32]
# An open-addressing hash table. A row is a name's key (0 where free) and then what is known of it.
Lexicon = NDArray[np.int64]
# numba compiles a callee anew for each width of integer, and for each constant, that it is given.
as_int64 = cast(Callable[[Any], int], np.int64)

# What an HTML or extension tag does.
DROPPED_TAG, SPACE_TAG, ASIDE_TAG, OPAQUE_TAG, LITERAL_TAG = range(5)
# Where a link with a prefix leads.
TO_ARTICLE, TO_CATEGORY, TO_FILE, TO_LANGUAGE, TO_ELSEWHERE = range(5)
# A template's row: the brackets that it adds, the keys of the arguments that replace the others, and then
# for each numbered argument whether it shows and the characters before and after it. The last of those
# stands for all later arguments too.
MAX_LABELS, MAX_ARGUMENTS = 2, 7
OPENING, ENDING, LABELS, ARGUMENTS = 1, 2, 3, 3 + MAX_LABELS


@njit(cache=True)
def add_byte(key: int, byte: int) -> int:
    """The key of a name with one more byte."""
    return key * 0x5851F42D4C957F2D + byte


@njit(cache=True)
def extend_key(key: int, text: Bytes, start: int, end: int, fold: bool) -> int:
    """The key of a name that goes on with text[start:end]."""
    for at in range(start, end):
        byte = as_int64(text[at])
        if byte > 32 and byte != 95:
            key = add_byte(key, byte + 32 if fold and 65 <= byte <= 90 else byte)
    return key


@njit(cache=True)
def key_of(text: Bytes, start: int, end: int, fold: bool) -> int:
    """A name's key, without spaces and underscores and, if `fold`, without ASCII letter case."""
    return extend_key(as_int64(1), text, start, end, fold)


@njit(cache=True)
def slot_of(lexicon: Lexicon, key: int) -> int:
    """The row that holds a key, or the free row where it would be: one of zeros."""
    slot = (key ^ key >> 32) & len(lexicon) - 1
    while lexicon[slot, 0] != key and lexicon[slot, 0] != 0:
        slot = slot + 1 & len(lexicon) - 1
    return slot


class Lexicons(NamedTuple):
    """All that the kernels know of a wiki."""

    tags: Lexicon
    entities: Lexicon
    prefixes: Lexicon
    templates: Lexicon


@cache
def lexicons(site: Site) -> Lexicons:
    """The shipped lists, with a site's own namespace names."""
    roles = ["dropped", "space", "aside", "opaque", "literal"]
    tags = {
        tag: [roles.index(role)] for role, names in data.rows("wikitext/tags.tsv") for tag in names.split()
    }
    languages = [code for line in data.lines("wikitext/languages.txt") for code in line.split()]
    places = ["article", "category", "file", "language", "elsewhere"]
    prefixes = {code: [TO_LANGUAGE] for code in languages}
    for place, names in data.rows("wikitext/prefixes.tsv"):
        prefixes |= {name: [places.index(place)] for name in names.split()}
    for name, number in site.namespaces:
        place_number = {CATEGORY: TO_CATEGORY, FILE: TO_FILE}.get(number, TO_ELSEWHERE)
        prefixes |= {spelling: [place_number] for spelling in (name, name.lower(), name.upper())}
    templates = {
        name.replace("*", code): _template_row(*shows)
        for names, *shows in data.rows("wikitext/inline-templates.tsv")
        for name in names.split()
        for code in (languages if "*" in name else [""])
    }
    entities = {name: [point] for name, point in (name2codepoint | {"apos": 39}).items()}
    return Lexicons(_lexicon(tags), _lexicon(entities, fold=False), _lexicon(prefixes), _lexicon(templates))


def _key(name: str, fold: bool = True) -> int:
    encoded = np.frombuffer(bytearray(name.encode()), np.uint8)
    return key_of(encoded, 0, len(encoded), fold)


def _lexicon(entries: Mapping[str, Sequence[int]], fold: bool = True) -> Lexicon:
    width = 1 + max(map(len, entries.values()))
    lexicon = np.zeros((4 << len(entries).bit_length(), width), np.int64)
    for name, values in entries.items():
        key = _key(name, fold)
        lexicon[slot_of(lexicon, key)] = key, *values
    return lexicon


def _template_row(shows: str, ending: str = "", labels: str = "") -> list[int]:
    def point(character: str) -> int:
        return ord(character.replace("_", " ")) if character else 0

    arguments = [0] * 3 * MAX_ARGUMENTS
    for before, number, after in re.findall(r"([^\d ]?)(\d)([^\d ]?)", shows):
        arguments[3 * int(number) - 3 : 3 * int(number)] = 1, point(before), point(after)
    opening = next(filter(None, arguments[1::3]), 0)
    keys = [_key(label) for label in labels.split()]
    return [opening, point(ending), *keys, *[0] * (MAX_LABELS - len(keys)), *arguments]
