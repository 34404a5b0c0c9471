"""One person's copy of a document: its mentions, each with what the person has decided about it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from enelink.corpus.answers import is_excluded
from enelink.corpus.documents import Mention
from enelink.corpus.standoff import Link, Span, Standoff


class Place(NamedTuple):
    """Where a mention is, in terms that all copies share. `layer` tells apart mentions of the same span."""

    start: int
    end: int
    layer: int = 0


class State(StrEnum):
    """A mention is confirmed if its span, its type and any link that it came with were kept."""

    NOT_REACHED = "not reached"
    CONFIRMED = "confirmed"
    CHANGED = "changed"
    REMOVED = "removed"


class Mark(NamedTuple):
    """A mention in a copy. `origin` is where it was offered to the person, or None if they added it."""

    span: Span
    state: State
    origin: Place | None


class Opinion(NamedTuple):
    """What a person holds about a place: a type and perhaps a link, or no type for "no mention here"."""

    person: str
    type: str | None = None
    link: Link | None = None


class Progress(NamedTuple):
    """Mentions that need a link, in one document."""

    answered: int
    open: int
    finished: bool


@dataclass(frozen=True)
class Copy:
    """A text and its marks. What a person is offered is a copy too, in which nothing is reached.

    notes        the other lines of the `.ann` file: notes, attributes, relations
    proposals    the spans that the linker found when the person began, so that their task stays the same
    read_to_end  the person has said that there is nothing more to mark
    seen         in the settled copy, the opinions that each place had when it was settled
    receipt      identifies the last save, so that one that is sent twice is known
    """

    text: str
    marks: tuple[Mark, ...] = ()
    notes: tuple[str, ...] = ()
    proposals: tuple[Span, ...] | None = None
    read_to_end: bool = False
    seen: Mapping[Place, tuple[Opinion, ...]] = field(default_factory=dict)
    receipt: str = ""

    @cached_property
    def present(self) -> dict[Place, Mark]:
        """The marks that are not removed, by where they are now, in the order of the text."""
        placed, moved = {}, []
        for mark in self.marks:
            if mark.state != State.REMOVED:
                here = Place(mark.span.start, mark.span.end)
                if mark.origin and mark.origin[:2] == here[:2]:
                    placed[mark.origin] = mark
                else:
                    moved.append((here, mark))
        for here, mark in moved:
            while here in placed:
                here = here._replace(layer=here.layer + 1)
            placed[here] = mark
        return dict(sorted(placed.items(), key=lambda item: (item[0].start, -item[0].end, item[0].layer)))

    @cached_property
    def decisions(self) -> dict[Place, Span | None]:
        """What the person has put at each place that they reached: None where they took a mention away."""
        left = [mark.origin for mark in self.marks if mark.origin and mark.state != State.NOT_REACHED]
        put = {place: mark.span for place, mark in self.present.items() if mark.state != State.NOT_REACHED}
        return {**dict.fromkeys(left), **put}

    @cached_property
    def progress(self) -> Progress:
        """With nothing offered, only the person can say that a document is finished."""
        wanted = [mark for mark in self.present.values() if not is_excluded(mark.span.type)]
        answered = sum(bool(mark.span.references) and mark.state != State.NOT_REACHED for mark in wanted)
        was_offered = bool(self.proposals) or any(mark.origin for mark in self.present.values())
        finished = answered == len(wanted) and (self.read_to_end or (was_offered and bool(self.decisions)))
        return Progress(answered, len(wanted) - answered, finished)

    def to_standoff(self) -> Standoff:
        """The mentions and notes in brat's terms. A proposal that nobody has touched is not a mention."""
        marks = self.present.values()
        spans = (mark.span for mark in marks if not self.proposals or mark.state != State.NOT_REACHED)
        return Standoff(self.text, tuple(spans), self.notes)


def places_of(spans: Iterable[Span | Mention]) -> Iterator[Place]:
    """The place of each span. Those with the same start and end take the layers in their order."""
    layers: Counter[tuple[int, int]] = Counter()
    for span in spans:
        extent = span.start, span.end
        yield Place(*extent, layers[extent])
        layers[extent] += 1


def offer(standoff: Standoff) -> Copy:
    """Spans as a person first meets them."""
    placed = zip(standoff.spans, places_of(standoff.spans), strict=True)
    marks = tuple(Mark(span, State.NOT_REACHED, place) for span, place in placed)
    return Copy(standoff.text, marks, standoff.others)


def decided(span: Span, origin: Place | None, offered: Copy) -> Mark:
    """A person's mark, confirmed or changed according to what they were offered."""
    before = offered.present.get(origin) if origin else None
    is_kept = (
        before is not None
        and (before.span.fragments, before.span.type) == (span.fragments, span.type)
        and before.span.link in (None, span.link)
    )
    return Mark(span, State.CONFIRMED if is_kept else State.CHANGED, origin)
