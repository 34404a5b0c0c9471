"""The values of all the quantities in a text."""

from collections.abc import Iterator, Sequence
from datetime import date

from enelink.linking.mentions.quantity_tables import Quantity, pattern
from enelink.linking.values.amounts import NO_VALUE, Value, amount, period
from enelink.linking.values.clock import time_of_day
from enelink.linking.values.context import Context
from enelink.linking.values.days import date_value
from enelink.linking.values.weeks import weekday_value


def values_of(
    text: str,
    quantities: Sequence[Quantity],
    starts: Sequence[int] = (0,),
    dates: Sequence[date | None] = (None,),
) -> Iterator[Value]:
    """A value for each quantity of a text, whose passages begin at `starts` and were written on `dates`."""
    if not quantities:
        return
    passage, context = 0, Context(text, dates[0], starts[0])
    hour, time_end = 0, 0
    for quantity in quantities:
        while passage + 1 < len(dates) and quantity.start >= starts[passage + 1]:
            passage += 1
            context = Context(text, dates[passage], starts[passage])
        type_name = quantity.type
        if type_name == "Date":
            yield date_value(context, quantity)
        elif not quantity.parts or quantity.prefix.means == "?":
            yield NO_VALUE
        elif type_name == "Day_Of_Week":
            yield weekday_value(context, quantity)
        elif type_name == "Time":
            in_range = pattern("continues").fullmatch(text, time_end, quantity.start) if hour else None
            value = time_of_day(quantity, hour if in_range and (in_range["until"] or hour >= 12) else 0)
            hour = int(str(value.value)[:2]) if value.value else 0
            time_end = quantity.end
            yield value
        elif type_name.startswith("Period_") or (
            type_name == "Age" and quantity.parts[0].symbol in ("day", "week", "months")
        ):
            yield period(quantity)
        else:
            yield amount(quantity)
