"""The value of a day, a month or a year, which may count from the document's date or from an earlier one."""

from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple

from enelink.linking.mentions.numerals import whole_number
from enelink.linking.mentions.quantity_tables import RELATIVE, Quantity, pattern, western_year
from enelink.linking.values.amounts import NO_VALUE, Value

_DIRECTIONS = {"前": -1, "後": 1}
_LAST_DAY = "末日"
_YEARS_IN = {"decade": 10, "century": 100, "millennium": 1000}
_FIRST_SOLAR_YEAR = 1873  # Before it, the months of Japan's eras were lunar.
_FIRST_FISCAL_MONTH = 4
# A day without its year, or without its month, is the nearest one within so many days of the document's.
_NEAR_IN_YEAR, _NEAR_IN_MONTH = 92, 10
_LOOK_BACK = 6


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
            return Day(self.year + offset - (0 < self.month < _FIRST_FISCAL_MONTH))
        if step in ("month", "months") and self.month:
            year, month = divmod(12 * self.year + self.month - 1 + offset, 12)
            return Day(year, month + 1)
        if step in ("day", "week") and self.day:
            return day_of(self.as_date() + timedelta(offset * (7 if step == "week" else 1)))
        raise ValueError(step)


def day_of(when: date) -> Day:
    return Day(when.year, when.month, when.day)


class Calendar:
    """Values the dates of one passage, in text order. Whatever it cannot be sure of gets no value.

    Each step raises a ValueError where it cannot tell, as `date` does for a day that does not exist.
    """

    def __init__(self, text: str, today: date | None) -> None:
        self._text, self._today = text, day_of(today) if today else None
        self._previous: Day | None = None  # The last date in the text, if it had a value.
        self._previous_end = -1
        self._previous_is_stated = False  # Whether that date is known without the document's.
        self._in_the_past = False  # Whether the last stated year is long before the document's.

    def value(self, quantity: Quantity) -> Value:
        """The value of the passage's next `Date`."""
        relative = RELATIVE.get(quantity.prefix.means)
        try:
            value, day = self._value(quantity)
        except (ValueError, OverflowError):
            value, day = NO_VALUE, None
        self._previous, self._previous_end = day, quantity.end
        if not relative or relative.from_document:
            self._previous_is_stated = (
                not relative and bool(quantity.parts) and "year" in quantity.parts[0].symbol
            )
        return value

    def _value(self, quantity: Quantity) -> tuple[Value, Day | None]:
        parts, relative = quantity.parts, RELATIVE.get(quantity.prefix.means)
        numbers = {part.symbol: whole_number(part.number) for part in parts}
        if quantity.prefix.means == "?" or min(numbers.values(), default=1) <= 0 or not (parts or relative):
            raise ValueError
        if relative and relative.step.startswith("week"):
            return self._in_week(self._anchor(quantity, relative.from_document), *relative[1:], numbers)
        if parts and parts[0].symbol in _YEARS_IN:
            return self._span_of_years(quantity), None
        ranged = [part for part in parts if part.first]
        if not ranged:
            day = self._day(quantity, numbers)
            return Value(day.iso()), day
        # What follows the range belongs to its end alone: 4〜5月10日.
        symbol, first = ranged[0].symbol, whole_number(ranged[0].first)
        start = self._day(quantity, {name: first if name == symbol else numbers[name] for name in numbers})
        if first >= 1000 and numbers[symbol] < 100:  # 1914-18年
            numbers[symbol] += first // 100 * 100 + 100 * (numbers[symbol] < first % 100)
        end = self._day(quantity, numbers)
        if end <= start and symbol == "month":  # 11〜2月
            end = end._replace(year=start.year + 1)
        if first <= 0 or ranged != [parts[-1]] or (end <= start and quantity.tail not in _DIRECTIONS):
            raise ValueError
        return Value(min(start, end).iso(), None, max(start, end).iso()), end

    def _preceded(self, name: str, quantity: Quantity) -> bool:
        return bool(pattern(name).search(self._text, max(0, quantity.start - _LOOK_BACK), quantity.start))

    def _anchor(self, quantity: Quantity, from_document: bool) -> Day:
        """The date that a word such as 明日 or 翌日 counts from."""
        if from_document:
            anchor = self._today
        elif self._preceded("after_event", quantity) and not (
            self._follows("continues", quantity) or self._follows("from_previous", quantity)
        ):
            anchor = None
        elif self._previous_is_stated or self._text.find("\n", self._previous_end, quantity.start) < 0:
            anchor = self._previous
        else:  # A 今日 in another paragraph is seldom what 翌日 counts from.
            anchor = None
        if anchor is None:
            raise ValueError
        return anchor

    def _follows(self, name: str, quantity: Quantity) -> bool:
        """Whether only what a pattern matches stands between the previous date and this."""
        end = self._previous_end
        return end >= 0 and bool(pattern(name).fullmatch(self._text, end, quantity.start))

    def _in_week(
        self, anchor: Day, step: str, offset: int, numbers: dict[str, int]
    ) -> tuple[Value, Day | None]:
        """A week, which starts on Monday, or a day in it."""
        weekday = anchor.shifted("day", 0).as_date().isoweekday()
        if not numbers:
            year, week, _ = anchor.shifted("week", offset).as_date().isocalendar()
            return Value(f"{year:04}-W{week:02}"), None
        ahead = numbers["weekday"] - weekday
        in_its_week = step == "week" or not offset  # Else it is the next or the last of its name.
        day = anchor.shifted("day", ahead + 7 * offset if in_its_week else offset * (offset * ahead % 7 or 7))
        return Value(day.iso()), day

    def _span_of_years(self, quantity: Quantity) -> Value:
        """The first and last year of a decade or a century."""
        part, prefix = quantity.parts[0], quantity.prefix
        length = _YEARS_IN[part.symbol]
        first, last = whole_number(part.first or part.number), whole_number(part.number)
        if part.symbol != "decade":
            first, last = (first - 1) * length + 1, last * length
        elif first % 10 or (first < 100 and prefix.means != "era"):
            raise ValueError
        else:
            last += 9 + (first // 100 * 100 if last < 100 else 0)
        years = sorted(western_year(prefix, year) or year for year in (first, last))
        if not 0 < first < last or quantity.tail in _DIRECTIONS:
            raise ValueError
        self._note(years[1])
        return Value(Day(years[0]).iso(), None, Day(years[1]).iso())

    def _note(self, year: int) -> None:
        self._in_the_past = bool(self._today and year < self._today.year - 1)

    def _day(self, quantity: Quantity, numbers: dict[str, int]) -> Day:
        prefix, month, day = quantity.prefix, numbers.get("month", 0), numbers.get("day", 0)
        year = numbers.get("year") or numbers.get("fiscal_year")
        fiscal = "fiscal_year" in numbers
        if relative := RELATIVE.get(prefix.means):
            base = self._anchor(quantity, relative.from_document).shifted(*relative[1:])
            found, fiscal = (
                Day(base.year, month or base.month, day or base.day),
                relative.step == "fiscal_year",
            )
        elif quantity.tail in _DIRECTIONS and not (month or prefix.length):
            return self._counted(quantity, numbers)
        elif year:
            found = self._with_year(quantity, Day(year, month, day))
        elif not (month or day):
            raise ValueError
        elif prefix.means in ("next", "same") or self._follows("continues", quantity):
            found = self._after_previous(quantity, month, day)
        else:
            found = self._near_today(quantity, month, day)
        if fiscal and 0 < month < _FIRST_FISCAL_MONTH:
            found = found._replace(year=found.year + 1)
        if quantity.tail == _LAST_DAY and found.month and not found.day:
            found = found._replace(day=monthrange(found.year, found.month)[1])
        return found

    def _counted(self, quantity: Quantity, numbers: dict[str, int]) -> Day:
        """3日前, 2週間後."""
        direction = _DIRECTIONS[quantity.tail]
        if self._preceded("counts_from_previous", quantity) or self._follows("from_previous", quantity):
            anchor = self._anchor(quantity, False)
        elif self._preceded("after_event", quantity) or self._in_the_past:
            raise ValueError
        elif direction > 0 and any(
            pattern(name).match(self._text, quantity.end) for name in ("past", "then")
        ):
            raise ValueError  # What came later, and is over, does not count from today.
        else:
            anchor = self._anchor(quantity, True)
        if len(numbers) > 1:
            numbers = {"months": 12 * numbers["year"] + numbers["months"]}
        [(step, count)] = numbers.items()
        if step == "year" and count >= 100:  # A round guess, or the year itself: 2000年前.
            raise ValueError
        return anchor.shifted(step, direction * count)

    def _with_year(self, quantity: Quantity, stated: Day) -> Day:
        year = western_year(quantity.prefix, stated.year)
        if year is None:
            year = stated.year
            if year < 100:  # The century or the era is left out.
                self._in_the_past = True
                raise ValueError
        self._note(year)
        lunar = quantity.prefix.means == "era" and year < _FIRST_SOLAR_YEAR and quantity.prefix.name != "西暦"
        return Day(year) if lunar else stated._replace(year=year)

    def _after_previous(self, quantity: Quantity, month: int, day: int) -> Day:
        """A day that takes what it leaves out from the previous date: 12月28日から1月4日."""
        previous = self._previous
        if not previous or not (month or previous.month):
            raise ValueError
        found = Day(previous.year, month or previous.month, day)
        if found >= previous[: 3 if day else 2] or quantity.prefix.means == "same":
            return found
        gap = pattern("continues").fullmatch(self._text, self._previous_end, quantity.start)
        if gap and not gap["until"]:  # A list need not be in order.
            raise ValueError
        later = found.shifted("year" if month else "month", 1)
        return Day(later.year, month or later.month, day)

    def _near_today(self, quantity: Quantity, month: int, day: int) -> Day:
        """A day without its year, where the text gives no reason to think of another than the nearest."""
        today = self._anchor(quantity, True)
        if self._preceded("of_event", quantity) or not (
            month or pattern("after_day").match(self._text, quantity.end)
        ):
            raise ValueError

        def days_away(option: Day) -> int:
            return (option._replace(day=1).as_date() - today.as_date()).days + (day or today.day) - 1

        around = [today.shifted("year" if month else "month", offset) for offset in (0, -1, 1)]
        options = [Day(near.year, month or near.month, day) for near in around]
        nearest = min(options, key=lambda option: abs(days_away(option)))
        last_month = self._previous[:2] if self._previous and self._previous.month else today[:2]
        if self._in_the_past or (not month and last_month not in (today[:2], nearest[:2])):
            raise ValueError
        if abs(days_away(nearest)) <= (_NEAR_IN_YEAR if month else _NEAR_IN_MONTH):
            return nearest
        # Far from today, only this year's will do, and only if the tense agrees.
        if month and (days_away(options[0]) < 0) == bool(pattern("past").match(self._text, quantity.end)):
            return options[0]
        raise ValueError
