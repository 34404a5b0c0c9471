"""What the page is told about a project, as JSON."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from contextlib import suppress
from typing import Any

from enelink.corpus.annotated import check_span
from enelink.corpus.answers import is_excluded
from enelink.corpus.colours import colour
from enelink.corpus.standoff import Link, Span
from enelink.corpus.team import merging, notes
from enelink.corpus.team.copies import Mark, Place, State
from enelink.ene import hierarchy
from enelink.errors import EnelinkError
from enelink.kb.entities import Entity
from enelink.web.annotate import links, proposals
from enelink.web.annotate.edits import Work
from enelink.web.annotate.project import Project, version_of
from enelink.web.annotate.proposals import CANDIDATES, Suggestion

Json = dict[str, Any]


def _types(labels: Iterable[str]) -> Json:
    return {label: {"colour": colour(label), "excluded": is_excluded(label)} for label in labels}


def _article(entity: Entity) -> Json:
    return {
        name: getattr(entity, name) for name in ("title", "type", "page_id", "lead", "url", "disambiguation")
    }


def _articles(project: Project, titles: Iterable[str | None]) -> list[Json]:
    return [_article(entity) for title in set(titles) if title and (entity := project.kb.entity(title))]


def overview(project: Project, annotator: str) -> Json:
    """The project's settings, people and types."""
    return {
        "folder": project.folder.path.resolve().name.encode(errors="replace").decode(),
        "annotator": annotator,
        "people": [annotator] if project.blind else project.people(),
        "blind": project.blind,
        "skipped": [str(error).encode(errors="replace").decode() for error in project.skipped[:20]],
        "documents": list(project.folder.originals),
        "types": _types(hierarchy.LEAVES),
    }


def _progress(work: Work) -> Json:
    counts = (
        work.copy.progress if work.opinions is None else merging.settling_progress(work.copy, work.disputed)
    )
    return counts._asdict() | {"disputes": len(work.disputed)}


def saved(work: Work) -> Json:
    """What the page needs to know of the document as it is on disk."""
    return {"version": version_of(work), "progress": _progress(work)}


def progress(project: Project, annotator: str) -> list[Json]:
    """A person's progress in each document. `open` is null if it is not known until that is opened."""
    rows: list[Json] = []
    for name in project.folder.originals:
        try:
            work = project.stored(annotator, name)
        except EnelinkError:
            rows.append({"name": name, "answered": 0, "open": None, "finished": False, "unreadable": True})
            continue
        row = {"name": name} | _progress(work)
        is_known = row["finished"] or (
            work.copy.marks and not project.lacks_proposals(annotator, name, work.copy)
        )
        rows.append(row if is_known else row | {"open": None})
    return rows


def team(project: Project) -> Json:
    """How far each person has come, and how many disputes are open."""
    folder, disputes = project.folder, 0
    people = {person: Counter(finished=0, answered=0) for person in project.people()}
    for name, original in folder.originals.items():
        # A document that cannot be read is listed among those that are left out.
        with suppress(EnelinkError):
            copies = folder.copies(name)
            for person in people.keys() & copies.keys():
                answered, _, finished = copies[person].progress
                people[person].update(finished=finished, answered=answered)
            disputes += len(folder.settlement(name, merging.consensus(original.offered, copies)).disputed)
    return {
        "people": [{"person": person, **counts} for person, counts in people.items()],
        "disputes": disputes,
    }


def _suggest(project: Project, text: str, spans: list[Span]) -> list[Suggestion]:
    return (proposals.by_name if project.blind else proposals.for_spans)(project.kb, text, spans)


def _suggestions(project: Project, work: Work, marks: list[Mark]) -> list[Suggestion]:
    """A span that the linker found keeps that suggestion, unless it waits for a link under another type."""
    text, spans = work.copy.text, [mark.span for mark in marks]
    found = project.found_in(text) if work.copy.proposals else {}
    known = [
        old if (old := found.get(Place(s.start, s.end))) and (s.references or s.type == old.type) else None
        for s in spans
    ]
    if all(known):
        return list(filter(None, known))
    return [old or new for old, new in zip(known, _suggest(project, text, spans), strict=True)]


def _link(link: Link | None) -> Json | None:
    return link and link._asdict()


def _mention(project: Project, work: Work, mark: Mark, original: Container[Place]) -> Json:
    span, offered = mark.span, work.offered.present.get(mark.origin) if mark.origin else None
    # A link that came with the document is somebody else's answer.
    link = None if project.blind and mark.state == State.NOT_REACHED else span.link
    problem = links.problem(project.kb, link)
    return {
        "id": span.id,
        "start": span.start,
        "end": span.end,
        "fragments": span.fragments,
        "type": span.type,
        "link": _link(link),
        "state": mark.state,
        "given": mark.origin in original,
        "offered_type": offered and offered.span.type,
        "disputed": span.id in work.disputed,
        "problem": problem and problem._asdict(),
    }


def _add_opinions(mentions: list[Json], work: Work) -> None:
    places = merging.places_by_id(work.copy)
    for mention in mentions:
        found = [(work.opinions or {}).get(place, ()) for place in places[mention["id"]]]
        shown = next(filter(merging.differ, found), None) or (mention["disputed"] and max(found, key=len))
        if shown:
            mention["opinions"] = [opinion._asdict() | {"link": _link(opinion.link)} for opinion in shown]
            mention["people_differ"] = merging.differ(shown)


def document(project: Project, annotator: str, name: str) -> Json:
    """A document with a person's answers, the suggestions, and the articles that either names."""
    work = project.read(annotator, name)
    copy, original = work.copy, project.folder.originals[name].offered.present
    # A mention that was settled as deleted is shown again if somebody has since answered it.
    marks = [*copy.present.values()]
    marks += [mark for mark in copy.marks if mark.state == State.REMOVED and mark.span.id in work.disputed]
    referred = notes.referred_to(copy) if work.opinions is None else set()
    mentions: list[Json] = [
        _mention(project, work, mark, original)
        | {"suggestion": suggestion._asdict(), "referred": mark.span.id in referred}
        for mark, suggestion in zip(marks, _suggestions(project, work, marks), strict=True)
    ]
    _add_opinions(mentions, work)
    answers = [*mentions, *(opinion for mention in mentions for opinion in mention.get("opinions", ()))]
    titles = [answer["link"]["title"] for answer in answers if answer["link"]]
    titles += [title for mention in mentions for title, _ in mention["suggestion"]["candidates"]]
    written = " ".join([*(mark.span.id for mark in copy.marks), *copy.notes])
    return saved(work) | {
        "text": copy.text,
        "mentions": mentions,
        "plain": not original,
        "rejected": [place[:2] for place, span in copy.decisions.items() if span is None],
        "next_number": 1 + max(map(int, re.findall(r"\bT([0-9]{1,12})", written)), default=0),
        "articles": _articles(project, titles),
        "types": _types({answer["type"] for answer in answers if answer["type"]}),
    }


def suggestion(project: Project, annotator: str, name: str, span: Span) -> Json:
    """The suggestion for a mention that is new, resized or retyped."""
    standoff = project.read(annotator, name).copy.to_standoff()
    check_span(span.start, span.end, standoff.text)
    context = (
        [] if project.blind else [s for s in standoff.spans if s.end <= span.start or s.start >= span.end]
    )
    found = _suggest(project, standoff.text, [span, *context])[0]
    return {"suggestion": found._asdict(), "articles": _articles(project, (t for t, _ in found.candidates))}


def search(project: Project, query: str) -> list[Json]:
    """The articles that a search finds, disambiguation pages included."""
    return [_article(entity) for entity in project.kb.search(query, CANDIDATES)]
