"""The value of a time of day."""

from enelink.linking.mentions.numerals import whole_number
from enelink.linking.mentions.quantity_tables import Quantity
from enelink.linking.values.amounts import HALF, NO_VALUE, Value

_DAY = 24 * 60


def time_of_day(quantity: Quantity, earliest: int = 0) -> Value:
    """`15:30`. A time that ends a range is no earlier than the hour `earliest`: 午後1時〜3時."""
    parts = quantity.parts
    if parts[0].symbol != "hour" or parts[0].unit not in ("", "時") or any(part.first for part in parts[1:]):
        return NO_VALUE  # 3時間後 needs a clock.
    hour, *smaller = (whole_number(part.number) for part in parts)
    if not all(0 <= number < 60 for number in (hour, *smaller)):
        return NO_VALUE
    minutes = smaller[0] if smaller else 30 * (quantity.tail == HALF)
    seconds = f":{smaller[1]:02}" if len(smaller) > 1 else ""

    def written(hour: int, minutes: int) -> str:
        if quantity.prefix.means and hour <= 12:
            low, high = map(int, quantity.prefix.means.split("-"))
            hour = next((h for h in range(hour % 12, 30, 12) if low <= h <= high), hour)
        elif 0 < hour < earliest < hour + 12 < 24 and not parts[0].number.startswith(("0", "０")):
            hour += 12
        total = 60 * hour + (-minutes if quantity.tail == "before" else minutes)
        hour, minutes = divmod(total if total == _DAY else total % _DAY, 60)
        return f"{hour:02}:{minutes:02}{seconds}"

    if not parts[0].first:
        return Value(written(hour, minutes))
    first = whole_number(parts[0].first)
    return Value(written(first, 0), None, written(hour, minutes)) if 0 <= first <= 24 else NO_VALUE
