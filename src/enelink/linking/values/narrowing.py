"""The day that more words pick out of a year, a month or a week: 来年の海の日, 5月の第2日曜日, 今月末."""

from enelink.linking.mentions.numerals import whole_number
from enelink.linking.mentions.quantity_tables import RELATIVE
from enelink.linking.values.dates import FIRST_FISCAL_MONTH, LAST, Day, holiday

_WEEKDAYS = "月火水木金土日"
_FIRST_MONTH = "正"


def weekday_of(initial: str) -> int:
    """1 for 月, which is Monday."""
    return _WEEKDAYS.index(initial) + 1


def narrowed(outer: Day, words: dict[str, str], today: Day | None) -> Day:
    """The time in `outer` that a row of narrowings.tsv names. A week is given as any day of it."""
    if "holiday" in words:
        return holiday(words["holiday"], outer.year)
    if "relative" in words:
        if today is None:
            raise ValueError
        inner = today.shifted(*RELATIVE[words["relative"]][1:])
        if outer.day:
            return outer.in_its_week(inner.weekday())
        return Day(outer.year, outer.month or inner.month, inner.day)
    if "weekday" in words:
        weekday = weekday_of(words["weekday"])
        if outer.day:
            return outer.in_its_week(weekday)
        return outer.nth(LAST if "last" in words else whole_number(words.get("nth", "1")), weekday)
    numbers = {name: 1 if word == _FIRST_MONTH else whole_number(word) for name, word in words.items()}
    if min(numbers.values()) <= 0:
        raise ValueError
    if not outer.day:
        return outer._replace(**numbers)
    [day] = [day for day in map(outer.in_its_week, range(1, 8)) if day.day == numbers["day"]]
    return day


def edge(outer: Day, tail: str, fiscal: bool, to_the_day: bool) -> Day:
    """The first or last day of a year or a month. Its `end` may be no more exact than a month."""
    if outer.day or tail not in ("first", "last", "end"):
        return outer
    if not outer.month:
        first = Day(outer.year, FIRST_FISCAL_MONTH if fiscal else 1)
        outer = first if tail == "first" else first.shifted("month", 11)
    if tail == "first":
        return outer._replace(day=1)
    return outer.last_day() if tail == "last" or to_the_day else outer
