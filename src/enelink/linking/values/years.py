"""The value of a year, which may be of an era or cut to two digits, and of a decade or a century."""

from enelink.linking.mentions.numerals import whole_number
from enelink.linking.mentions.quantity_tables import Quantity, pattern, western_year
from enelink.linking.values.amounts import Value
from enelink.linking.values.context import DIRECTIONS, Context
from enelink.linking.values.dates import Day

YEARS_IN = {"decade": 10, "century": 100, "millennium": 1000}
FIRST_SOLAR_YEAR = 1873  # Before it, the months of Japan's eras were lunar.
# A year of two digits is the nearest within so many years of the last one stated, or of the document's.
_NEAR_STATED, _NEAR_TODAY = 10, 6
_LONGEST_ERA = 64


def span_of_years(context: Context, quantity: Quantity) -> Value:
    """The first and last year of a decade or a century."""
    part, prefix = quantity.parts[0], quantity.prefix
    length = YEARS_IN[part.symbol]
    first, last = whole_number(part.first or part.number), whole_number(part.number)
    if part.symbol != "decade":
        first, last = (first - 1) * length + 1, last * length
    elif first % 10 or (first < 100 and prefix.means != "era"):
        raise ValueError
    else:
        last += 9 + (first // 100 * 100 if last < 100 else 0)
    years = sorted(western_year(prefix, year) or year for year in (first, last))
    if not 0 < first < last or quantity.tail in DIRECTIONS:
        raise ValueError
    context.note(years[1])
    return Value(Day(years[0]).iso(), None, Day(years[1]).iso())


def with_year(context: Context, quantity: Quantity, stated: Day) -> Day:
    """A date as it is written, with its Western year."""
    year = western_year(quantity.prefix, stated.year)
    if year is None and stated.year < 100:
        context.in_the_past = True  # Unless the year turns out to be a recent one.
        year = _full_year(context, quantity, stated)
    else:
        year, context.stated = year or stated.year, (quantity.prefix, stated.year)
    context.note(year)
    return Day(year) if is_lunar(context, Day(year)) else stated._replace(year=year)


def is_lunar(context: Context, day: Day) -> bool:
    """Whether a date is of an era whose months were not those of the Western calendar."""
    era = context.stated[0]
    return era.means == "era" and day.year < FIRST_SOLAR_YEAR and era.name != "西暦"


def _full_year(context: Context, quantity: Quantity, stated: Day) -> int:
    """A year whose century or era is left out."""
    (era, last), short, part = context.stated, stated.year, quantity.parts[0]
    marked = quantity.prefix.means == "short"
    is_a_year = marked or stated.month or quantity.tail or part.symbol == "fiscal_year"
    if not (is_a_year or pattern("after_year").match(context.text, quantity.end)):
        raise ValueError
    if 0 < last < 100 and not marked and abs(short - last) <= _NEAR_STATED:
        if era.means != "era":
            raise ValueError
        return western_year(era, short) or 0
    near = (western_year(era, last) or last) or context.anchor(quantity, True).year
    year = near + (short - near + 50) % 100 - 50
    # No era of Japan's was so long that 96年 could be a year of it.
    is_western = marked or (short > _LONGEST_ERA and year <= near)
    if len(part.number) != 2 or near < 1000:
        raise ValueError
    if not (is_western or abs(year - near) <= (_NEAR_STATED if last else _NEAR_TODAY)):
        raise ValueError
    return year
