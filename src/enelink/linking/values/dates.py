"""Arithmetic on years, months and days, and the days that have names."""

from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple

from enelink.linking.mentions.quantity_tables import HOLIDAYS

FIRST_FISCAL_MONTH = 4
LAST = -1
# The equinoxes of 1980 as days of March and September in Japan, and how far they move in a year.
_EQUINOXES, _EQUINOX_YEAR, _DRIFT = {3: 20.8431, 9: 23.2488}, 1980, 0.242194


class Day(NamedTuple):
    """A year, a month or a day. What is not stated is 0."""

    year: int
    month: int = 0
    day: int = 0

    def as_date(self) -> date:
        return date(self.year, self.month or 1, self.day or 1)

    def iso(self) -> str:
        """Raises a ValueError for a day that does not exist. ISO 8601 calls 1 BC the year 0."""
        date(self.year if self.year > 0 else 4, self.month or 1, self.day or 1)
        year = f"{self.year:04}" if self.year > 0 else f"{self.year + 1:05}" if self.year < -1 else "0000"
        return year + "".join(f"-{number:02}" for number in self[1:] if number)

    def shifted(self, step: str, offset: int) -> "Day":
        """The year, month or day that lies some steps away. Raises a ValueError if this is too coarse."""
        if step == "year":
            return Day(self.year + offset)
        if step == "fiscal_year":
            return Day(self.year + offset - (0 < self.month < FIRST_FISCAL_MONTH))
        if step in ("month", "months") and self.month:
            year, month = divmod(12 * self.year + self.month - 1 + offset, 12)
            return Day(year, month + 1)
        if step in ("day", "week") and self.day:
            return day_of(self.as_date() + timedelta(offset * (7 if step == "week" else 1)))
        raise ValueError(step)

    def weekday(self) -> int:
        """1 for Monday. Raises a ValueError if this is no day."""
        return date(*self).isoweekday()

    def in_its_week(self, weekday: int) -> "Day":
        return self.shifted("day", weekday - self.weekday())

    def nearest(self, weekday: int, direction: int) -> "Day":
        """The next or the last day of a name, which is never this one."""
        return self.shifted("day", direction * (direction * (weekday - self.weekday()) % 7 or 7))

    def last_day(self) -> "Day":
        return self._replace(day=monthrange(self.year, self.month)[1])

    def nth(self, count: int, weekday: int) -> "Day":
        """The month's second Sunday, or its `LAST` Friday."""
        days = [
            day for day in range(1, self.last_day().day + 1) if self._replace(day=day).weekday() == weekday
        ]
        if count > len(days):
            raise ValueError
        return self._replace(day=days[count - (count != LAST)])


def day_of(when: date) -> Day:
    return Day(when.year, when.month, when.day)


def holiday(name: str, year: int) -> Day:
    """The day of a holiday. Raises a ValueError for a year that did not have it."""
    for years, month, day in HOLIDAYS[name]:
        if year not in years:
            continue
        if day == "equinox":
            since = year - _EQUINOX_YEAR
            return Day(year, month, int(_EQUINOXES[month] + _DRIFT * since) - since // 4)
        count, _, weekday = day.partition(" ")
        return Day(year, month).nth(int(count), int(weekday)) if weekday else Day(year, month, int(day))
    raise ValueError(name)
