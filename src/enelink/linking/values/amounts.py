"""The value of an amount, a count or a period, which no context changes."""

from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from enelink.linking.mentions.numerals import KANJI, last_power, number_of
from enelink.linking.mentions.quantity_tables import JOINS, Part, Quantity

HALF = "half"
_EXACT_IN_JSON = 2**53
# ISO 8601's designator of each unit, in order, and the unit and number that are half of it.
_DESIGNATORS = {
    "year": "Y",
    "months": "M",
    "week": "W",
    "day": "D",
    "hour": "H",
    "minute": "M",
    "second": "S",
}
_HALVES = {"year": ("months", 6), "hour": ("minute", 30), "minute": ("second", 30)}


class Value(NamedTuple):
    """The fields that a mention gets."""

    value: str | int | float | None = None
    unit: str | None = None
    value_to: str | int | float | None = None


NO_VALUE = Value()


def ends_of(part: Part) -> list[Decimal] | None:
    """A part's number, or both ends of its range. The 3 of 3〜5万 is 3万."""
    last, written = number_of(part.number), part.number
    if len(written) == 2 and 0 < KANJI.get(written[0], 0) == KANJI.get(written[1], 0) - 1 < 9:
        # 二三 is "two or three" as well as 23. Newspapers write 二三％, and there are only ten 割.
        if part.symbol == "%*10":
            return [Decimal(KANJI[numeral]) for numeral in written]
        if part.symbol != "%":
            return None
    if last is None or not part.first:
        return None if last is None else [last]
    first = number_of(part.first)
    if first is None:
        return None
    scaled = first * last_power(written)
    return [scaled if last_power(part.first) == 1 and scaled < last else first, last]


def _scaled(symbol: str) -> tuple[str, Decimal]:
    name, _, factor = symbol.partition("*")
    return name, Decimal(factor or 1)


def _json(number: Decimal) -> int | float:
    return int(number) if number == int(number) and abs(number) < _EXACT_IN_JSON else float(f"{number:.15g}")


def amount(quantity: Quantity) -> Value:
    """A number with its sign, in its first unit: 1m80cm is 1.8 m."""
    parts, means = quantity.parts, quantity.prefix.means
    if parts[0].symbol in ("numerator", "denominator"):
        numbers = {part.symbol: number_of(part.number) for part in parts}
        above, below = numbers["numerator"], numbers["denominator"]
        if not (above and below):
            return NO_VALUE
        unit, factor = _scaled(means or "%*100")
        return Value(_json(quantity.factor * factor * above / below), unit)
    ends = ends_of(parts[0])
    if ends is None or (len(parts) > 1 and any(part.first for part in parts)):
        return NO_VALUE
    share = Decimal(1)
    for larger, part in pairwise(parts):
        share /= 60 if quantity.type == "Latitude_Longtitude" else JOINS[larger.unit, part.unit].parts or 1
        if (number := number_of(part.number)) is None:
            return NO_VALUE
        ends[0] += number * share
    symbol = parts[0].symbol
    if quantity.type == "Ordinal_Number" and ends[0] != int(ends[0]):  # 第五・七条
        return NO_VALUE
    if symbol == "decade":
        return Value(_json(ends[0]), None, _json(ends[-1] + 9))
    if quantity.type in ("Ordinal_Number", "School_Age", "Rank", "Age") and not quantity.prefix.means:
        symbol = ""
    elif means.startswith("/"):
        symbol += means
    elif means and not (quantity.type == "Money" and symbol and quantity.prefix.length == 1):
        symbol = means  # But the sign in $5カナダドル says less than the word.
    unit, factor = _scaled(symbol)
    values = [(end + share / 2 * (quantity.tail == HALF)) * factor * quantity.factor for end in ends]
    if len(values) == 1:
        return Value(_json(values[0]), unit or None)
    if quantity.type == "Temperature" and quantity.factor < 0:  # -5〜3℃
        values[1] = -values[1]
    elif ends[0] >= ends[1]:  # A score or a code, such as 3-2.
        return NO_VALUE
    return Value(_json(values[0]), unit or None, _json(values[1]))


def period(quantity: Quantity) -> Value:
    """An ISO 8601 duration. Nights count for nothing: 2泊3日 is P3D."""
    spans: list[dict[str, Decimal]] = [{}, {}]
    for part in quantity.parts:
        unit, factor = _scaled(part.symbol)
        if unit == "century":
            unit, factor = "year", Decimal(100)
        if unit == "night":
            continue
        if unit not in _DESIGNATORS or (ends := ends_of(part)) is None:
            return NO_VALUE
        for span, end in zip(spans, (ends[0], ends[-1]), strict=True):
            span[unit] = end * factor
            if quantity.tail == HALF and part is quantity.parts[-1]:
                smaller, half = _HALVES.get(unit, (unit, Decimal("0.5")))
                span[smaller] = span.get(smaller, Decimal(0)) + half
    if not spans[0]:
        return NO_VALUE
    shortest, longest = map(_duration, spans)
    return Value(shortest, None, longest if longest != shortest else None)


def _duration(span: dict[str, Decimal]) -> str:
    written = [
        f"{span[unit].normalize():f}{mark}" if unit in span else "" for unit, mark in _DESIGNATORS.items()
    ]
    days, time = "".join(written[:4]), "".join(written[4:])
    return f"P{days}T{time}" if time else f"P{days}"
