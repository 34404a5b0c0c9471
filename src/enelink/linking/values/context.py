"""What a passage has said so far, and the words around a date, which its value may depend on."""

from datetime import date

from enelink.linking.mentions.quantity_tables import (
    NO_AFFIX,
    Affix,
    Quantity,
    pattern,
)
from enelink.linking.values.dates import Day, day_of

# By what a tail means.
DIRECTIONS = {"before": -1, "after": 1, "half before": -1, "half after": 1}
_LOOK_BACK = 24


class Context:
    """One passage, whose dates are valued in text order.

    Each step raises a ValueError where it cannot be sure, as `date` does for a day that does not exist.
    """

    def __init__(self, text: str, today: date | None, start: int = 0) -> None:
        self.text, self.today, self.start = text, day_of(today) if today else None, start
        self.stated: tuple[Affix, int] = (NO_AFFIX, 0)  # The last year written in full, and its era.
        self.previous: Day | None = None  # The last date in the text, if it had a value.
        self.previous_end = -1
        self.previous_is_stated = False  # Whether that date is known without the document's.
        self.in_the_past = False  # Whether the last stated year is long before the document's.

    def preceded(self, name: str, quantity: Quantity) -> bool:
        """Whether a pattern matches shortly before a date."""
        return bool(
            pattern(name).search(self.text, max(self.start, quantity.start - _LOOK_BACK), quantity.start)
        )

    def follows(self, name: str, quantity: Quantity) -> bool:
        """Whether only what a pattern matches stands between the previous date and this."""
        end = self.previous_end
        return end >= 0 and bool(pattern(name).fullmatch(self.text, end, quantity.start))

    def in_sentence(self, quantity: Quantity) -> bool:
        """Whether the previous date is in the same sentence."""
        end = self.previous_end
        return end >= 0 and bool(pattern("one_sentence").fullmatch(self.text, end, quantity.start))

    def tense(self, quantity: Quantity) -> int:
        """1 if the sentence says that something will happen at this time, -1 if that it did, else 0."""
        if self.preceded("habit", quantity):
            return 0
        if pattern("will_happen").match(self.text, quantity.end):
            return 1
        return -bool(pattern("happened").match(self.text, quantity.end))

    def anchor(self, quantity: Quantity, from_document: bool) -> Day:
        """The date that a word such as 明日 or 翌日 counts from."""
        if from_document or (
            quantity.start == self.start and pattern("opening").match(self.text, quantity.end)
        ):
            anchor = self.today
        elif self.preceded("after_event", quantity) and not (
            self.follows("continues", quantity) or self.follows("from_previous", quantity)
        ):
            anchor = None
        elif self.previous_is_stated or self.text.find("\n", self.previous_end, quantity.start) < 0:
            anchor = self.previous
        else:  # A 今日 in another paragraph is seldom what 翌日 counts from.
            anchor = None
        if anchor is None:
            raise ValueError
        return anchor

    def note(self, year: int) -> None:
        """Remember that the text has named a year."""
        self.in_the_past = bool(self.today and year < self.today.year - 1)
