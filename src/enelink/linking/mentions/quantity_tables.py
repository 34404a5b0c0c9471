"""The tables of data/ja/quantities, indexed for look-up at a position in a text."""

import re
from collections.abc import Iterator
from datetime import MAXYEAR
from functools import cache
from typing import NamedTuple

from enelink import data
from enelink.linking.mentions.quantity_currencies import JOIN_ROWS, PREFIX_ROWS, UNIT_ROWS

_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
_OF = "の"


class Unit(NamedTuple):
    """A unit or counter. `written` is what the text must hold, which may run on past the unit's `length`."""

    written: str
    length: int
    name: str
    type: str
    values: range | None
    digits_only: bool
    symbol: str


class Affix(NamedTuple):
    """A prefix or tail. It gives `type` to a quantity whose unit, or the unit's type, is in `accepts`."""

    written: str
    length: int
    name: str
    type: str
    accepts: frozenset[str]
    means: str


class Join(NamedTuple):
    """How a quantity goes on in a second unit, of which `parts` make one of the first."""

    between: tuple[str, ...]
    type: str
    parts: int


class Relative(NamedTuple):
    """A word for the time that lies `offset` times `step` from the document's date, or from the previous."""

    from_document: bool
    step: str
    offset: int


class Part(NamedTuple):
    """A number as it is written, and its unit. In a range, `first` is the number at the other end."""

    number: str
    unit: str
    symbol: str
    first: str = ""


NO_AFFIX = Affix("", 0, "", "=", frozenset(), "")


class Quantity(NamedTuple):
    """A time, an amount or an address, with what its value is worked out from."""

    start: int
    end: int
    type: str
    prefix: Affix = NO_AFFIX
    parts: tuple[Part, ...] = ()
    tail: str = ""  # What it means in tails.tsv, or else the word.
    factor: int = 1  # From a minus sign, or from the B of $1.2B.
    narrowing: tuple[tuple[str, str], ...] = ()  # The named groups of a row of narrowings.tsv.


def _rows(table: str) -> list[list[str]]:
    return data.rows(f"ja/quantities/{table}.tsv")


def _stated(field: str) -> str:
    return "" if field == "-" else field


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
    for type_name, field, symbol, words in _rows("units") + UNIT_ROWS:
        values = _values(field)
        for word in words.split():
            name = word.partition("|")[0]
            for written in _widths(word.replace("|", "").replace("_", " ")):
                shown = name if symbol == "=" else _stated(symbol)
                unit = Unit(written, len(name), name, type_name, values, field == "digits", shown)
                index.setdefault(written[:2], []).append(unit)
    for key, units in index.items():
        if len(key) == 2:
            units.sort(key=lambda unit: -len(unit.written))
            units += index.get(key[0], ())
    return index


def _affixes(rows: list[list[str]], key: int) -> dict[str, list[Affix]]:
    affixes = []
    for type_name, field, means, words in rows:
        accepts = frozenset(field.split())
        for word in words.split():
            name = word.rpartition("|")[2]
            for written in _widths(word.replace("|", "")):
                affixes.append(Affix(written, len(name), name, type_name, accepts, _stated(means)))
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


def _relative_prefixes() -> Iterator[list[str]]:
    """Rows like those of prefixes.tsv, for 昨年12月 and 来月の3日."""
    leads = {"year": "月 月期", "fiscal_year": "月", "month": "日"}
    for word, relative in RELATIVE.items():
        if relative.step in leads:
            yield ["Date", leads[relative.step], word, f"{word} {word}{_OF}"]


def _words() -> dict[str, Quantity]:
    words: dict[str, Quantity] = {}
    for type_name, means, written in _rows("words"):
        parts = tuple(
            Part(number, "", _stated(symbol)) for number, symbol in re.findall(r"(\S+) (\S+)", means)
        )
        word_quantity = Quantity(0, 0, type_name, parts=parts, tail="" if parts else _stated(means))
        words |= dict.fromkeys(written.split(), word_quantity)
    weekdays = {word: q.parts for word, q in words.items() if q.parts and q.parts[0].symbol == "weekday"}
    for word, relative in RELATIVE.items():
        alone = Quantity(0, 0, "Date", NO_AFFIX._replace(means=word))
        if relative.step != "weekday":
            words[word] = alone
        else:
            words |= {word + day: alone._replace(parts=parts) for day, parts in weekdays.items()}
            if not relative.offset:
                words[f"{word}週末"] = alone._replace(tail="end")
    return words


def _idioms() -> dict[str, list[tuple[str, str]]]:
    index: dict[str, list[tuple[str, str]]] = {}
    for phrase in " ".join(data.lines("ja/quantities/idioms.txt")).split():
        before, inside, after = re.split(r"[\[\]]", phrase)
        index.setdefault(inside, []).append((before, after))
    return index


def _cues() -> dict[str, list[tuple[str, str, str]]]:
    index: dict[str, list[tuple[str, str, str]]] = {}
    for unit, type_name, symbol, words in _rows("cues"):
        index.setdefault(unit, []).append((words.replace(" ", "|"), type_name, _stated(symbol)))
    return index


def _holidays() -> dict[str, list[tuple[range, int, str]]]:
    index: dict[str, list[tuple[range, int, str]]] = {}
    for years, month, day, names in _rows("holidays"):
        first, last = years.split("-")
        for name in names.split():
            index.setdefault(name, []).append((range(int(first), int(last or MAXYEAR) + 1), int(month), day))
    return index


def _narrowings() -> dict[str, list[str]]:
    names = "|".join(sorted(HOLIDAYS, key=len, reverse=True))
    index = {"year": [f"の?(?P<holiday>(?>{names}))"]}
    for after, form in _rows("narrowings"):
        for symbol in after.split():
            index.setdefault(symbol, []).append(form)
    return index


def _expanded(pattern: str) -> str:
    return re.sub(r"\{([a-z_]+)\}", lambda name: f"(?:{_expanded(_PATTERNS[name[1]])})", pattern)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """A table's pattern, compiled on first use: most texts need few of them."""
    return re.compile(_expanded(pattern))


@cache
def pattern(name: str) -> re.Pattern[str]:
    """A row of patterns.tsv."""
    return compiled(_PATTERNS[name])


def western_year(prefix: Affix, year: int) -> int | None:
    """The Western year of `year` counted from the era that `prefix` names, or None if it names none."""
    if prefix.means in ("BC", "AD"):
        return -year if prefix.means == "BC" else year
    return ERAS[prefix.name] + year - 1 if prefix.means == "era" else None


ERAS = {era: int(year) for era, year in _rows("eras")}
RELATIVE = {
    word: Relative(anchor == "document", step, int(offset))
    for anchor, step, offset, words in _rows("relative")
    for word in words.split()
}
# Keyed by the first two characters, or the only one. Each list is in the order in which to try it.
UNITS = _units()
# Keyed by the character that touches the number or unit.
PREFIXES = _affixes(
    [
        ["Date", "年 年度 年代", "era", " ".join(ERAS)],
        *_relative_prefixes(),
        *_rows("prefixes"),
        *PREFIX_ROWS,
    ],
    key=-1,
)
TAILS = _affixes(_rows("tails"), key=0)
FORMATS = _formats()
JOINS = {
    (a, b): Join(tuple(map(_stated, between.split())), type_name, int(_stated(parts) or 0))
    for first, then, between, type_name, parts in _rows("joins") + JOIN_ROWS
    for a in first.split()
    for b in then.split()
}
WORDS = _words()
# The years, month and day of each rule, keyed by the holiday's name.
HOLIDAYS = _holidays()
# Keyed by the symbol of a date's last unit.
NARROWINGS = _narrowings()
# What stands before and after a span, keyed by its text.
IDIOMS = _idioms()
# A pattern of words, a type and a symbol, keyed by the unit.
CUES = _cues()
LINKS = _rows("links")
_PATTERNS = {row[0]: row[1] for row in _rows("patterns")}
CHARACTERS = {name: frozenset(characters) for name, characters in _rows("characters")}
ORDINARY_WORDS = frozenset(" ".join(data.lines("ja/quantities/ordinary-words.txt")).split())
