"""One step of a person's work on a document. Undoing is another such step."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from enelink.corpus.annotated import check_layers, check_span
from enelink.corpus.annotators import Extent
from enelink.corpus.standoff import Link, Span, Standoff, fragments, token
from enelink.errors import EnelinkError


@dataclass(frozen=True)
class Answer:
    """A link as the page sends it; NIL if all is null."""

    title: str | None = None
    page_id: int | None = None
    qid: str | None = None
    section: str | None = None


@dataclass(frozen=True)
class Put:
    """A mention as it should now be, new or not. It is unanswered if `link` is null."""

    id: str
    type: str
    fragments: list[Extent]
    link: Answer | None = None


@dataclass(frozen=True)
class Edit:
    """`dismiss` holds the extents at which no mention should be proposed again; `recall` takes that back."""

    put: list[Put] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)
    dismiss: list[Extent] = field(default_factory=list)
    recall: list[Extent] = field(default_factory=list)


@dataclass(frozen=True)
class Work:
    """One person's state of one document."""

    standoff: Standoff
    dismissed: frozenset[Extent] = frozenset()


def referred_to(standoff: Standoff) -> set[str]:
    """The ids of the mentions that notes, relations and other lines would lose if they were deleted."""
    fields = ("".join(line.split("\t")[1:2]) or line for line in standoff.others)
    ids = {word for content in fields for word in re.split(r"[\s:]", content)}
    return {span.id for span in standoff.spans if ids & {span.id, *(r.id for r in span.references if r.id)}}


def _span(put: Put, old: Span | None, text: str, check: Callable[[Link], Link]) -> Span:
    if not put.fragments or (old is None and not re.fullmatch(r"T[!-~]{1,40}", put.id)):
        raise EnelinkError("a mention needs a span, and an id such as T7")
    for start, end in put.fragments:
        check_span(start, end, text)
    span = (old or Span(put.id, "", ()))._replace(type=token(put.type))
    if tuple(put.fragments) != span.fragments:
        span = span._replace(
            fragments=tuple(piece for a, b in put.fragments for piece in fragments(text, a, b))
        )
    if put.link is None:
        return span.linked(None)
    link = Link(put.link.title, put.link.page_id, put.link.qid, put.link.section)
    return span if link == span.link else span.linked(check(link))


def apply(work: Work, edit: Edit, check: Callable[[Link], Link]) -> Work:
    """The work after an edit. `check` turns each new link into the one to store, or refuses it."""
    standoff = work.standoff
    spans = {span.id: span for span in standoff.spans}
    if edit.remove and (needed := referred_to(standoff).intersection(edit.remove)):
        raise EnelinkError(f"a note or a relation refers to {min(needed)}, so it cannot be deleted here")
    for id_ in edit.remove:
        spans.pop(id_, None)
    check_layers((max(0, end - start) for put in edit.put for start, end in put.fragments), standoff.text)
    for put in edit.put:
        spans[put.id] = _span(put, spans.get(put.id), standoff.text, check)
    for start, end in edit.dismiss:
        check_span(start, end, standoff.text)
    dismissed = work.dismissed.union(edit.dismiss).difference(edit.recall)
    return Work(replace(standoff, spans=tuple(spans.values())), dismissed)
