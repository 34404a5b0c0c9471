"""Find times, amounts and addresses by rule.

One scan finds the numbers; what stands before and after each is looked up in data/ja/quantities.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from enelink.linking.mentions.numerals import last_power, whole_number
from enelink.linking.mentions.quantity_bounds import in_idiom, runs_on, stands_alone
from enelink.linking.mentions.quantity_reading import formatted, read, with_tail
from enelink.linking.mentions.quantity_tables import (
    CHARACTERS,
    FORMATS,
    JOINS,
    LINKS,
    NARROWINGS,
    RELATIVE,
    WORDS,
    Quantity,
    compiled,
    pattern,
    western_year,
)

_NUMBER = pattern("number")
# Grouped by their first character, so that a place in the text tries only a few of them.
_WORD = re.compile(
    "|".join(
        f"{first}(?:{'|'.join(word[1:] for word in words)})"
        for first, words in groupby(sorted(WORDS, reverse=True), itemgetter(0))
    )
)
_OPENS_A_FORM = CHARACTERS["block"] | FORMATS.keys()
_DOT = re.compile(f"[{''.join(CHARACTERS['decimal_dot'])}]")
# Before these units a dot parts a list (9・10月). Before a counter it does so if the numbers are neighbours.
_NEVER_DECIMAL = ("Date", "Time", "Period_Day", "School_Age", "Ordinal_Number", "Rank")
_COUNTERS = ("N_", "Countx", "Numex_Other", "Frequency")
_LONGEST_GAP = 2


def find_quantities(text: str) -> list[Quantity]:
    """The times, amounts and addresses in `text`, sorted, with no overlaps.

    Offsets are code points, end exclusive. No span crosses a line break.
    """
    found = _numbers(text)
    found += _words(text)
    for type_name, needs, form in LINKS:
        if needs in text:
            found += [Quantity(*match.span(), type_name) for match in compiled(form).finditer(text)]
    found.sort(key=itemgetter(0, 1))
    kept: list[Quantity] = []
    for quantity in found:
        if quantity.type == "Date":
            quantity = _narrowed(text, quantity)
        if kept and quantity.start == kept[-1].start:
            kept[-1] = quantity
        elif not kept or quantity.start >= kept[-1].end:
            kept.append(quantity)
    return [quantity for quantity in kept if not in_idiom(text, quantity.start, quantity.end)]


def years_in(text: str) -> list[tuple[int, int]]:
    """`(offset, Western year)` of each year that `text` names. The offset is that of the era name, if any.

    Years before the common era are negative. Decades, durations and years cut to two digits are left out.
    """
    years = []
    for match in pattern("year").finditer(text):
        start, end = match.span()
        value = whole_number(match[0])
        if match.lastindex:
            if 1000 <= value <= 2200:
                years.append((start, value))
        elif value > 0 and (quantity := read(text, start, end, match[0])) and quantity.type == "Date":
            year = western_year(quantity.prefix, value)
            if year is not None or value >= 100:
                years.append((quantity.start, value if year is None else year))
    return years


def _narrowed(text: str, date: Quantity) -> Quantity:
    """A date with the words that pick a day out of it, if some follow: 来年の海の日."""
    if text[date.end : date.end + 1] in CHARACTERS["ends_a_date"]:  # Most dates, which saves the search.
        return date
    relative = RELATIVE.get(date.prefix.means)
    unit = date.parts[-1].symbol if date.parts else relative.step if relative else ""
    if date.tail in ("", "before", "after"):
        for form in NARROWINGS.get(unit, ()):
            if match := compiled(form).match(text, date.end):
                if match.lastgroup == "holiday" and runs_on(text, match.end()):
                    break
                words = tuple((name, word) for name, word in match.groupdict().items() if word)
                return date._replace(end=match.end(), narrowing=words)
    return date


def _numbers(text: str) -> list[Quantity]:
    found: list[Quantity] = []
    last = Quantity(0, -_LONGEST_GAP - 1, "")
    bare: re.Match[str] | None = None  # The last number, if it had no unit.
    for match in _NUMBER.finditer(text):
        start, end = match.span()
        if start < last.end:
            continue
        quantity = formatted(text, start, end) if text[end : end + 1] in _OPENS_A_FORM else None
        if not quantity and bare and _is_range(text, bare, match):
            quantity = _with_unit(text, bare.start(), end, match[0], bare[0], last)
        quantity = quantity or _with_unit(text, start, end, match[0], "", last)
        if quantity and bare and _is_cut_off(text, bare, quantity):
            quantity = quantity._replace(parts=())
        # The 10 of $10-20 has no unit after it either.
        bare = None if quantity and (quantity.end > end or quantity.type != "Money") else match
        if not quantity:
            continue
        if quantity.start == last.start and found:
            found.pop()
        found.append(last := quantity)
    return found


def _is_cut_off(text: str, before: re.Match[str], quantity: Quantity) -> bool:
    """Whether an amount's number is only the end of one that could not be read: 1,5% or 2と1/2%."""
    if not 0 <= quantity.start - before.end() <= 1:
        return False
    if any(part.symbol == "denominator" for part in quantity.parts):
        return text[before.end() : quantity.start] in CHARACTERS["before_a_fraction"]
    return quantity.type in ("Money", "Percent") and bool(pattern("cut_off").match(text, quantity.start))


def _is_range(text: str, first: re.Match[str], second: re.Match[str]) -> bool:
    """Whether two numbers share the second one's unit: 3〜5人, 2、3日."""
    if second.start() - first.end() > _LONGEST_GAP + 1:
        return False
    between = text[first.end() : second.start()]
    if between in CHARACTERS["or"]:
        return len(first[0]) == 1 and whole_number(second[0][0]) == whole_number(first[0]) + 1
    return between.strip(" ") in CHARACTERS["range"] or bool(pattern("range_word").fullmatch(between))


def _with_unit(text: str, start: int, end: int, number: str, first: str, last: Quantity) -> Quantity | None:
    """The quantity at a number or a range. If it goes on from `last`, as 4月 does from 2024年, it is both."""
    near = start - last.end <= 1 and last.parts and not last.tail
    unit_before = last.parts[-1].unit if near else ""
    if _DOT.search(number):
        before, after = _DOT.split(number, 1)
        if (second := read(text, end - len(after), end, after)) and _is_list(second, before, after):
            return second
    quantity = read(text, start, end, number, first, unit_before)
    if not quantity:
        return None
    join, between = JOINS.get((unit_before, quantity.parts[0].unit)), text[last.end : start]
    if join and between.strip(" 　") in join.between:
        type_name = last.type if join.type == "=" else join.type
        if type_name == "Temperature" and whole_number(number) >= 10:  # 26度46分 is an angle.
            return quantity._replace(start=last.start, type="Measurement_Other", parts=())
        if last.prefix.type == "Period_Year" and quantity.parts[0].symbol == "month":  # 懲役3年6月
            type_name = last.type
            quantity = quantity._replace(parts=(quantity.parts[0]._replace(symbol="months"),))
        elif quantity.tail and quantity.type == "Date":
            type_name = "Date"
        return last._replace(
            end=quantity.end, type=type_name, parts=last.parts + quantity.parts, tail=quantity.tail
        )
    if quantity.type == "?":
        return None
    if last.start < quantity.start < last.end or (
        quantity.start == last.end and text[last.end] in CHARACTERS["range"]
    ):
        # What looked like a prefix or a minus sign belongs to the one before, or joins the two: 100円-200円.
        return quantity._replace(start=start, factor=abs(quantity.factor))
    return quantity


def _is_list(quantity: Quantity, before: str, after: str) -> bool:
    """Whether the dot in a number parts two numbers. Newspapers write it for a decimal point: 71・2%."""
    if quantity.type.startswith(_COUNTERS):
        return whole_number(after) == whole_number(before) + 1
    return quantity.type.startswith(_NEVER_DECIMAL) and last_power(after) == 1


def _words(text: str) -> Iterator[Quantity]:
    for match in _WORD.finditer(text):
        start, end = match.span()
        if stands_alone(text, start, end):
            word = WORDS[match[0]]
            end, type_name, tail = with_tail(text, end, word.type)
            yield Quantity(start, end, type_name, word.prefix, word.parts, tail or word.tail)
