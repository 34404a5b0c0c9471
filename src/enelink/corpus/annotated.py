"""A document with what people's files say about it beyond its mentions."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from enelink.corpus.documents import Document, Mention
from enelink.corpus.standoff import NIL, UNTYPED, Link, Span, Standoff, fragments
from enelink.corpus.team.copies import Progress
from enelink.errors import EnelinkError

# Each mention holds a copy of its text, so unbounded overlap would need memory quadratic in the file.
MOST_LAYERS = 50


class Annotated(NamedTuple):
    """A document and where it starts. `unanswered` and `sections` go by position in its mentions.

    `states_mentions` is False where the input says nothing of mentions, not even that there are none.
    `writes_nil` is True where JSON gives a mention a null title, and does not just leave the title out.
    An annotated folder adds the number of open `disputes`, and the `progress` of each who has begun.
    """

    document: Document
    path: Path
    line: int = 1
    unanswered: frozenset[int] = frozenset()
    sections: Mapping[int, str] = MappingProxyType({})
    standoff: Standoff | None = None
    states_mentions: bool = True
    writes_nil: bool = False
    disputes: int = 0
    progress: Mapping[str, Progress] = MappingProxyType({})

    def answered(self) -> Document:
        """The document without the mentions that nobody has yet linked or marked NIL."""
        mentions = [m for index, m in enumerate(self.document.mentions) if index not in self.unanswered]
        return replace(self.document, mentions=mentions)


def is_linked(mention: Mention) -> bool:
    """Whether a mention names an entity in any way. Some corpora give only an id."""
    return mention.title is not None or mention.page_id is not None or mention.qid is not None


def from_standoff(standoff: Standoff, path: Path, id_: str | int | None) -> Annotated:
    """brat's spans as mentions; one in several pieces runs from its first to its last.

    A span with no link is NIL, unless it is marked unanswered or the file writes its NILs out.
    """
    links = [span.link for span in standoff.spans]
    explicit = NIL in links
    mentions, unanswered, sections = [], set(), {}
    for index, (span, link) in enumerate(zip(standoff.spans, links, strict=True)):
        if link is None and (explicit or span.unanswered):
            unanswered.add(index)
        title, page_id, qid, section = link or NIL
        if section:
            sections[index] = section
        start, end, type_ = span.start, span.end, None if span.type == UNTYPED else span.type
        mentions.append(Mention(start, end, standoff.text[start:end], type_, title, page_id, qid))
    document = Document(standoff.text, mentions, id_)
    return Annotated(document, path, 1, frozenset(unanswered), sections, standoff)


def to_standoff(annotated: Annotated) -> Standoff:
    """A document in brat's terms. NILs are written out only if it has a link or an unanswered mention."""
    if annotated.standoff is not None:
        return annotated.standoff
    text, mentions = annotated.document.text, annotated.document.mentions
    explicit = bool(annotated.unanswered) or any(map(is_linked, mentions))
    spans = []
    for index, mention in enumerate(mentions):
        span = Span(f"T{index + 1}", mention.type or UNTYPED, fragments(text, mention.start, mention.end))
        link = Link(mention.title, mention.page_id, mention.qid, annotated.sections.get(index))
        spans.append(span.linked(None if index in annotated.unanswered else link) if explicit else span)
    return Standoff(text, tuple(spans))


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
