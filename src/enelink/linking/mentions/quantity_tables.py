"""The tables of data/ja/quantities, indexed for look-up at a position in a text."""

import re
from functools import cache
from typing import NamedTuple

from enelink import data

_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
_BEFORE_COMMON_ERA = ("紀元前", "前", "BC", "B.C.")


class Unit(NamedTuple):
    """A unit or counter. `written` is what the text must hold, which may run on past the unit's `length`."""

    written: str
    length: int
    name: str
    type: str
    values: range | None
    digits_only: bool


class Affix(NamedTuple):
    """A prefix or tail. It gives `type` to a quantity whose unit, or the unit's type, is in `accepts`."""

    written: str
    length: int
    name: str
    type: str
    accepts: frozenset[str]


def _rows(table: str) -> list[list[str]]:
    return data.rows(f"ja/quantities/{table}.tsv")


def _widths(word: str) -> tuple[str, ...]:
    wide = word.translate(_FULL_WIDTH)
    return (word,) if wide == word else (word, wide)


def _values(field: str) -> range | None:
    if not field[0].isdigit():
        return None
    bounds, _, step = field.partition("/")
    low, high = bounds.split("-")
    return range(int(low), int(high) + 1, int(step or 1))


def _units() -> dict[str, list[Unit]]:
    index: dict[str, list[Unit]] = {}
    for type_name, field, words in _rows("units"):
        values = _values(field)
        for word in words.split():
            name = word.partition("|")[0]
            for written in _widths(word.replace("|", "")):
                unit = Unit(written, len(name), name, type_name, values, field == "digits")
                index.setdefault(written[:2], []).append(unit)
    for key, units in index.items():
        if len(key) == 2:
            units.sort(key=lambda unit: -len(unit.written))
            units += index.get(key[0], ())
    return index


def _affixes(rows: list[list[str]], key: int) -> dict[str, list[Affix]]:
    affixes = []
    for type_name, field, words in rows:
        accepts = frozenset(field.split())
        for word in words.split():
            name = word.rpartition("|")[2]
            affixes += [Affix(w, len(name), name, type_name, accepts) for w in _widths(word.replace("|", ""))]
    index: dict[str, list[Affix]] = {}
    for affix in sorted(affixes, key=lambda affix: -len(affix.written)):
        index.setdefault(affix.written[key], []).append(affix)
    return index


def _formats() -> dict[str, list[tuple[str, str]]]:
    index: dict[str, list[tuple[str, str]]] = {}
    for type_name, after, pattern in _rows("formats"):
        for character in after:
            index.setdefault(character, []).append((pattern, type_name))
    return index


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """A table's pattern, compiled on first use: most texts need few of them."""
    return re.compile(pattern)


def western_year(prefix: str, year: int) -> int | None:
    """The Western year of `year` counted from the era that `prefix` names, or None if it names none."""
    if prefix in _BEFORE_COMMON_ERA:
        return -year
    return ERAS[prefix] + year - 1 if prefix in ERAS else None


ERAS = {era: int(year) for era, year in _rows("eras")}
# Keyed by the first two characters, or the only one. Each list is in the order in which to try it.
UNITS = _units()
# Keyed by the character that touches the number or unit.
PREFIXES = _affixes([["Date", "年 年度 年代", " ".join(ERAS)], *_rows("prefixes")], key=-1)
TAILS = _affixes(_rows("tails"), key=0)
FORMATS = _formats()
JOINS = {(a, b): name for first, then, name in _rows("joins") for a in first.split() for b in then.split()}
WORDS = {word: type_name for type_name, words in _rows("words") for word in words.split()}
LINKS = _rows("links")
PATTERNS = {row[0]: row[1] for row in _rows("patterns")}
CHARACTERS = {name: frozenset(characters) for name, characters in _rows("characters")}
ORDINARY_WORDS = frozenset(" ".join(data.lines("ja/quantities/ordinary-words.txt")).split())
