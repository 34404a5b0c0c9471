"""What the page is told about a project, as JSON."""

import re
from collections.abc import Iterable
from typing import Any

from enelink.corpus import annotators
from enelink.corpus.annotated import check_span
from enelink.corpus.annotators import SETTLED
from enelink.corpus.answers import is_excluded
from enelink.corpus.colours import colour
from enelink.corpus.standoff import UNTYPED, Span, Standoff
from enelink.ene import hierarchy
from enelink.errors import EnelinkError
from enelink.kb.entities import Entity
from enelink.web.annotate import edits, links, proposals
from enelink.web.annotate.project import Project, version_of
from enelink.web.annotate.proposals import CANDIDATES, Suggestion

Json = dict[str, Any]


def _types(labels: Iterable[str]) -> Json:
    return {
        label: {
            "japanese": hierarchy.JAPANESE.get(label, ""),
            "colour": colour(label),
            "excluded": is_excluded(label),
        }
        for label in labels
    }


def _article(entity: Entity) -> Json:
    return {
        name: getattr(entity, name) for name in ("title", "type", "page_id", "lead", "url", "disambiguation")
    }


def _articles(project: Project, titles: Iterable[str | None]) -> list[Json]:
    return [_article(entity) for title in set(titles) if title and (entity := project.kb.entity(title))]


def overview(project: Project, annotator: str) -> Json:
    """The project's settings, people and types."""
    return {
        "folder": project.folder.resolve().name.encode(errors="replace").decode(),
        "annotator": annotator,
        "people": project.people(),
        "blind": project.blind,
        "skipped": [str(error).encode(errors="replace").decode() for error in project.skipped[:20]],
        "documents": list(project.sources),
        "types": _types(hierarchy.LEAVES),
    }


def _finds_mentions(project: Project, annotator: str, name: str) -> bool:
    """Mentions are proposed only where the document came with none: a corpus's own spans are its gold."""
    return not (project.blind or annotator == SETTLED or project.sources[name].document.mentions)


def progress(project: Project, annotator: str) -> list[Json]:
    """For each document, how many mentions are answered and open. `open` is null until it is proposed."""
    project.check_annotator(annotator)
    rows: list[Json] = []
    for name in project.sources:
        try:
            spans = [s for s in project.read(annotator, name).standoff.spans if not is_excluded(s.type)]
        except EnelinkError:
            rows.append({"name": name, "answered": 0, "open": None})
            continue
        answered = sum(bool(span.references) for span in spans)
        is_known = spans and not _finds_mentions(project, annotator, name)
        rows.append({"name": name, "answered": answered, "open": len(spans) - answered if is_known else None})
    return rows


def _suggestions(project: Project, standoff: Standoff, spans: Iterable[Span]) -> list[Suggestion]:
    return (proposals.by_name if project.blind else proposals.for_spans)(
        project.kb, standoff.text, list(spans)
    )


def _answer(span: Span) -> Json:
    link = span.link
    return {"type": span.type, "link": None if link is None else link._asdict()}


def _mention(span: Span, suggestion: Suggestion) -> Json:
    extent = {"id": span.id, "start": span.start, "end": span.end, "fragments": span.fragments}
    return extent | _answer(span) | {"suggestion": suggestion._asdict()}


def _add_opinions(mentions: list[Json], copies: dict[str, Standoff]) -> None:
    opinions = annotators.opinions(copies)
    for mention in mentions:
        spans = opinions.get((mention["start"], mention["end"]))
        if spans and annotators.disputed(spans, len(copies)):
            mention["opinions"] = [{"person": p} | (_answer(spans[p]) if p in spans else {}) for p in copies]


def document(project: Project, annotator: str, name: str) -> Json:
    """A document with a person's answers, the suggestions, and the articles that either names."""
    work = project.read(annotator, name)
    standoff, referred = work.standoff, edits.referred_to(work.standoff)
    mentions: list[Json] = [
        _mention(span, suggestion)
        | {"stored": True, "referred": span.id in referred, "problem": links.problem(project.kb, span.link)}
        for span, suggestion in zip(
            standoff.spans, _suggestions(project, standoff, standoff.spans), strict=True
        )
    ]
    number = 1 + max(map(int, re.findall(r"\bT([0-9]{1,12})", standoff.to_ann())), default=0)
    if _finds_mentions(project, annotator, name):
        for found, suggestion in proposals.new_mentions(project.kb, standoff.text, standoff.spans):
            if (found.start, found.end) not in work.dismissed and not is_excluded(found.type):
                span = Span(f"T{number}", found.type or UNTYPED, ((found.start, found.end),))
                mentions.append(_mention(span, suggestion) | {"stored": False})
                number += 1
    if annotator == SETTLED:
        _add_opinions(mentions, project.copies(name))
    answers = [*mentions, *(opinion for mention in mentions for opinion in mention.get("opinions", ()))]
    titles = [answer["link"]["title"] for answer in answers if answer.get("link")]
    titles += [title for mention in mentions for title, _ in mention["suggestion"]["candidates"]]
    return {
        "version": version_of(work),
        "text": standoff.text,
        "mentions": mentions,
        "next_number": number,
        "articles": _articles(project, titles),
        "types": _types({answer["type"] for answer in answers if "type" in answer}),
    }


def suggestion(project: Project, annotator: str, name: str, span: Span) -> Json:
    """The suggestion for a mention that is new, resized or retyped."""
    standoff = project.read(annotator, name).standoff
    check_span(span.start, span.end, standoff.text)
    context = (
        [] if project.blind else [s for s in standoff.spans if s.end <= span.start or s.start >= span.end]
    )
    found = _suggestions(project, standoff, [span, *context])[0]
    return {"suggestion": found._asdict(), "articles": _articles(project, (t for t, _ in found.candidates))}


def search(project: Project, query: str) -> list[Json]:
    """The articles that a search finds, disambiguation pages included."""
    return [_article(entity) for entity in project.kb.search(query, CANDIDATES)]
