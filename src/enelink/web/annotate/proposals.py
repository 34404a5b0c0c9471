"""What the linker suggests to a person. None of it is ever stored."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from enelink.corpus.documents import Document, Mention
from enelink.corpus.standoff import Span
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


def new_mentions(kb: "KnowledgeBase", text: str, spans: Sequence[Span]) -> list[tuple[Mention, Suggestion]]:
    """The mentions that the linker finds in a text, apart from those that touch one of `spans`."""
    taken = bytearray(len(text))
    for span in spans:
        taken[span.start : span.end] = b"\1" * (span.end - span.start)
    found = kb.link(text, candidates=CANDIDATES).mentions
    return [
        (mention, _suggestion(mention)) for mention in found if not any(taken[mention.start : mention.end])
    ]
