"""Documents and their mentions, in and out."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from enelink.corpus.html import STYLE, picture
from enelink.errors import EnelinkError

DOCUMENT_FIELDS = ("id", "text", "mentions")
VALUE_FIELDS = ("value", "unit", "value_to")


class Candidate(NamedTuple):
    """An article that a mention may refer to."""

    title: str
    type: str
    page_id: int | None
    confidence: float


class Mention(NamedTuple):
    """A span of a text, in code points with the end exclusive. `title` is None for NIL.

    A time or a number may have a `value` and a `unit`, and a range ends at `value_to`.
    `extra` holds the other fields that the mention had in the input, such as a note.
    """

    start: int
    end: int
    text: str
    type: str | None = None
    title: str | None = None
    page_id: int | None = None
    qid: str | None = None
    url: str | None = None
    confidence: float | None = None
    candidates: tuple[Candidate, ...] | None = None
    id: str | None = None
    value: str | int | float | None = None
    unit: str | None = None
    value_to: str | int | float | None = None
    extra: dict[str, Any] | None = None

    def to_record(self) -> dict[str, Any]:
        """The mention as JSON holds it: with the fields after `confidence` only where it has them."""
        (
            start,
            end,
            text,
            type_,
            title,
            page_id,
            qid,
            url,
            confidence,
            candidates,
            id_,
            value,
            unit,
            to,
            extra,
        ) = self
        record: dict[str, Any] = {
            "start": start,
            "end": end,
            "text": text,
            "type": type_,
            "title": title,
            "page_id": page_id,
            "qid": qid,
            "url": url,
            "confidence": confidence,
        }
        if candidates is not None:
            record["candidates"] = [candidate._asdict() for candidate in candidates]
        if id_ is not None:
            record["id"] = id_
        if value is not None:
            record["value"] = value
        if unit is not None:
            record["unit"] = unit
        if to is not None:
            record["value_to"] = to
        return {**record, **extra, **record} if extra else record


def carried(fields: Mapping[str, Any], taken: Container[str]) -> dict[str, Any]:
    """An input's fields as they come out again: one whose name is `taken` gets `input_` before it."""
    renamed = {}
    for name, value in fields.items():
        free = name
        while free in taken or free in renamed or (free != name and free in fields):
            free = f"input_{free}"
        renamed[free] = value
    return renamed


@dataclass(frozen=True, slots=True)
class Document:
    """A text with its mentions. `extra` holds the input's other fields, such as `date`, as they came."""

    text: str
    mentions: list[Mention] = field(default_factory=list)
    id: str | int | None = None
    extra: dict[str, Any] = field(default_factory=dict)

    def to_record(self) -> dict[str, Any]:
        """The document as JSON holds it."""
        record = {"id": self.id, "text": self.text, "mentions": [m.to_record() for m in self.mentions]}
        return {**record, **self.extra, **record} if self.extra else record

    def other_fields(self, *, of_mentions: bool = True) -> Iterator[str]:
        """A description of each value beyond the text, the spans and their links, which few formats hold."""
        yield from (
            f"the field {name!r}" for name, value in self.extra.items() if value not in (None, "", [])
        )
        for mention in self.mentions if of_mentions else ():
            record = islice(mention.to_record().items(), Mention._fields.index("confidence") + 1, None)
            yield from (f"a mention's {name!r}" for name, value in record if value is not None)

    def _repr_html_(self) -> str:
        """The picture that a notebook shows."""
        return f"<style>{STYLE}</style>{picture(self)}"


def as_document(text: object, position: int | None = None) -> Document:
    """A text to be linked. Anything else, such as a data frame's NaN, is refused by its `position`."""
    document = Document(text) if isinstance(text, str) else text
    if not isinstance(document, Document) or not isinstance(document.text, str):
        found = document.text if isinstance(document, Document) else text
        place = "text" if position is None else f"texts[{position}]"
        raise EnelinkError(f"{place}: expected a string or a Document of one, not {found!r:.60}")
    return document
