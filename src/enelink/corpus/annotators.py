"""A folder that people annotate: its documents stay as they are, and each person has copies of their own.

DIR/annotators/NAME/ holds the documents that NAME has begun. DIR/annotators/settled/ holds those whose
disputes somebody has begun to settle.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from enelink.corpus.annotated import Annotated
from enelink.corpus.files import OnError, read_text, report
from enelink.corpus.names import ANNOTATORS
from enelink.corpus.team import merging, storage
from enelink.corpus.team.copies import Copy
from enelink.corpus.team.merging import Consensus, Settlement
from enelink.corpus.team.originals import answered, originals
from enelink.corpus.team.storage import CopyFiles
from enelink.errors import EnelinkError, notify

SETTLED = "settled"


def annotators(folder: Path) -> list[str]:
    """The people who have a folder of copies."""
    found = (folder / ANNOTATORS).glob("[!.]*")
    return sorted(path.name for path in found if path.is_dir() and path.name != SETTLED)


def copy_names(own_folder: Path) -> list[str]:
    """The names of the copies in one person's folder."""
    found = (path.relative_to(own_folder) for path in own_folder.rglob("[!.]*.ann"))
    return sorted(path.with_suffix("").as_posix() for path in found)


def inside(folder: Path, path: Path) -> Path:
    """`path`, unless a symbolic link leads it out of `folder`."""
    if not path.resolve().is_relative_to(folder.resolve()):
        raise EnelinkError(f"{path} leads out of {folder}")
    return path


def carrying_on(sources: Iterable[Path]) -> OnError:
    """An `on_error` with which one bad file does not hold back the rest of a team's work."""
    is_annotated = any((source / ANNOTATORS).is_dir() for source in sources)
    return (lambda error: notify(f"skipped: {error}")) if is_annotated else None


class AnnotatedFolder:
    """A folder's documents by name, and people's copies of them, read from the disk at each call.

    A copy belongs to its text, so it follows a document that was renamed or has moved within its file.
    `strays` says which answers belong to no document.
    """

    def __init__(self, path: Path, documents: Iterable[Annotated]) -> None:
        self.path = path
        self.originals = dict(originals(path, documents))
        self.strays: list[str] = []
        self._other_names: dict[tuple[str, str], str] = {}
        for person in annotators(path):
            self._match_copies(person)
        if (path / ANNOTATORS / SETTLED).is_dir():
            self._match_copies(SETTLED)

    def _match_copies(self, person: str) -> None:
        own_folder = self.path / ANNOTATORS / person
        names = copy_names(own_folder)
        if not names:
            self.strays.append(f"{own_folder} holds no answers")
        unmatched: dict[str, list[str]] = {}
        matched = set()
        for name in names:
            text = None
            # A copy that cannot be read is reported with its document.
            with suppress(EnelinkError):
                text = read_text(self.files(person, name).txt)
            if name in self.originals and text in (None, self.originals[name].offered.text):
                matched.add(name)
            elif text is not None:
                unmatched.setdefault(text, []).append(name)
        claimed = set()
        for name, original in self.originals.items():
            if name not in matched and (found := unmatched.get(original.offered.text)):
                claimed.add(found[0])
                self._other_names[person, name] = found.pop(0)
        # Where a document's name is now that of another's copy, its own copy needs a new one.
        for name in claimed & self.originals.keys():
            digest = hashlib.sha256(self.originals[name].offered.text.encode()).hexdigest()[:8]
            self._other_names.setdefault((person, name), f"{name}~{digest}")
        for name in names:
            if name not in claimed and (name not in self.originals or (person, name) in self._other_names):
                self.strays.append(f"{own_folder / name}.ann is left out: no document has its name or text")

    def files(self, person: str, name: str) -> CopyFiles:
        """Where a person's copy of a document is, or would be."""
        paths = CopyFiles.at(self.path / ANNOTATORS / person / self._other_names.get((person, name), name))
        inside(self.path, paths.ann.parent)
        for path in paths:
            if path.is_symlink():
                inside(self.path, path)
        return paths

    def copy(self, person: str, name: str) -> Copy | None:
        """A person's copy, if they have begun the document."""
        paths, original = self.files(person, name), self.originals[name].offered
        if not paths.ann.exists():
            return None
        copy = storage.read(paths, original)
        return merging.laid_over(copy, merging.offered_to(copy, original))

    def copies(self, name: str) -> dict[str, Copy]:
        """The copies of all who have begun a document."""
        return {person: copy for person in annotators(self.path) if (copy := self.copy(person, name))}

    def settlement(self, name: str, agreed: Consensus) -> Settlement:
        """A document's consensus, with whatever has been settled."""
        paths, original = self.files(SETTLED, name), self.originals[name].offered
        settled = storage.read(paths, agreed.offered, original) if paths.ann.exists() else Copy(original.text)
        return merging.settle(agreed, settled)


def with_answers(path: Path, documents: Iterable[Annotated], on_error: OnError) -> Iterator[Annotated]:
    """A folder's documents with what was settled, and elsewhere what nobody disputes.

    Open disputes, and answers that belong to no document, are reported on stderr.
    """
    folder = AnnotatedFolder(path, documents)
    for stray in folder.strays:
        notify(stray)
    read = disputes = 0
    for name, original in folder.originals.items():
        try:
            copies = folder.copies(name)
            answers, disputed, lost_notes = folder.settlement(
                name, merging.consensus(original.offered, copies)
            )
        except EnelinkError as error:
            report(error, on_error)
            continue
        if lost_notes:
            notify(f"{path / name}: notes and relations of deleted mentions are left out: {lost_notes:,}")
        read, disputes = read + 1, disputes + len(disputed)
        progress = {person: copy.progress for person, copy in copies.items()}
        states_mentions = original.annotated.states_mentions or bool(copies or answers.marks)
        yield answered(original, answers)._replace(
            states_mentions=states_mentions, disputes=len(disputed), progress=progress
        )
    if not read:
        raise EnelinkError(f"none of the documents in {path} could be read")
    if disputes:
        notify(f"{path}: {disputes:,} {'dispute is' if disputes == 1 else 'disputes are'} open")
