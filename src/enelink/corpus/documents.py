"""Documents and their mentions, in and out."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from enelink.corpus.html import STYLE, picture


class Candidate(NamedTuple):
    """An article that a mention may refer to."""

    title: str
    type: str
    page_id: int | None
    confidence: float


class Mention(NamedTuple):
    """A span of a text, in code points with the end exclusive. `title` is None for NIL."""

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

    def to_record(self) -> dict[str, Any]:
        """The mention as JSON holds it: with `candidates` if asked for, and `id` for a user's own entity."""
        start, end, text, type_, title, page_id, qid, url, confidence, candidates, id_ = self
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
        return record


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

    def _repr_html_(self) -> str:
        """The picture that a notebook shows."""
        return f"<style>{STYLE}</style>{picture(self)}"
