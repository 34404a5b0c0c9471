"""The value of a day, a month or a year, which may count from the document's date or from an earlier one."""

from enelink.linking.mentions.numerals import whole_number
from enelink.linking.mentions.quantity_tables import RELATIVE, Quantity, pattern
from enelink.linking.values.amounts import NO_VALUE, Value
from enelink.linking.values.context import DIRECTIONS, Context
from enelink.linking.values.dates import FIRST_FISCAL_MONTH, Day
from enelink.linking.values.narrowing import edge, narrowed, weekday_of
from enelink.linking.values.weeks import in_week
from enelink.linking.values.years import FIRST_SOLAR_YEAR, YEARS_IN, is_lunar, span_of_years, with_year

# A day without its year, or without its month, is the nearest one within so many days of the document's.
_NEAR_IN_YEAR, _NEAR_IN_MONTH = 92, 10


def date_value(context: Context, quantity: Quantity) -> Value:
    """The value of the passage's next `Date`."""
    relative = RELATIVE.get(quantity.prefix.means)
    try:
        value, day = _value(context, quantity)
    except (ValueError, OverflowError):
        value, day = NO_VALUE, None
    context.previous, context.previous_end = day, quantity.end
    if not relative or relative.from_document:
        context.previous_is_stated = (
            not relative and bool(quantity.parts) and "year" in quantity.parts[0].symbol
        )
    return value


def _value(context: Context, quantity: Quantity) -> tuple[Value, Day | None]:
    parts, relative = quantity.parts, RELATIVE.get(quantity.prefix.means)
    numbers = {part.symbol: whole_number(part.number) for part in parts}
    if quantity.prefix.means == "?" or min(numbers.values(), default=1) <= 0:
        raise ValueError
    if relative and relative.step.startswith("week") and not quantity.narrowing:
        return in_week(context, quantity, numbers.get("weekday", 0))
    if parts and parts[0].symbol in YEARS_IN:
        return span_of_years(context, quantity), None
    ranged = [part for part in parts if part.first]
    if not ranged:
        day = _day(context, quantity, numbers)
        if quantity.narrowing and not is_lunar(context, day):
            day = narrowed(day, dict(quantity.narrowing), context.today)
        return Value(day.iso()), day
    # What follows the range belongs to its end alone: 4〜5月10日.
    symbol, first = ranged[0].symbol, whole_number(ranged[0].first)
    start = _day(context, quantity, {name: first if name == symbol else numbers[name] for name in numbers})
    if first >= 1000 and numbers[symbol] < 100:  # 1914-18年
        numbers[symbol] += first // 100 * 100 + 100 * (numbers[symbol] < first % 100)
    end = _day(context, quantity, numbers)
    if end <= start and symbol == "month":  # 11〜2月
        end = end._replace(year=start.year + 1)
    if first <= 0 or ranged != [parts[-1]] or quantity.narrowing:
        raise ValueError
    if end <= start and quantity.tail not in DIRECTIONS:
        raise ValueError
    return Value(min(start, end).iso(), None, max(start, end).iso()), end


def _day(context: Context, quantity: Quantity, numbers: dict[str, int]) -> Day:
    prefix, month, day = quantity.prefix, numbers.get("month", 0), numbers.get("day", 0)
    year = numbers.get("year") or numbers.get("fiscal_year")
    fiscal = "fiscal_year" in numbers
    if relative := RELATIVE.get(prefix.means):
        base = context.anchor(quantity, relative.from_document).shifted(*relative[1:])
        found = Day(base.year, month or base.month, day or base.day)
        fiscal = relative.step == "fiscal_year"
    elif quantity.tail in DIRECTIONS and not (month or prefix.length):
        return _counted(context, quantity, numbers)
    elif year:
        found = with_year(context, quantity, Day(year, month, day))
    elif not (month or day):
        if quantity.tail != "end" or context.preceded("of_event", quantity) or context.tense(quantity) <= 0:
            raise ValueError
        found = context.anchor(quantity, True).shifted("month", 0)  # 月末までに送る.
    elif prefix.means in ("next", "same") or context.follows("continues", quantity):
        found = _after_previous(context, quantity, month, day)
    elif not (month or pattern("after_day").match(context.text, quantity.end)):
        raise ValueError
    else:
        found = _inside_previous(context, quantity, month, day) or _near_today(context, quantity, month, day)
    if fiscal and 0 < month < FIRST_FISCAL_MONTH:
        found = found._replace(year=found.year + 1)
    if not quantity.tail or is_lunar(context, found):
        return found
    # 1945年8月末 is some day late in the month, unless it is a deadline.
    to_the_day = bool((found.month and not month) or pattern("deadline").match(context.text, quantity.end))
    return edge(found, quantity.tail, fiscal, to_the_day)


def _counted(context: Context, quantity: Quantity, numbers: dict[str, int]) -> Day:
    """3日前, 2週間後."""
    direction = DIRECTIONS[quantity.tail]
    if context.preceded("counts_from_previous", quantity) or context.follows("from_previous", quantity):
        anchor = context.anchor(quantity, False)
    elif context.preceded("from_now", quantity):
        anchor = context.anchor(quantity, True)
    elif context.preceded("after_event", quantity) or context.in_the_past:
        raise ValueError
    elif direction > 0 and any(pattern(name).match(context.text, quantity.end) for name in ("past", "then")):
        raise ValueError  # What came later, and is over, does not count from today.
    else:
        anchor = context.anchor(quantity, True)
    if quantity.tail.startswith("half"):
        numbers = numbers | {"months": 6}
    if numbers.keys() == {"year", "months"}:
        numbers = {"months": 12 * numbers["year"] + numbers["months"]}
    elif numbers.keys() == {"week", "day"}:
        numbers = {"day": 7 * numbers["week"] + numbers["day"]}
    [(step, count)] = numbers.items()
    if step == "year" and count >= 100:  # A round guess, or the year itself: 2000年前.
        raise ValueError
    return anchor.shifted(step, direction * count)


def _after_previous(context: Context, quantity: Quantity, month: int, day: int) -> Day:
    """A day that takes what it leaves out from the previous date: 12月28日から1月4日."""
    previous = context.previous
    if not previous or not (month or previous.month):
        raise ValueError
    found = Day(previous.year, month or previous.month, day)
    if found >= previous[: 3 if day else 2] or quantity.prefix.means == "same":
        return found
    gap = pattern("continues").fullmatch(context.text, context.previous_end, quantity.start)
    if gap and not gap["until"]:  # A list need not be in order.
        raise ValueError
    later = found.shifted("year" if month else "month", 1)
    return Day(later.year, month or later.month, day)


def _inside_previous(context: Context, quantity: Quantity, month: int, day: int) -> Day | None:
    """A month of the year, or a day of the month, that was just named: 昨年は5月3日."""
    previous = context.previous
    if not previous or previous.day or bool(previous.month) == bool(month):
        return None
    if not context.follows("inside", quantity):
        if month and previous.year != context.anchor(quantity, True).year and context.in_sentence(quantity):
            raise ValueError  # It may be of that year, or of the document's.
        return None
    if previous.year < FIRST_SOLAR_YEAR:  # 慶長5年(1600年)9月15日
        raise ValueError
    return Day(previous.year, month or previous.month, day)


def _near_today(context: Context, quantity: Quantity, month: int, day: int) -> Day:
    """A day without its year, where the text gives no reason to think of another than the nearest."""
    today = context.anchor(quantity, True)
    if context.preceded("of_event", quantity):
        raise ValueError

    def days_away(option: Day) -> int:
        return (option._replace(day=1).as_date() - today.as_date()).days + (day or today.day) - 1

    around = [today.shifted("year" if month else "month", offset) for offset in (0, -1, 1)]
    options = [Day(near.year, month or near.month, day) for near in around]
    nearest = min(options, key=lambda option: abs(days_away(option)))
    last_month = context.previous[:2] if context.previous and context.previous.month else today[:2]
    if context.in_the_past or (not month and last_month not in (today[:2], nearest[:2])):
        raise ValueError
    if stated := pattern("its_weekday").match(context.text, quantity.end) if day else None:
        weekday = weekday_of(stated[1] or stated[2])
        fitting = [o for o in options if o.day <= o.last_day().day and o.weekday() == weekday]
        return min(fitting, key=lambda option: abs(days_away(option)))
    tense = context.tense(quantity)
    is_near = abs(days_away(nearest)) <= (_NEAR_IN_YEAR if month else _NEAR_IN_MONTH)
    if is_near and tense * days_away(nearest) >= 0:
        return nearest
    if tense and (not is_near or (tense > 0 and not month)):
        return min((o for o in options if tense * days_away(o) >= 0), key=lambda o: abs(days_away(o)))
    # Far from today, only this year's will do, and only if the sentence's last verb agrees.
    is_over = bool(pattern("past").match(context.text, quantity.end))
    if month and not tense and (days_away(options[0]) < 0) == is_over:
        return options[0]
    raise ValueError
