"""Holding a whole folder's links against the knowledge base: the report at start-up, and `--resolve`."""

import shutil
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from enelink.corpus.annotators import SETTLED
from enelink.corpus.names import ANNOTATORS
from enelink.corpus.standoff import Link
from enelink.corpus.team import storage
from enelink.corpus.team.copies import Copy, State
from enelink.errors import EnelinkError
from enelink.web.annotate import links
from enelink.web.annotate.links import Problem
from enelink.web.annotate.project import Project


class Resolution(NamedTuple):
    """Each change from one link to another, with its count, and where the files from before are."""

    changes: Counter[tuple[Link, Link]]
    backup: Path


def _saved(project: Project) -> Iterator[tuple[str, str]]:
    """The person and the document of each copy."""
    for person in (*project.people(), SETTLED):
        for name in project.folder.originals:
            if project.folder.files(person, name).ann.exists():
                yield person, name


def link_problems(project: Project) -> Counter[Problem]:
    """What is wrong with the pages that the folder links to, with the number of links to each."""
    found: Counter[Link | None] = Counter()
    for name, original in project.folder.originals.items():
        try:
            copies = project.folder.copies(name).values() or [original.offered]
            found.update(mark.span.link for copy in copies for mark in copy.present.values())
            if project.folder.files(SETTLED, name).ann.exists():
                settled = project.stored(SETTLED, name).copy.decisions.values()
                found.update(span.link for span in settled if span)
        except EnelinkError as error:
            project.skipped.append(error)
    problems: Counter[Problem] = Counter()
    for link, count in found.items():
        if problem := links.problem(project.kb, link):
            problems[problem] += count
    return problems


def _changes(old: Copy, new: Copy) -> list[tuple[Link, Link]]:
    pairs = (
        (a.span.link, b.span.link)
        for a, b in zip(old.marks, new.marks, strict=True)
        if a.state != State.REMOVED
    )
    return [(before, after) for before, after in pairs if before and after and before != after]


def resolve(project: Project) -> Resolution:
    """Write page ids and today's titles into every copy that can be read, after backing it up."""
    if not project.kb.info["has_page_ids"]:
        raise EnelinkError("this knowledge base has no page ids; make one with `enelink build`")
    copies = project.folder.path / ANNOTATORS
    result = Resolution(Counter(), copies / f".before-resolve-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}")
    for person, name in _saved(project):
        with project.lock(person):
            try:
                old = project.stored(person, name).copy
            except EnelinkError:
                continue  # `link_problems` reports it.
            new = links.resolve(project.kb, old, renames=True)
            if changes := _changes(old, new):
                paths = project.folder.files(person, name)
                backup = result.backup / paths.ann.parent.relative_to(copies)
                backup.mkdir(parents=True, exist_ok=True)
                for path in filter(Path.exists, paths):
                    shutil.copy2(path, backup)
                storage.write(paths, new)
                result.changes.update(changes)
    return result
