"""One step of a person's work on a document. Undoing is another such step."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from enelink.corpus.annotated import check_layers, check_span
from enelink.corpus.answers import is_excluded
from enelink.corpus.standoff import UNTYPED, Link, Span, fragments
from enelink.corpus.team import merging, notes
from enelink.corpus.team.copies import Copy, Mark, State, decided
from enelink.corpus.team.merging import Opinions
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
    """A mention as the person would have it, new or not. It is unanswered if `link` is null."""

    id: str
    type: str
    fragments: list[tuple[int, int]]
    link: Answer | None = None


@dataclass(frozen=True)
class Edit:
    """The other lists hold ids. For undoing, `reset` makes mentions not reached, and `reopen` disputed."""

    put: list[Put] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)
    reset: list[str] = field(default_factory=list)
    reopen: list[str] = field(default_factory=list)
    read_to_end: bool = False


@dataclass(frozen=True)
class Work:
    """A copy, and what its person was offered. Only whoever settles has `opinions` and `disputed` ids."""

    copy: Copy
    offered: Copy
    opinions: Opinions | None = None
    disputed: frozenset[str] = frozenset()


def _span(put: Put, old: Span | None, text: str, check: Callable[[Link], Link]) -> Span:
    if not put.fragments or (old is None and not re.fullmatch(r"T[!-~]{1,40}", put.id)):
        raise EnelinkError("a mention needs a span, and an id such as T7")
    for start, end in put.fragments:
        check_span(start, end, text)
    span = (old or Span(put.id, "", ()))._replace(type=put.type or UNTYPED)
    if tuple(put.fragments) != span.fragments:
        span = span._replace(
            fragments=tuple(piece for a, b in put.fragments for piece in fragments(text, a, b))
        )
    if put.link is None or is_excluded(span.type):
        return span.linked(None)
    link = Link(put.link.title, put.link.page_id, put.link.qid, put.link.section)
    return span if link == span.link else span.linked(check(link))


def _marks_after(work: Work, edit: Edit, check: Callable[[Link], Link]) -> tuple[Mark, ...]:
    marks = {mark.span.id: mark for mark in work.copy.marks}
    for id_ in marks.keys() & edit.remove:
        # A mention that the person added and then deleted leaves no trace.
        if marks[id_].origin:
            marks[id_] = marks[id_]._replace(state=State.REMOVED)
        else:
            del marks[id_]
    for id_ in marks.keys() & edit.reset:
        if offered := work.offered.present.get(origin) if (origin := marks[id_].origin) else None:
            marks[id_] = offered._replace(span=offered.span._replace(id=id_))
    for put in edit.put:
        old = marks.get(put.id)
        span = _span(put, old.span if old else None, work.copy.text, check)
        marks[put.id] = decided(span, old.origin if old else None, work.offered)
    return tuple(marks.values())


def _with_opinions_seen(copy: Copy, before: Copy, edit: Edit, opinions: Opinions) -> Copy:
    """Record what the settler had before them, so that a later answer is noticed."""
    seen = {place: before.seen.get(place, opinions.get(place, ())) for place in copy.decisions}
    places = merging.places_by_id(copy)
    for id_ in (*edit.remove, *(put.id for put in edit.put)):
        seen |= {
            place: () if id_ in edit.reopen else opinions.get(place, ()) for place in places.get(id_, ())
        }
    return replace(copy, seen=seen)


def apply(work: Work, edit: Edit, check: Callable[[Link], Link]) -> Work:
    """The work after an edit. `check` turns each new link into the one to store, or refuses it."""
    before = work.copy
    # Settling must be able to delete anything. The notes stay in the annotators' own copies.
    if work.opinions is None and edit.remove and (needed := notes.referred_to(before) & {*edit.remove}):
        raise EnelinkError(f"a note or a relation refers to {min(needed)}, so it cannot be deleted here")
    check_layers((max(0, end - start) for put in edit.put for start, end in put.fragments), before.text)
    marks = _marks_after(work, edit, check)
    copy = replace(before, marks=marks, read_to_end=before.read_to_end or edit.read_to_end)
    if work.opinions is not None:
        copy = _with_opinions_seen(copy, before, edit, work.opinions)
    return replace(work, copy=notes.with_notes(copy, [before])[0])
