"""A folder that people annotate: its documents stay as they are, and each person has a copy in brat's files.

DIR/annotators/NAME/ holds the documents that NAME has changed. DIR/annotators/settled/ holds those whose
disagreements somebody has settled.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from enelink.corpus import brat
from enelink.corpus.annotated import Annotated, from_standoff, to_standoff
from enelink.corpus.answers import Identities
from enelink.corpus.files import OnError, report
from enelink.corpus.names import ANNOTATORS, FileNames, name_of
from enelink.corpus.standoff import Span, Standoff
from enelink.errors import EnelinkError

SETTLED = "settled"

Extent = tuple[int, int]


def annotators(folder: Path) -> list[str]:
    """The people who have a copy in a folder."""
    found = (folder / ANNOTATORS).glob("[!.]*")
    return sorted(path.name for path in found if path.is_dir() and path.name != SETTLED)


def inside(folder: Path, path: Path) -> Path:
    """`path`, unless a symbolic link leads it out of `folder`."""
    if not path.resolve().is_relative_to(folder.resolve()):
        raise EnelinkError(f"{path} leads out of {folder}")
    return path


def copy_paths(folder: Path, annotator: str, name: str) -> tuple[Path, Path]:
    """The `.txt` and `.ann` files of one person's copy of a document."""
    stem = folder / ANNOTATORS / annotator / name
    return inside(folder, Path(f"{stem}.txt")), inside(folder, Path(f"{stem}.ann"))


def read_copy(folder: Path, annotator: str, name: str, text: str) -> Standoff | None:
    """One person's copy of the document with this text, if they have one."""
    _, ann = copy_paths(folder, annotator, name)
    if not ann.exists():
        return None
    copy = brat.read_standoff(ann).with_unanswered_marked()
    if copy.text != text:
        raise EnelinkError(f"{ann} is about another text than {name} now has; restore one, or move the copy")
    return copy


def named(folder: Path, documents: Iterable[Annotated]) -> Iterator[tuple[str, Annotated]]:
    """Each of a folder's documents with the name of its copies: FILE, or FILE/ID where a file has many."""
    names = FileNames()
    for annotated in documents:
        file, id_ = name_of(annotated.path.relative_to(folder)), annotated.document.id
        if id_ == file:
            yield names.take(file, is_path=True), annotated
        else:
            yield names.take(f"{file}/{annotated.line if id_ is None else id_}"), annotated


def unstarted(source: Annotated) -> Standoff:
    """A document as a person first meets it. A link with a confidence is a program's, not an answer."""
    guessed = {index for index, m in enumerate(source.document.mentions) if m.confidence is not None}
    answered = source._replace(unanswered=source.unanswered | guessed).answered()
    if source.standoff is None and not any(m.title or m.page_id or m.qid for m in answered.mentions):
        guessed = set(range(len(source.document.mentions)))
    return to_standoff(source._replace(unanswered=source.unanswered | guessed)).with_unanswered_marked()


def opinions(copies: Mapping[str, Standoff]) -> dict[Extent, dict[str, Span]]:
    """For each extent that anybody marked, each person's span there."""
    found: dict[Extent, dict[str, Span]] = {}
    for annotator, copy in copies.items():
        for span in copy.spans:
            found.setdefault((span.start, span.end), {}).setdefault(annotator, span)
    return found


def disputed(spans: Mapping[str, Span], people: int) -> bool:
    """Whether people differ on an extent: in having a mention there, in its type, or in its link."""
    links = [link for span in spans.values() if (link := span.link) is not None]
    identities = Identities(links)
    answers = {(identities.of(link), link.section) for link in links}
    return len(spans) < people or len(answers) > 1 or len({span.type for span in spans.values()}) > 1


def consensus(copies: Mapping[str, Standoff]) -> Standoff:
    """Everybody's mentions in one document, answered where nobody disagrees.

    Notes and relations come from the first copy, since they refer to its ids.
    """
    first = next(iter(copies.values()))
    by_extent, new_ids = opinions(copies), first.unused_ids("T")
    own = {(span.start, span.end) for span in first.spans}
    added = [next(iter(spans.values())) for extent, spans in by_extent.items() if extent not in own]
    merged = []
    for span in (*first.spans, *(span._replace(id=next(new_ids)) for span in added)):
        spans = by_extent[span.start, span.end]
        if disputed(spans, len(copies)):
            span = span.linked(None)
        elif span.link is None:
            span = span.linked(next((other.link for other in spans.values() if other.link is not None), None))
        merged.append(span)
    return replace(first, spans=tuple(merged))


def read_copies(folder: Path, people: Iterable[str], name: str, text: str) -> dict[str, Standoff]:
    """The copies of a document that some of these people have."""
    return {person: copy for person in people if (copy := read_copy(folder, person, name, text))}


def settlement(copies: Mapping[str, Standoff], settled: Standoff | None) -> Standoff | None:
    """The settled copy, with what people have since agreed on for its open mentions; else their consensus."""
    if not copies or settled is None:
        return consensus(copies) if copies else settled
    agreed = {(span.start, span.end): span.link for span in consensus(copies).spans}
    spans = (s if s.references else s.linked(agreed.get((s.start, s.end))) for s in settled.spans)
    return replace(settled, spans=tuple(spans))


def with_answers(folder: Path, documents: Iterable[Annotated], on_error: OnError) -> Iterator[Annotated]:
    """A folder's documents as its annotators left them: the settled copy, else their consensus."""
    people = annotators(folder)
    for name, source in named(folder, documents):
        text = source.document.text
        try:
            answers = settlement(
                read_copies(folder, people, name, text), read_copy(folder, SETTLED, name, text)
            )
        except EnelinkError as error:
            report(error, on_error)
            continue
        answers = answers or unstarted(source)
        yield from_standoff(answers, source.path, source.document.id)._replace(line=source.line)
