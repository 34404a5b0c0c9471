"""What files' names say, and names for documents, whose ids may be missing, repeated or unsafe as paths."""

import hashlib
import os
import re
from collections import Counter
from pathlib import Path

# Where `enelink annotate` keeps each person's copy of a folder's documents.
ANNOTATORS = "annotators"

SUFFIXES = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    ".csv": "csv",
    ".tsv": "tsv",
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".ann": "brat",
    **dict.fromkeys((".xml", ".sgml", ".sgm"), "inline"),
    **dict.fromkeys((".conll", ".bio", ".iob2"), "conll"),
}

_UNSAFE = re.compile(rf'[\x00-\x1f\x7f<>:"\\|?*]|^[.~]|[. ]$|^(?={ANNOTATORS}$).')
_LONGEST_BYTES = 200
_DEEPEST = 8


def is_gzipped(path: Path) -> bool:
    """Whether a name says that its file is compressed."""
    return path.suffix.lower() == ".gz"


def _unpacked(path: Path) -> Path:
    return path.with_suffix("") if is_gzipped(path) else path


def suffix_of(path: Path) -> str:
    """The suffix that tells a file's content, in lower case: `.csv` for `A.CSV.gz`."""
    return _unpacked(path).suffix.lower()


def format_of(path: Path) -> str | None:
    """The format that a file's suffix gives."""
    format_ = SUFFIXES.get(suffix_of(path))
    return None if is_gzipped(path) and format_ in ("xlsx", "brat") else format_


def name_of(path: Path) -> str:
    """A relative path as a document's id: without its suffix, and valid text whatever its bytes."""
    return os.fsencode(_unpacked(path).with_suffix("").as_posix()).decode("utf-8", "backslashreplace")


def _safe(part: str) -> str:
    part = _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", part.replace("/", "%2F")) or "_"
    if len(part.encode()) <= _LONGEST_BYTES:
        return part
    return f"{part[:40]}-{hashlib.sha256(part.encode()).hexdigest()[:12]}"


class FileNames:
    """Gives each id a relative path, without suffix, that stays in its folder and that no other has."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def take(self, id_: str, *, is_path: bool = False) -> str:
        """The name for the next document. `is_path` says that its id is already that of a file."""
        name = stem = id_ if is_path else "/".join(map(_safe, id_.split("/", _DEEPEST)))
        # Folded, because some file systems do not tell A from a.
        while self._uses[name.casefold()]:
            self._uses[stem.casefold()] += 1
            name = f"{stem}~{self._uses[stem.casefold()]}"
        self._uses[name.casefold()] = 1
        return name
