"""What the linker suggests to a person. None of it is an answer until they confirm it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from enelink.corpus.answers import is_excluded
from enelink.corpus.documents import Document, Mention
from enelink.corpus.standoff import UNTYPED, Span, fragments
from enelink.corpus.team.copies import Copy, Place, State
from enelink.ene.versions import classes_of_tag

if TYPE_CHECKING:
    from enelink.api import KnowledgeBase

# One for each of the keys 1 to 9.
CANDIDATES = 9


class Suggestion(NamedTuple):
    """`title` is the proposed article, or None for NIL; `candidates` are titles with their confidences."""

    type: str | None
    title: str | None
    candidates: list[tuple[str, float | None]]


def _hint(label: str) -> str | None:
    return label if classes_of_tag(label) else None


def _suggestion(mention: Mention) -> Suggestion:
    candidates: dict[str, float | None] = {c.title: c.confidence for c in mention.candidates or ()}
    if mention.title:
        candidates = {mention.title: mention.confidence} | candidates
    return Suggestion(mention.type, mention.title, list(candidates.items())[:CANDIDATES])


def for_spans(kb: "KnowledgeBase", text: str, spans: Sequence[Span]) -> list[Suggestion]:
    """The linker's suggestion for each span, in the context of the whole text."""
    mentions = [Mention(s.start, s.end, text[s.start : s.end], _hint(s.type)) for s in spans]
    linked = kb.link(Document(text, mentions), given=True, candidates=CANDIDATES).mentions if spans else []
    return [_suggestion(mention) for mention in linked]


def by_name(kb: "KnowledgeBase", text: str, spans: Sequence[Span]) -> list[Suggestion]:
    """For blind work: what a search for each span's string finds, in an order that favours none."""
    names = [text[span.start : span.end] for span in spans]
    found = {
        name: sorted(e.title for e in kb.search(name, CANDIDATES) if not e.disambiguation)
        for name in set(names)
    }
    return [Suggestion(None, None, [(title, None) for title in found[name]]) for name in names]


def found_in(kb: "KnowledgeBase", text: str) -> dict[Place, Suggestion]:
    """The mentions that the linker finds in a text, apart from those of types that are never linked."""
    found = kb.link(text, candidates=CANDIDATES).mentions
    return {Place(m.start, m.end): _suggestion(m) for m in found if not is_excluded(m.type)}


def new_spans(found: Mapping[Place, Suggestion], copy: Copy) -> tuple[Span, ...]:
    """What was found, apart from the spans that touch a mention of `copy`."""
    taken = {at for place in copy.present for at in range(place.start, place.end)}
    return tuple(
        Span(f"T{number}", suggestion.type or UNTYPED, fragments(copy.text, start, end)).linked(None)
        for number, ((start, end, _), suggestion) in enumerate(found.items(), 1)
        if taken.isdisjoint(range(start, end))
    )


def without_proposals(copy: Copy) -> Copy:
    """For blind work on a document that was begun with proposals: only what the person has decided."""
    marks = (
        mark if mark.state == State.REMOVED else mark._replace(origin=None)
        for mark in copy.marks
        if mark.state != State.NOT_REACHED
    )
    return replace(copy, marks=tuple(marks), proposals=None)
