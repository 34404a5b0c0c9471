"""The value of a week, and of a day that is named by its place in one."""

from contextlib import suppress

from enelink.linking.mentions.numerals import whole_number
from enelink.linking.mentions.quantity_tables import (
    RELATIVE,
    Quantity,
)
from enelink.linking.values.amounts import NO_VALUE, Value
from enelink.linking.values.context import Context
from enelink.linking.values.dates import Day

_SATURDAY, _SUNDAY = 6, 7


def weekday_value(context: Context, quantity: Quantity) -> Value:
    """The value of the passage's next `Day_Of_Week`, if it means one day and not every week's."""
    with suppress(ValueError, OverflowError):
        day = _on_weekday(context, quantity, whole_number(quantity.parts[0].number))
        context.previous, context.previous_end = day, quantity.end
        return Value(day.iso())
    return NO_VALUE


def _on_weekday(context: Context, quantity: Quantity, weekday: int) -> Day:
    previous = context.previous
    if context.follows("same_day", quantity):
        if previous and previous.weekday() == weekday:
            return previous
    elif context.follows("continues", quantity):
        if previous and previous.weekday() < weekday:
            return previous.in_its_week(weekday)
    elif not (context.in_the_past or context.preceded("of_event", quantity) or context.in_sentence(quantity)):
        today, tense = context.anchor(quantity, True), context.tense(quantity)
        if tense and today.weekday() != weekday:
            return today.nearest(weekday, tense)
    raise ValueError


def in_week(context: Context, quantity: Quantity, weekday: int) -> tuple[Value, Day | None]:
    """A week, which starts on Monday, its weekend, or a day in it."""
    from_document, step, offset = RELATIVE[quantity.prefix.means]
    anchor = context.anchor(quantity, from_document)
    day = anchor.shifted("week", offset)
    if weekday:
        day = anchor.nearest(weekday, offset) if step == "weekday" and offset else day.in_its_week(weekday)
        return Value(day.iso()), day
    if quantity.tail == "end":
        return Value(day.in_its_week(_SATURDAY).iso(), None, day.in_its_week(_SUNDAY).iso()), None
    year, week, _ = day.as_date().isocalendar()
    return Value(f"{year:04}-W{week:02}"), None
