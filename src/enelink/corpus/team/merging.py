"""From people's decisions to the document that each of them sees, the disputes, and the answers to export."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from enelink.corpus.answers import Identities, is_excluded
from enelink.corpus.standoff import UNTYPED, Span, Standoff
from enelink.corpus.team.copies import Copy, Mark, Opinion, Place, Progress, State, offer
from enelink.corpus.team.notes import with_notes

Opinions = Mapping[Place, tuple[Opinion, ...]]


class Consensus(NamedTuple):
    """What people's copies add up to, as `offered` to whoever settles them, and the `sources` of notes."""

    offered: Copy
    opinions: Opinions
    sources: list[Copy]


class Settlement(NamedTuple):
    """The `answers` to export: what was settled, and elsewhere the consensus. `disputed` holds marks' ids."""

    answers: Copy
    disputed: frozenset[str]
    lost_notes: int


def settling_progress(answers: Copy, disputed: frozenset[str]) -> Progress:
    """For whoever settles, a mention is open if it is disputed or nobody has answered it."""
    wanted = [mark.span for mark in answers.present.values() if not is_excluded(mark.span.type)]
    open_ids = disputed | {span.id for span in wanted if not span.references}
    answered = sum(span.id not in open_ids for span in wanted)
    return Progress(answered, len(open_ids), answered > 0 and not open_ids)


def offered_to(copy: Copy, original: Copy) -> Copy:
    """What a person is to answer: the document's own mentions, else the proposals that they began with."""
    return original if original.marks else offer(Standoff(copy.text, copy.proposals or (), original.notes))


def _marks_over(copy: Copy, offered: Copy) -> Copy:
    own = {mark.span.id: mark for mark in copy.marks if mark.state != State.NOT_REACHED}
    origins = {mark.origin for mark in own.values()}
    # The page refers to marks by id, so those that it was given keep theirs.
    ids = {mark.origin: mark.span.id for mark in copy.marks if mark.state == State.NOT_REACHED}
    known, new = [], []
    for place, mark in offered.present.items():
        if place in origins:
            continue
        if (standing := copy.decisions.get(place)) and own[standing.id].origin is None:
            own[standing.id] = own[standing.id]._replace(origin=place)
        elif standing:
            new.append(mark._replace(state=State.REMOVED))
        elif place in ids:
            known.append(mark._replace(span=mark.span._replace(id=ids[place])))
        else:
            new.append(mark)
    return replace(copy, marks=(*own.values(), *known, *new))


def laid_over(copy: Copy, offered: Copy) -> Copy:
    """A person's decisions, and whatever else is offered now, not reached."""
    return with_notes(_marks_over(copy, offered), [copy, offered])[0]


def differ(opinions: Sequence[Opinion]) -> bool:
    """Whether people differ in having a mention, in its type, or in its link."""
    if len(opinions) < 2:
        return False
    links = [opinion.link for opinion in opinions if opinion.link is not None]
    identities = Identities(links)
    answers = {(identities.of(link), link.section) for link in links}
    return len(answers) > 1 or len({opinion.type for opinion in opinions}) > 1


def _opinion(person: str, span: Span | None) -> Opinion:
    return Opinion(person, span.type, span.link) if span else Opinion(person)


def _opinions(copies: Mapping[str, Copy]) -> dict[Place, tuple[Opinion, ...]]:
    """The opinions on each place that somebody has reached.

    A person who has not reached it has none, unless they have finished the document, or have drawn other
    bounds around the same characters.
    """

    @cache
    def marked_only_by(person: str, other: str) -> set[int]:
        own = (place for place, span in copies[person].decisions.items() if span)
        return {at for p in own if p not in copies[other].present for at in range(p.start, p.end)}

    def opinion(person: str, place: Place) -> Opinion | None:
        copy = copies[person]
        if place in copy.decisions:
            return _opinion(person, copy.decisions[place])
        if copy.progress.finished:
            return _opinion(person, copy.present[place].span if place in copy.present else None)
        holders = (other for other in copies if copies[other].decisions.get(place))
        characters = range(place.start, place.end)
        has_other_bounds = any(not marked_only_by(person, other).isdisjoint(characters) for other in holders)
        return Opinion(person) if has_other_bounds else None

    places = dict.fromkeys(place for copy in copies.values() for place in copy.decisions)
    return {place: tuple(filter(None, (opinion(person, place) for person in copies))) for place in places}


def _agreed(span: Span, opinions: Sequence[Opinion]) -> Span | None:
    """A span with as much as nobody disputes, or None if all would have no mention there."""
    types = {opinion.type for opinion in opinions if opinion.type}
    if not types:
        return None
    links = [] if differ(opinions) else [opinion.link for opinion in opinions if opinion.link is not None]
    link = max(links, key=lambda link: (link.page_id is not None, link.qid is not None), default=None)
    span = span._replace(type=types.pop() if len(types) == 1 else UNTYPED)
    return span if link == span.link else span.linked(link)


def consensus(original: Copy, copies: Mapping[str, Copy]) -> Consensus:
    """Everybody's mentions, answered where nobody disagrees. What nobody has reached is as it came."""
    opinions = _opinions(copies)
    spans = {place: mark.span for place, mark in original.present.items()}
    for copy in copies.values():
        for place, mark in copy.present.items():
            if place in opinions:
                spans.setdefault(place, mark.span)
    marks = [
        Mark(agreed, State.NOT_REACHED, place)
        for place, span in spans.items()
        if (agreed := _agreed(span, opinions[place]) if place in opinions else span)
    ]
    return Consensus(Copy(original.text, tuple(marks)), opinions, [original, *copies.values()])


def places_by_id(copy: Copy) -> dict[str, list[Place]]:
    """The places that each mark speaks for: where it is, and where it was unless another is there now."""
    places = {mark.span.id: [place] for place, mark in copy.present.items()}
    for mark in copy.marks:
        if mark.origin and mark.origin not in copy.present:
            places.setdefault(mark.span.id, []).append(mark.origin)
    return places


def _is_among(opinion: Opinion, others: Iterable[Opinion]) -> bool:
    same_person = (other for other in others if other.person == opinion.person)
    return any(bool(o.link) == bool(opinion.link) and not differ([o, opinion]) for o in same_person)


def _contradicted_since(settled: Copy, place: Place, opinions: Sequence[Opinion]) -> bool:
    """Whether somebody has answered otherwise since a place was settled. Format 1 kept no `seen`."""
    ruling, seen = _opinion("", settled.decisions[place]), settled.seen.get(place, opinions)
    return any(differ([ruling, opinion]) and not _is_among(opinion, seen) for opinion in opinions)


def _lacks_link(mark: Mark) -> bool:
    return mark.state != State.REMOVED and not mark.span.references and not is_excluded(mark.span.type)


def _is_disputed(mark: Mark, answers: Copy, opinions: Opinions) -> bool:
    """`opinions` are those on the mark's own places. A new span or type alone settles nothing."""
    if (mark.state == State.NOT_REACHED or _lacks_link(mark)) and any(map(differ, opinions.values())):
        return True
    is_settled = mark.state != State.NOT_REACHED
    return is_settled and any(_contradicted_since(answers, *item) for item in opinions.items())


def settle(agreed: Consensus, settled: Copy) -> Settlement:
    """Lay what has been settled over the consensus, which goes on following people's answers."""
    answers, lost = with_notes(_marks_over(settled, agreed.offered), [settled, *agreed.sources])
    places, marks, disputed = places_by_id(answers), [], set()
    for mark in answers.marks:
        own_places = places.get(mark.span.id, [])
        if _is_disputed(mark, answers, {place: agreed.opinions.get(place, ()) for place in own_places}):
            disputed.add(mark.span.id)
        elif _lacks_link(mark):
            # Only the span or the type was settled, so a link that people have given since is taken up.
            here = own_places[0]
            theirs = agreed.offered.present.get(here)
            if theirs and answers.seen.get(here) != agreed.opinions.get(here, ()):
                mark = mark._replace(span=mark.span.linked(theirs.span.link))
        marks.append(mark)
    return Settlement(replace(answers, marks=tuple(marks)), frozenset(disputed), lost)
