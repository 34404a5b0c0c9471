"""A document with what people's files say about it beyond its mentions."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from enelink.corpus.documents import Document, Mention
from enelink.errors import EnelinkError

if TYPE_CHECKING:
    from enelink.corpus.standoff import Standoff

# Each mention holds a copy of its text, so unbounded overlap would need memory quadratic in the file.
MOST_LAYERS = 50


class Annotated(NamedTuple):
    """A document and where it starts. `unanswered` and `sections` go by position in its mentions."""

    document: Document
    path: Path
    line: int = 1
    unanswered: frozenset[int] = frozenset()
    sections: Mapping[int, str] = MappingProxyType({})
    standoff: "Standoff | None" = None

    def answered(self) -> Document:
        """The document without the mentions that nobody has yet linked or marked NIL."""
        mentions = [m for index, m in enumerate(self.document.mentions) if index not in self.unanswered]
        return replace(self.document, mentions=mentions)


def is_linked(mention: Mention) -> bool:
    """Whether a mention names an entity in any way. Some corpora give only an id."""
    return mention.title is not None or mention.page_id is not None or mention.qid is not None


def check_span(start: int, end: int, text: str) -> None:
    """Refuse a span that is empty or does not lie in the text."""
    if start < 0 or max(start, end) > len(text):
        raise EnelinkError(f"the span {start}-{end} lies outside the text of {len(text)} characters")
    if start >= end:
        raise EnelinkError(f"the span {start}-{end} must end after it starts (the end is exclusive)")


def check_layers(lengths: Iterable[int], text: str) -> None:
    """Refuse mentions that, by their lengths, cover the text more than `MOST_LAYERS` times over."""
    if sum(lengths) > MOST_LAYERS * max(len(text), 1000):
        raise EnelinkError(f"the mentions cover the text more than {MOST_LAYERS} times over")
