"""A copy on disk: brat's `NAME.txt` and `NAME.ann`, and `NAME.states` for what brat's files cannot say.

The `.ann` file has the last word on the mentions, so other programs may edit it. Format 1 had no
`.states`, and listed deleted proposals in `NAME.dismissed`. docs/storage.md describes both.
"""

import hashlib
import re
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from enelink.corpus import brat, files
from enelink.corpus.standoff import UNTYPED, Link, Span, Standoff, token
from enelink.corpus.team.copies import Copy, Mark, Opinion, Place, State, decided
from enelink.corpus.team.notes import with_notes
from enelink.errors import EnelinkError

FORMAT_VERSION = 2


class CopyFiles(NamedTuple):
    """The paths of one copy, by their suffixes."""

    txt: Path
    ann: Path
    states: Path
    dismissed: Path

    @classmethod
    def at(cls, stem: Path) -> "CopyFiles":
        return cls(*(Path(f"{stem}.{suffix}") for suffix in cls._fields))


def _span_record(span: Span) -> dict[str, Any]:
    link = span.link
    return {"id": span.id, "type": span.type, "fragments": span.fragments, "link": link and link._asdict()}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _states(copy: Copy) -> str:
    record = {
        "format": FORMAT_VERSION,
        "text_sha256": _digest(copy.text),
        "marks": [
            _span_record(span) | {"state": state, "origin": origin and list(origin)}
            for span, state, origin in copy.marks
        ],
        "proposals": copy.proposals and [_span_record(span) for span in copy.proposals],
        "read_to_end": copy.read_to_end,
        "seen": [
            {
                "place": list(place),
                "opinions": [o._asdict() | {"link": o.link and o.link._asdict()} for o in opinions],
            }
            for place, opinions in copy.seen.items()
        ],
        "receipt": copy.receipt,
    }
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE).decode()


def write(paths: CopyFiles, copy: Copy) -> None:
    """Store a copy. If the disk is full, all its files stay as they were."""
    content = copy.to_standoff().to_ann()
    # Nothing is written that could not be read again.
    brat.parse_ann(paths.ann, enumerate(content.split("\n"), 1), copy.text)
    # The drafts take their places from last to first. A copy exists once its `.ann` does, so the other
    # files go first. Later, a crash between the two leaves what looks like another program's edit.
    drafts = {paths.states: _states(copy), paths.ann: content}
    if not paths.ann.exists():
        drafts = {paths.ann: content} | drafts | {paths.txt: files.text_file(copy.text)}
    with ExitStack() as stack:
        for path, draft in drafts.items():
            stream = stack.enter_context(files.replacing(path))
            stream.write(draft)
            stream.flush()
    paths.dismissed.unlink(missing_ok=True)


def _link(record: dict[str, Any] | None) -> Link | None:
    return None if record is None else Link(**record)


def _span(record: dict[str, Any]) -> Span:
    fragments = tuple((int(start), int(end)) for start, end in record["fragments"])
    return Span(record["id"], record["type"], fragments).linked(_link(record["link"]))


def _read_states(path: Path, text: str) -> tuple[Copy, bool]:
    """What was recorded, and whether its offsets are about this text."""
    try:
        record = orjson.loads(files.read_text(path))
        if record["format"] != FORMAT_VERSION:
            raise EnelinkError(f"it has format {record['format']}, which needs a newer enelink")
        marks = tuple(
            Mark(_span(mark), State(mark["state"]), mark["origin"] and Place(*mark["origin"]))
            for mark in record["marks"]
        )
        seen = {
            Place(*entry["place"]): tuple(
                Opinion(o["person"], o["type"], _link(o["link"])) for o in entry["opinions"]
            )
            for entry in record["seen"]
        }
        proposals = None if record["proposals"] is None else tuple(_span(p) for p in record["proposals"])
        copy = Copy(text, marks, (), proposals, record["read_to_end"], seen, record["receipt"])
        return copy, record["text_sha256"] == _digest(text)
    except EnelinkError as error:
        raise EnelinkError(f"{path}: {error}") from None
    except (LookupError, TypeError, ValueError, AttributeError):
        raise EnelinkError(f"{path} is damaged; restore it, or delete it to go by the .ann file") from None


def _inferred(spans: Iterable[Span], offered: Copy, taken: set[Place | None]) -> list[Mark]:
    """Marks for spans with no recorded state. One with no link and its first type is not reached."""
    marks = []
    own_place = {(mark.span.id, place[:2]): place for place, mark in offered.present.items()}
    # Where mentions share a span, those that kept their ids choose first.
    for span in sorted(spans, key=lambda span: (span.id, (span.start, span.end)) not in own_place):
        place = own_place.get((span.id, (span.start, span.end)), Place(span.start, span.end))
        while place in taken:
            place = place._replace(layer=place.layer + 1)
        taken.add(place)
        before = offered.present.get(place)
        if before and span.type == token(before.span.type):
            span = span._replace(type=before.span.type)  # Format 1 wrote a space in a type as an underscore.
        if before and not span.references and span.type == before.span.type:
            marks.append(Mark(span, State.NOT_REACHED, place))
        else:
            marks.append(decided(span, place if before else None, offered))
    return marks


def _reconciled(recorded: Copy, standoff: Standoff, offered: Copy) -> Copy:
    """The recorded states, corrected where another program has changed the `.ann` file."""
    spans, marks = {span.id: span for span in standoff.spans}, []
    for mark in recorded.marks:
        if mark.state == State.REMOVED or (recorded.proposals and mark.state == State.NOT_REACHED):
            marks.append(mark)
        elif span := spans.pop(mark.span.id, None):
            is_same = _span_record(span) == _span_record(mark.span)
            marks.append(mark._replace(span=span) if is_same else decided(span, mark.origin, offered))
        elif mark.origin:
            marks.append(mark._replace(state=State.REMOVED))
    written = [mark for mark in marks if mark.span.id not in spans or mark.state == State.REMOVED]
    added = _inferred(spans.values(), offered, {m.origin for m in written if m.state != State.REMOVED})
    back = {mark.origin for mark in added} - {None}
    kept = (mark for mark in written if mark.origin not in back)
    return replace(recorded, marks=(*added, *kept), notes=standoff.others)


def _without_states(paths: CopyFiles, standoff: Standoff, offered: Copy, original: Copy) -> Copy:
    """A copy from brat's files alone, as in format 1. Every link in them counts as decided."""
    marks = _inferred(standoff.spans, offered, set())
    dismissed = files.read_text(paths.dismissed) if paths.dismissed.exists() else ""
    gone = {Place(int(a), int(b)) for a, b in re.findall(r"([0-9]{1,12}) ([0-9]{1,12})", dismissed)}
    # What else is offered may have come later, unless the copy has other bounds for it.
    added = {at for mark in marks if not mark.origin for at in range(mark.span.start, mark.span.end)}
    gone |= {p for p in offered.present if p in original.present or not added.isdisjoint(range(*p[:2]))}
    gone -= {mark.origin or Place(mark.span.start, mark.span.end) for mark in marks}
    removed = (
        Mark(Span("", UNTYPED, ((place.start, place.end),)).linked(None), State.REMOVED, place)
        for place in sorted(gone)
        if place.start < place.end <= len(standoff.text)
    )
    return Copy(standoff.text, (*marks, *removed), standoff.others)


def _with_states_by_id(copy: Copy, recorded: Copy) -> Copy:
    """What still holds once the text has changed with the copy, as when git converts its line ends."""
    waiting = {
        (m.span.id, m.span.link) for m in recorded.marks if m.state == State.NOT_REACHED and m.span.link
    }
    marks = (
        mark._replace(state=State.NOT_REACHED) if (mark.span.id, mark.span.link) in waiting else mark
        for mark in copy.marks
    )
    return replace(copy, marks=tuple(marks), read_to_end=recorded.read_to_end or recorded.progress.finished)


def read(paths: CopyFiles, offered: Copy | None = None, original: Copy | None = None) -> Copy:
    """A copy of either format. It must be about the text of `offered`, if that is given.

    `original` is the document itself, where `offered` is a consensus.
    """
    standoff = brat.read_standoff(paths.ann).with_unanswered_marked()
    offered = offered or Copy(standoff.text)
    if standoff.text != offered.text:
        raise EnelinkError(
            f"{paths.ann} is about another text than its document now has; "
            f"restore the text from {paths.txt.name} beside it, or move the copy away"
        )
    recorded, fits = _read_states(paths.states, standoff.text) if paths.states.exists() else (None, False)
    if recorded and fits:
        copy = _reconciled(recorded, standoff, offered)
    else:
        copy = _without_states(paths, standoff, offered, original or offered)
        copy = _with_states_by_id(copy, recorded) if recorded else copy
    return with_notes(copy, [copy])[0]
