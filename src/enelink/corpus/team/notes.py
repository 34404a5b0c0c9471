"""Keeping notes, attributes and relations on their mentions when copies, which share ids, are combined."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from enelink.corpus.team.copies import Copy, Mark, Place

# An id, the part that may refer to other ids, and free text.
_LINE = re.compile(r"(\s*\S+)([^\t]?\t?[^\t]*)(.*)", re.DOTALL)
_WORD = re.compile(r"(?<=[ :])[^\s:]+(?!\S)")
# brat's equivalence lines all have this in place of an id.
_NO_ID = "*"


class _Line(NamedTuple):
    id: str
    body: str
    text: str


class _Target(NamedTuple):
    """What an id becomes. A link's `meaning` is its mention, since the link may come and go."""

    id: str
    meaning: str


def _parsed(lines: Iterable[str]) -> list[_Line]:
    return [_Line(*match.groups()) for line in lines if (match := _LINE.fullmatch(line))]


def referred_to(copy: Copy) -> set[str]:
    """The ids of the mentions that notes, relations and other lines would lose if they were deleted."""
    words = {word for line in _parsed(copy.notes) for word in _WORD.findall(line.body)}
    spans = (mark.span for mark in copy.present.values())
    return {span.id for span in spans if span.id in words or any(r.id in words for r in span.references)}


class _Ids:
    """Gives each id to the first that asks for it, and the others one that nobody has written."""

    def __init__(self, written: set[str]) -> None:
        self._written = written
        self._given: set[str] = set()
        self._unused: dict[str, Iterator[str]] = {}

    def take(self, wanted: str, letter: str) -> str:
        if not wanted or wanted in self._given:
            new = (id_ for number in count(1) if (id_ := f"{letter}{number}") not in self._written)
            wanted = next(self._unused.setdefault(letter, new))
        self._given.add(wanted)
        return wanted

    def for_mark(self, mark: Mark) -> Mark:
        references = tuple(r._replace(id=self.take(r.id, "N")) for r in mark.span.references)
        id_ = self.take(mark.span.id, "T")
        if (id_, references) == (mark.span.id, mark.span.references):
            return mark
        return mark._replace(span=mark.span._replace(id=id_, references=references))


def _successor(place: Place, mark: Mark, source: Copy, target: Copy) -> Mark | None:
    """The mark of `target` that stands for one of `source`: in its place, moved, or in its stead."""
    if place in target.present:
        return target.present[place]
    overlaps = {}
    for there, other in target.present.items():
        if (other.span.id, other.origin) == (mark.span.id, mark.origin):
            return other
        if there not in source.present:
            overlaps[there] = min(place.end, there.end) - max(place.start, there.start)
    best = max(overlaps, key=overlaps.__getitem__, default=None)
    return target.present[best] if best and overlaps[best] > 0 else None


def _targets(source: Copy, target: Copy) -> dict[str, _Target | None]:
    """What becomes of the ids that the notes of `source` refer to. None is for a mention that is gone."""
    found: dict[str, _Target | None] = {}
    needed = referred_to(source)
    for place, mark in source.present.items():
        if mark.span.id in needed:
            heir = _successor(place, mark, source, target)
            found[mark.span.id] = heir and _Target(heir.span.id, heir.span.id)
            for index, reference in enumerate(mark.span.references):
                links = heir.span.references[index:] if heir else ()
                found[reference.id] = heir and _Target(links[0].id if links else heir.span.id, heir.span.id)
    return found


def _in_order_of_need(lines: list[_Line]) -> Iterator[_Line]:
    """Each line after those that it refers to, as a note on a relation must come after the relation."""
    waiting = {line.id: line for line in lines}
    for first in lines:
        if waiting.get(first.id) is first:
            del waiting[first.id]
        elif first.id not in waiting and first.id != _NO_ID:
            continue
        path = [first]
        while path:
            needed = next((word for word in _WORD.findall(path[-1].body) if word in waiting), None)
            if needed:
                path.append(waiting.pop(needed))
            else:
                yield path.pop()


def _rewritten(body: str, names: dict[str, str]) -> str:
    return _WORD.sub(lambda word: names.get(word[0], word[0]), body)


def with_notes(target: Copy, sources: Sequence[Copy]) -> tuple[Copy, int]:
    """`target` with ids that are unique, and with each note of `sources` once.

    Earlier marks and sources keep their ids. Also returns how many lines had no mention left to refer to.
    """
    lines = [_parsed(source.notes) for source in sources]
    written = {word for some in lines for line in some for word in (line.id, *_WORD.findall(line.body))}
    written |= {mark.span.id for mark in target.marks}
    written |= {reference.id for mark in target.marks for reference in mark.span.references}
    ids = _Ids(written)
    target = replace(target, marks=tuple(map(ids.for_mark, target.marks)))
    kept: dict[tuple[str, str, int], _Line] = {}
    lost = set()
    for source, some in zip(sources, lines, strict=True):
        targets = _targets(source, target) if some else {}
        repeats: Counter[tuple[str, str]] = Counter()
        for id_, body, text in _in_order_of_need(some):
            referred = {word: targets[word] for word in _WORD.findall(body) if word in targets}
            found = {word: new for word, new in referred.items() if new}
            if len(found) < len(referred):
                lost.add((_rewritten(body, dict.fromkeys(referred, "")), text))
                targets[id_] = None
                continue
            repeats[body, text] += 1
            key = _rewritten(body, {w: new.meaning for w, new in found.items()}), text, repeats[body, text]
            new_body = _rewritten(body, {word: new.id for word, new in found.items()})
            if key not in kept:
                new_id = id_ if id_ == _NO_ID else ids.take(id_, id_.rstrip("0123456789"))
                kept[key] = _Line(new_id, new_body, text)
            elif new_body != key[0]:
                # A note that had to wait on its mention goes back to its link.
                kept[key] = kept[key]._replace(body=new_body)
            targets[id_] = _Target(kept[key].id, kept[key].id)
    return replace(target, notes=tuple("".join(line) for line in kept.values())), len(lost)
