"""A folder under annotation: reading each person's work, and saving it without losing any."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from enelink.corpus import annotators
from enelink.corpus.annotators import SETTLED, AnnotatedFolder
from enelink.corpus.names import ANNOTATORS
from enelink.corpus.reading import read_originals
from enelink.corpus.standoff import Link
from enelink.corpus.team import merging, storage
from enelink.corpus.team.copies import Copy
from enelink.corpus.team.originals import Original
from enelink.errors import EnelinkError
from enelink.web.annotate import edits, links, proposals
from enelink.web.annotate.edits import Edit, Work

if TYPE_CHECKING:
    from enelink.api import KnowledgeBase

_NAME = re.compile(r"\w(?:[\w .・\u3000-]{0,38}\w)?")
_SECONDS_TO_WAIT_FOR_LOCK = 10
_TEXTS_KEPT_LINKED = 16


class StaleError(EnelinkError):
    """An edit was made to another version of the document than the one on disk."""


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:20]


def version_of(work: Work) -> str:
    """A digest of all that the page was shown, so that a change by another tab, server or editor shows."""
    copy = work.copy
    return _digest(copy.text, copy.marks, copy.notes, copy.receipt, work.opinions)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _stamp(original: Original) -> list[tuple[int, int] | None]:
    """Changes when a document's file does, or the text beside its `.ann` file."""
    paths = original.annotated.path, original.annotated.path.with_suffix(".txt")
    return [(path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None for path in paths]


class Project:
    """The documents of a folder. `skipped` says which files or records could not be read."""

    def __init__(
        self, path: Path, kb: "KnowledgeBase", *, blind: bool = False, encoding: str = "utf-8"
    ) -> None:
        if not path.is_dir():
            raise EnelinkError(f"{path} is not a folder; put the files to annotate in one")
        self.kb, self.blind, self._encoding = kb, blind, encoding
        self.found_in = lru_cache(_TEXTS_KEPT_LINKED)(partial(proposals.found_in, kb))
        # Undoing may bring back a link that would be refused as a new one, such as to a deleted page.
        self._links_met: set[Link | None] = set()
        self._load(path)

    def _load(self, path: Path) -> None:
        skipped: list[EnelinkError] = []
        folder = AnnotatedFolder(path, read_originals(path, self._encoding, skipped.append))
        if not folder.originals:
            raise skipped[0] if skipped else EnelinkError(f"{path} holds no documents")
        by_file = {original.annotated.path: original for original in folder.originals.values()}
        self._stamps = {file: _stamp(original) for file, original in by_file.items()}
        self.folder, self.skipped = folder, [*skipped, *map(EnelinkError, folder.strays)]

    def _refresh(self, name: str) -> None:
        """Read the folder again if a document's file has changed, so that no answer is about an old text."""
        original = self.folder.originals.get(name)
        if original and _stamp(original) != self._stamps.get(original.annotated.path):
            self._load(self.folder.path)
        if name not in self.folder.originals:
            raise EnelinkError(f"{self.folder.path} has no document {name!r}")

    def people(self) -> list[str]:
        """Those who have saved something."""
        return annotators.annotators(self.folder.path)

    def check_annotator(self, annotator: str) -> None:
        """Refuse a name that cannot be a folder's, or that some file systems take for another person's."""
        if not _NAME.fullmatch(annotator):
            raise EnelinkError("an annotator's name has up to 40 letters, digits, spaces, dots and hyphens")
        if annotator == SETTLED and self.blind:
            raise EnelinkError(
                "blind mode hides other people's answers; start without --blind to settle them"
            )
        names = [unicodedata.normalize("NFC", name) for name in (*self.people(), SETTLED)]
        if annotator not in names and (like := [n for n in names if _folded(n) == _folded(annotator)]):
            raise EnelinkError(
                f"{annotator} differs from {like[0]} only in letter case or width; use that name or another"
            )

    def stored(self, annotator: str, name: str) -> Work:
        """A person's work on a document as it is on disk, without asking the linker."""
        folder = self.folder
        original = folder.originals[name].offered
        if annotator == SETTLED:
            agreed = merging.consensus(original, folder.copies(name))
            answers, disputed, _ = folder.settlement(name, agreed)
            return Work(answers, agreed.offered, agreed.opinions, disputed)
        copy = folder.copy(annotator, name) or original
        if self.blind and copy.proposals:
            copy = proposals.without_proposals(copy)
        return Work(copy, merging.offered_to(copy, original))

    def lacks_proposals(self, annotator: str, name: str, copy: Copy) -> bool:
        """Spans are proposed only where the document came with none: a corpus's own spans are its gold."""
        is_wanted = not (self.blind or annotator == SETTLED or self.folder.originals[name].offered.marks)
        return is_wanted and copy.proposals is None and not copy.read_to_end

    def read(self, annotator: str, name: str) -> Work:
        """A person's work on a document, with the linker's proposals if it needs some."""
        self.check_annotator(annotator)
        self._refresh(name)
        work = self.stored(annotator, name)
        if self.lacks_proposals(annotator, name, work.copy):
            copy = replace(work.copy, proposals=proposals.new_spans(self.found_in(work.copy.text), work.copy))
            offered = merging.offered_to(copy, self.folder.originals[name].offered)
            work = Work(merging.laid_over(copy, offered), offered)
        self._links_met.update([mark.span.link for mark in (*work.copy.marks, *work.offered.marks)])
        self._links_met.update([opinion.link for some in (work.opinions or {}).values() for opinion in some])
        return work

    def lock(self, annotator: str) -> FileLock:
        """Held while one person's files are read and replaced."""
        path = annotators.inside(self.folder.path, self.folder.path / ANNOTATORS / annotator / ".lock")
        path.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(path, timeout=_SECONDS_TO_WAIT_FOR_LOCK)

    def _checked(self, link: Link) -> Link:
        return link if link in self._links_met else links.chosen(self.kb, link)

    def save(self, annotator: str, name: str, version: str, steps: Sequence[Edit]) -> Work:
        """Apply edits to the given version of a document, all or none. Returns what is now on disk.

        The last save may be sent again, as it is when its reply was lost.
        """

        def receipt(copy: Copy) -> str:
            answers = {at: span and (span.type, span.link) for at, span in copy.decisions.items()}
            return _digest(version, steps, copy.text, sorted(answers.items()))

        self.check_annotator(annotator)
        with self.lock(annotator):
            work = self.read(annotator, name)
            if version_of(work) != version:
                if work.copy.receipt == receipt(work.copy):
                    return work
                raise StaleError("this document was changed elsewhere after this tab opened it")
            for edit in steps:
                work = edits.apply(work, edit, self._checked)
            copy = links.resolve(self.kb, work.copy)
            storage.write(self.folder.files(annotator, name), replace(copy, receipt=receipt(copy)))
            return self.read(annotator, name)
