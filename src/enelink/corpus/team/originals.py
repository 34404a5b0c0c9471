"""A folder's own documents: what they offer to annotators, and what they are with the answers put in."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from enelink.corpus.annotated import Annotated, from_standoff, is_linked, to_standoff
from enelink.corpus.documents import Mention
from enelink.corpus.names import FileNames, name_of
from enelink.corpus.standoff import NIL
from enelink.corpus.team.copies import Copy, offer

# Converting spans to JSON lines also writes `"title": null`. So many in a file with no link are not NILs.
_MOST_NILS_WITHOUT_A_LINK = 20


class Original(NamedTuple):
    """A document as read, and as `offered`: a mark for each of its mentions, in their order."""

    annotated: Annotated
    offered: Copy


def _has_a_persons_link(annotated: Annotated) -> bool:
    return any(is_linked(m) and m.confidence is None for m in annotated.document.mentions)


def _offered(source: Annotated, trusts_nulls: bool) -> Copy:
    """A link with a confidence is a program's, not an answer. Bare spans are not NILs."""
    has_nils = _has_a_persons_link(source) or (source.writes_nil and trusts_nulls)
    unanswered = source.unanswered | {
        index
        for index, mention in enumerate(source.document.mentions)
        if mention.confidence is not None or not (has_nils or source.standoff)
    }
    standoff = to_standoff(source._replace(unanswered=unanswered))
    spans = (
        span if span.references else span.linked(NIL if has_nils and index not in unanswered else None)
        for index, span in enumerate(standoff.spans)
    )
    return offer(replace(standoff, spans=tuple(spans)))


def originals(folder: Path, documents: Iterable[Annotated]) -> Iterator[tuple[str, Original]]:
    """Each of a folder's documents with its name: FILE, or FILE/ID where a file has many."""
    names = FileNames()
    for path, group in groupby(documents, lambda annotated: annotated.path):
        file, in_file = name_of(path.relative_to(folder)), list(group)
        mentions = sum(len(annotated.document.mentions) for annotated in in_file)
        trusts_nulls = mentions <= _MOST_NILS_WITHOUT_A_LINK or any(
            annotated.unanswered or _has_a_persons_link(annotated) for annotated in in_file
        )
        for annotated in in_file:
            id_ = annotated.document.id
            if id_ == file:
                name = names.take(file, is_path=True)
            else:
                name = names.take(f"{file}/{annotated.line if id_ is None else id_}")
            yield name, Original(annotated, _offered(annotated, trusts_nulls))


def _with_other_fields(new: Mention, old: Mention) -> Mention:
    """An answered mention with what else the original said about it, but without a program's guess."""
    if old.end <= new.start or new.end <= old.start:
        return new
    if old.confidence is not None:
        return new._replace(extra=old.extra)
    answer = {name: getattr(new, name) for name in ("start", "end", "text", "title", "page_id", "qid")}
    return old._replace(**answer, type=new.type, url=old.url if old.title == new.title else None)


def answered(original: Original, answers: Copy) -> Annotated:
    """The document with the mentions of `answers`, and with its own other fields."""
    source = original.annotated
    result = from_standoff(answers.to_standoff(), source.path, source.document.id)
    pairs = list(zip(original.offered.marks, source.document.mentions, strict=True))
    by_place, by_id = {mark.origin: m for mark, m in pairs}, {mark.span.id: m for mark, m in pairs}
    mentions = [
        _with_other_fields(new, by_place.get(mark.origin) or by_id.get(mark.span.id) or new)
        for new, mark in zip(result.document.mentions, answers.present.values(), strict=True)
    ]
    return source._replace(
        document=replace(source.document, mentions=mentions),
        unanswered=result.unanswered,
        sections=result.sections,
        standoff=result.standoff,
    )
