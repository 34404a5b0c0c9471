"""A folder under annotation: reading each person's work, and saving it without losing any."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from enelink.corpus import annotators, brat, files
from enelink.corpus.annotators import SETTLED, Extent
from enelink.corpus.names import ANNOTATORS
from enelink.corpus.reading import read_originals
from enelink.corpus.standoff import Link, Standoff
from enelink.errors import EnelinkError
from enelink.web.annotate import edits, links
from enelink.web.annotate.edits import Edit, Work

if TYPE_CHECKING:
    from enelink.api import KnowledgeBase


class StaleError(EnelinkError):
    """An edit was made to another version of the document than the one on disk."""


def version_of(work: Work) -> str:
    """A digest of the content, so that a change by another tab, server or editor shows."""
    return hashlib.sha256(f"{work.standoff.to_ann()}{sorted(work.dismissed)}".encode()).hexdigest()[:20]


def _write(path: Path, content: str) -> None:
    with files.replacing(path) as stream:
        stream.write(content)


class Project:
    """The documents of a folder. `skipped` says which files or records could not be read."""

    def __init__(
        self, folder: Path, kb: "KnowledgeBase", *, blind: bool = False, encoding: str = "utf-8"
    ) -> None:
        if not folder.is_dir():
            raise EnelinkError(f"{folder} is not a folder; put the files to annotate in one")
        self.folder, self.kb, self.blind = folder, kb, blind
        self.skipped: list[EnelinkError] = []
        self.sources = dict(annotators.named(folder, read_originals(folder, encoding, self.skipped.append)))
        if not self.sources:
            raise self.skipped[0] if self.skipped else EnelinkError(f"{folder} holds no documents")
        # Undoing may bring back a link that would be refused as a new one, such as to a deleted page.
        self._links_met: set[Link | None] = set()

    def people(self) -> list[str]:
        """Those who have saved something."""
        return annotators.annotators(self.folder)

    def check_annotator(self, annotator: str) -> None:
        """Refuse a name that cannot be a folder's, and the settling view in blind mode."""
        if not re.fullmatch(r"\w(?:[\w .-]{0,38}\w)?", annotator):
            raise EnelinkError("an annotator's name has up to 40 letters, digits, spaces, dots and hyphens")
        if annotator == SETTLED and self.blind:
            raise EnelinkError(
                "blind mode hides other people's answers; start without --blind to settle them"
            )

    def copies(self, name: str) -> dict[str, Standoff]:
        """Each person's copy of a document."""
        return annotators.read_copies(self.folder, self.people(), name, self.sources[name].document.text)

    def _dismissed_path(self, annotator: str, name: str) -> Path:
        return annotators.inside(self.folder, self.folder / ANNOTATORS / annotator / f"{name}.dismissed")

    def _dismissed(self, annotator: str, name: str) -> frozenset[Extent]:
        path = self._dismissed_path(annotator, name)
        written = files.read_text(path) if path.exists() else ""
        return frozenset((int(a), int(b)) for a, b in re.findall(r"([0-9]{1,12}) ([0-9]{1,12})", written))

    def read(self, annotator: str, name: str) -> Work:
        """A person's work on a document, as it is on disk now."""
        self.check_annotator(annotator)
        if name not in self.sources:
            raise EnelinkError(f"{self.folder} has no document {name!r}")
        source = self.sources[name]
        copy = annotators.read_copy(self.folder, annotator, name, source.document.text)
        if annotator == SETTLED:
            copy = annotators.settlement(self.copies(name), copy)
        standoff = copy or annotators.unstarted(source)
        self._links_met.update([span.link for span in standoff.spans])
        return Work(standoff, self._dismissed(annotator, name))

    def _lock(self, annotator: str) -> FileLock:
        path = annotators.inside(self.folder, self.folder / ANNOTATORS / annotator / ".lock")
        path.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(path)

    def _checked(self, link: Link) -> Link:
        return link if link in self._links_met else links.chosen(self.kb, link)

    def save(self, annotator: str, name: str, version: str, steps: Sequence[Edit]) -> str:
        """Apply edits to the given version of a document, all or none. Returns the version now on disk."""
        self.check_annotator(annotator)
        with self._lock(annotator):
            work = before = self.read(annotator, name)
            if version_of(work) != version:
                raise StaleError("this document was changed elsewhere after this tab opened it")
            for edit in steps:
                work = edits.apply(work, edit, self._checked)
            text, ann = annotators.copy_paths(self.folder, annotator, name)
            content = links.resolve(self.kb, work.standoff).to_ann()
            # Nothing is written that could not be read again.
            brat.parse_ann(ann, enumerate(content.split("\n"), 1), work.standoff.text)
            if not ann.exists():
                _write(text, files.text_file(work.standoff.text))
            _write(ann, content)
            if work.dismissed != before.dismissed:
                extents = "".join(f"{start} {end}\n" for start, end in sorted(work.dismissed))
                _write(self._dismissed_path(annotator, name), extents)
            return version_of(self.read(annotator, name))

    def _saved(self) -> Iterator[tuple[str, str]]:
        """The person and the document of each copy."""
        for person in (*self.people(), SETTLED):
            for name in self.sources:
                if (self.folder / ANNOTATORS / person / f"{name}.ann").exists():
                    yield person, name

    def link_problems(self) -> Counter[str]:
        """The renamed and deleted pages that the folder links to, with the number of links to each."""
        found: Counter[Link | None] = Counter()
        unstarted = dict(self.sources)
        for person, name in self._saved():
            unstarted.pop(name, None)
            try:
                copies = annotators.read_copies(self.folder, [person], name, self.sources[name].document.text)
                found.update(span.link for copy in copies.values() for span in copy.spans)
            except EnelinkError as error:
                self.skipped.append(error)
        found.update(
            span.link for source in unstarted.values() for span in annotators.unstarted(source).spans
        )
        problems: Counter[str] = Counter()
        for link, count in found.items():
            if problem := links.problem(self.kb, link):
                problems[problem] += count
        return problems

    def resolve(self) -> int:
        """Write page ids and today's titles into every copy. Returns how many links changed."""
        if not self.kb.info["has_page_ids"]:
            raise EnelinkError("this knowledge base has no page ids; make one with `enelink build`")
        changed = 0
        for person, name in self._saved():
            with self._lock(person):
                old = self.read(person, name).standoff
                new = links.resolve(self.kb, old, renames=True)
                if new != old:
                    _write(annotators.copy_paths(self.folder, person, name)[1], new.to_ann())
                    changed += sum(a != b for a, b in zip(old.spans, new.spans, strict=True))
        return changed
