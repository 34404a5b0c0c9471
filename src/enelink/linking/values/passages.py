"""The values of all the quantities in a text."""

from collections.abc import Iterator, Sequence
from datetime import date

from enelink.linking.mentions.quantity_tables import Quantity, pattern
from enelink.linking.values.amounts import NO_VALUE, Value, amount, period
from enelink.linking.values.clock import time_of_day
from enelink.linking.values.days import Calendar


def values_of(
    text: str,
    quantities: Sequence[Quantity],
    starts: Sequence[int] = (0,),
    dates: Sequence[date | None] = (None,),
) -> Iterator[Value]:
    """A value for each quantity of a text, whose passages begin at `starts` and were written on `dates`."""
    if not quantities:
        return
    passage, calendar = 0, Calendar(text, dates[0])
    hour, time_end = 0, 0
    for quantity in quantities:
        while passage + 1 < len(dates) and quantity.start >= starts[passage + 1]:
            passage += 1
            calendar = Calendar(text, dates[passage])
        type_name = quantity.type
        if type_name == "Date":
            yield calendar.value(quantity)
        elif not quantity.parts or quantity.prefix.means == "?" or type_name == "Day_Of_Week":
            yield NO_VALUE
        elif type_name == "Time":
            in_range = hour and pattern("continues").fullmatch(text, time_end, quantity.start)
            value = time_of_day(quantity, hour if in_range else 0)
            hour = int(str(value.value)[:2]) if value.value and quantity.prefix.means else 0
            time_end = quantity.end
            yield value
        elif type_name.startswith("Period_") or (
            type_name == "Age" and quantity.parts[0].symbol in ("day", "week", "months")
        ):
            yield period(quantity)
        else:
            yield amount(quantity)
