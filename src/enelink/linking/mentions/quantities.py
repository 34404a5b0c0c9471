"""Find times, amounts and addresses by rule.

One scan finds the numbers; what stands before and after each is looked up in data/ja/quantities.
"""

import re
from collections.abc import Iterator

from enelink.linking.mentions.quantity_tables import (
    CHARACTERS,
    FORMATS,
    JOINS,
    LINKS,
    ORDINARY_WORDS,
    PATTERNS,
    PREFIXES,
    TAILS,
    UNITS,
    WORDS,
    Affix,
    Unit,
    compiled,
    western_year,
)

Span = tuple[int, int, str]
# A span, then the names of its prefix and of its last unit, either of which may be empty.
Reading = tuple[int, int, str, str, str]

_NUMBER = re.compile(PATTERNS["number"])
_WORD = re.compile("|".join(sorted(WORDS, key=len, reverse=True)))
_KANJI_DIGITS = dict(zip("〇一二三四五六七八九元壱弐参", (*range(10), 1, 1, 2, 3), strict=True))
_KANJI_POWERS = {"十": 10, "拾": 10, "百": 100, "千": 1000}
_MAY_PRECEDE, _MAY_FOLLOW = CHARACTERS["before"], CHARACTERS["after"]
_RANGE, _HYPHEN, _BLOCK = CHARACTERS["range"], CHARACTERS["hyphen"], CHARACTERS["block"]
_LETTERS = frozenset(chr(first + offset) for first in map(ord, "AaＡａ") for offset in range(26))
_OPENS_A_JOIN = frozenset(first for first, _ in JOINS)
_LONGEST_VALUE = 8
_LONGEST_PLACE = 24
_NO_UNIT = Unit("", 0, "", "?", None, False)


def find_quantities(text: str) -> list[Span]:
    """The times, amounts and addresses in `text`, as sorted `(start, end, leaf type)` that do not overlap.

    Offsets are code points, end exclusive. No span crosses a line break.
    """
    spans = _numbers(text)
    spans += _words(text)
    for type_name, needs, pattern in LINKS:
        if needs in text:
            spans += [(*match.span(), type_name) for match in compiled(pattern).finditer(text)]
    spans.sort()
    kept: list[Span] = []
    last_start, last_end = -1, 0
    for span in spans:
        if span[0] == last_start:
            kept[-1] = span
        elif span[0] >= last_end:
            kept.append(span)
        else:
            continue
        last_start, last_end, _ = span
    return kept


def years_in(text: str) -> list[tuple[int, int]]:
    """`(offset, Western year)` of each year that `text` names. The offset is that of the era name, if any.

    Years before the common era are negative. Decades, durations and years cut to two digits are left out.
    """
    years = []
    for match in compiled(PATTERNS["year"]).finditer(text):
        start, end = match.span()
        value = _value(match[0])
        if match.lastindex:
            if 1000 <= value <= 2200:
                years.append((start, value))
        elif value > 0 and (reading := _read(text, start, end, match[0], "")) and reading[2] == "Date":
            year = western_year(reading[3], value)
            if year is not None or value >= 100:
                years.append((reading[0], value if year is None else year))
    return years


def _numbers(text: str) -> list[Span]:
    spans: list[Span] = []
    last_end, last_unit = -1, ""
    bare_start, bare_end = 0, -2
    for match in _NUMBER.finditer(text):
        start, end = match.span()
        if start < last_end:
            continue
        following = text[end : end + 1]
        if (following in FORMATS or following in _BLOCK) and (span := _formatted(text, start, end)):
            spans.append(span)
            last_end, last_unit = span[1], ""
            continue
        reading = None
        if start == bare_end + 1 and text[bare_end] in _RANGE:
            # The first number of a range carries the prefix, and tells 1914-18年 from 14-18年.
            reading = _read(text, bare_start, end, text[bare_start:bare_end], "")
        reading = reading or _read(text, start, end, match[0], last_unit if start == last_end else "")
        if reading is None:
            bare_start, bare_end = start, end
            continue
        first, end, type_name, _, unit = reading
        if start == last_end and (joined := JOINS.get((last_unit, unit))):
            first, _, earlier_type = spans.pop()
            type_name = earlier_type if joined == "=" else joined
        elif first < last_end:
            first = start
        spans.append((first, end, type_name))
        last_end, last_unit = end, unit
    return spans


def _read(text: str, start: int, end: int, number: str, unit_before: str) -> Reading | None:
    """The quantity around the number or range at `start:end`. `unit_before` is a unit that it touches."""
    in_digits = text[start].isdecimal()
    unit_start = end + 1 if in_digits and text[end : end + 1] == " " else end
    unit = _unit(text, unit_start, number, in_digits)
    before = text[start - 1] if start else ""
    prefix = _prefix(text, start, unit) if before in PREFIXES else None
    first, type_name, prefix_name = start, unit.type, ""
    if prefix:
        first, prefix_name = start - prefix.length, prefix.name
        if prefix.type != "=":
            type_name = prefix.type
    elif type_name == "?" or (not unit_before and in_digits and _in_code(text, start)):
        return None
    if unit.length:
        end = unit_start + unit.length
    if text[end : end + 1] in TAILS:
        end, type_name = _with_tail(text, end, type_name)
    if not in_digits:
        if (unit_before, unit.name) not in JOINS and _in_word(text, first, start, end, unit):
            return None
    elif text[unit_start - 1] == " " and unit.length == 1 and _runs_on(text, end):
        return None
    return first, end, type_name, prefix_name, unit.name


def _unit(text: str, position: int, number: str, in_digits: bool) -> Unit:
    key = text[position : position + 2]
    for unit in UNITS.get(key) or UNITS.get(key[:1]) or ():
        written, length, _, type_name, values, digits_only = unit
        if not text.startswith(written, position) or (digits_only and not in_digits):
            continue
        if values is not None and _value(number) not in values:
            continue
        if type_name == "-":
            break
        last, following = written[length - 1], text[position + length : position + length + 1]
        if last in _LETTERS:
            if following in _LETTERS or not in_digits:
                continue
        elif _is_katakana(last) and _is_katakana(following):
            continue
        return unit
    return _NO_UNIT


def _prefix(text: str, start: int, unit: Unit) -> Affix | None:
    for prefix in PREFIXES[text[start - 1]]:
        if not text.endswith(prefix.written, 0, start):
            continue
        accepts = prefix.accepts
        if unit.length:
            fits = unit.name in accepts or unit.type in accepts
        else:
            fits = "bare" in accepts or ("decimal" in accepts and text[start + 1 : start + 2] in (".", "．"))
        if (fits or "any" in accepts) and not _ends_a_word(text, start - len(prefix.written), prefix):
            return prefix
    return None


def _ends_a_word(text: str, first: int, prefix: Affix) -> bool:
    """Whether what looks like a prefix closes a longer word: the M of PM2.5, the 前 of 名前."""
    before, initial = text[first - 1] if first else "", prefix.written[0]
    if initial in _LETTERS or initial in _RANGE:
        return before in _LETTERS or before.isdecimal()
    if _is_kanji(initial):
        return len(prefix.written) == 1 and "any" not in prefix.accepts and _is_kanji(before)
    return _is_katakana(initial) and _is_katakana(before)


def _with_tail(text: str, end: int, type_name: str) -> tuple[int, str]:
    for tail in TAILS[text[end]]:
        if type_name in tail.accepts and text.startswith(tail.written, end):
            if tail.length == 1 and _is_kanji(text[end + 1 : end + 2]):
                continue
            return end + tail.length, type_name if tail.type == "=" else tail.type
    return end, type_name


def _in_code(text: str, start: int) -> bool:
    """Whether digits continue a name such as MP3 or F-15."""
    before = text[start - 1] if start else ""
    return before in _LETTERS or (before in _HYPHEN and start > 1 and text[start - 2] in _LETTERS)


def _in_word(text: str, first: int, start: int, end: int, unit: Unit) -> bool:
    """Whether a quantity at `first:end`, its kanji number at `start`, is or is in a word or a name."""
    prefixed, following = first < start, text[end : end + 1]
    if text[start : end + 1] in ORDINARY_WORDS and following:
        return True
    if not prefixed:
        before = text[start - 1] if start else ""
        one_numeral = text.startswith(unit.written, start + 1)
        if text[start] == "元" or (one_numeral and _is_kanji(before) and before not in _MAY_PRECEDE):
            return True
    if unit.name in _OPENS_A_JOIN and (following in _KANJI_DIGITS or following in _KANJI_POWERS):
        return False
    if text[first:end] in ORDINARY_WORDS:
        return True
    return unit.length <= 1 and not (prefixed and unit.name == "年") and _runs_on(text, end)


def _runs_on(text: str, end: int) -> bool:
    following = text[end : end + 1]
    return _is_katakana(following) or (_is_kanji(following) and following not in _MAY_FOLLOW)


def _is_kanji(character: str) -> bool:
    return "一" <= character <= "鿿" or character == "々"


def _is_katakana(character: str) -> bool:
    return "ァ" <= character <= "ヴ" or character == "ー"


def _value(number: str) -> int:
    """The value of a short whole number without separators, else -1."""
    if len(number) > _LONGEST_VALUE:
        return -1
    if number.isdecimal():
        return int(number)
    total = digits = 0
    for character in number:
        if character in _KANJI_DIGITS:
            digits = digits * 10 + _KANJI_DIGITS[character]
        elif character in _KANJI_POWERS:
            total, digits = total + (digits or 1) * _KANJI_POWERS[character], 0
        else:
            return -1
    return total + digits


def _formatted(text: str, start: int, end: int) -> Span | None:
    """A date, time, fraction, phone number or address, known by the form of the whole."""
    if _in_code(text, start) and text[start] not in "0０":  # TEL03-… is still a phone number
        return None
    for pattern, type_name in FORMATS.get(text[end], ()):
        if match := compiled(pattern).match(text, start):
            sign = text[start - 1] if start else ""
            signed = sign in CHARACTERS["sign"] or (sign in ("(", "（") and text[end] in ")）")
            return start - signed, match.end(), type_name
    if text[end] in _BLOCK and (block := compiled(PATTERNS["block"]).match(text, start)):
        place = compiled(PATTERNS["place"]).search(text, max(0, start - _LONGEST_PLACE), start)
        if place and not CHARACTERS["municipality"].isdisjoint(place[0][1:]):
            return place.start(), block.end(), "Postal_Address"
    return None


def _words(text: str) -> Iterator[Span]:
    for match in _WORD.finditer(text):
        start, end = match.span()
        if end - start > 2 or not ((start and _is_kanji(text[start - 1])) or _runs_on(text, end)):
            type_name = WORDS[match[0]]
            if text[end : end + 1] in TAILS:
                end, type_name = _with_tail(text, end, type_name)
            yield start, end, type_name
