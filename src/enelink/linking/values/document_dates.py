"""The day on which a document was written, as users give it."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from email.utils import parsedate_to_datetime
from functools import cache, lru_cache
from typing import Any

from enelink.errors import EnelinkError, notify
from enelink.linking.mentions.quantities import find_quantities
from enelink.linking.values.passages import values_of

_FIELDS = ("date", "Date", "DATE", "日付")
_JAPAN = timezone(timedelta(hours=9))
_LONGEST = 60


def _day(when: date) -> date:
    if not isinstance(when, datetime):
        return when
    # Systems store times in UTC wherever the writer was, and a writer of Japanese is most often in Japan.
    return (when.astimezone(_JAPAN) if when.utcoffset() == timedelta(0) else when).date()


@lru_cache(maxsize=1 << 10)
def _parsed(written: str) -> date | None:
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            return _day(parse(written))
    for value, _, value_to in values_of(written, find_quantities(written)[:1]):
        if isinstance(value, str) and value.count("-") == 2 and not value_to:
            with suppress(ValueError):
                return date.fromisoformat(value)
    return None


def _read(given: object) -> date | None:
    if isinstance(given, date):
        return _day(given) if given == given else None  # A data frame's NaT equals nothing.
    return _parsed(str(given).strip()[:_LONGEST])


def required_date(given: date | str) -> date:
    """The day of `--date`."""
    if (day := _read(given)) is None:
        raise EnelinkError(f"the date {given!r:.60} is not a day such as 2024-09-18")
    return day


@cache
def _announce_unread() -> None:
    notify("a document's date is not a day such as 2024-09-18, so its words such as 明日 get no value")


def date_of(fields: Mapping[str, Any], default: date | None) -> date | None:
    """The day in a document's fields, or `default` if it states none."""
    for name in _FIELDS:
        given = fields.get(name)
        if given is not None and str(given).strip() not in ("", "nan", "NaT", "<NA>"):
            if (day := _read(given)) is None:
                _announce_unread()
            return day
    return default
