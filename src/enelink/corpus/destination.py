"""Where a command's result goes: never over its input, never under a misleading name, whole or not at all."""

import gzip
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from enelink.corpus.files import replacing
from enelink.corpus.names import is_gzipped, suffix_of
from enelink.errors import EnelinkError

STDOUT = Path("-")

_PLAIN = ("", ".txt", ".tab", ".out", ".log")
# Other programs open these by their names alone, and fail if they hold text.
_BINARY = (
    ".xlsx",
    ".xlsm",
    ".xls",
    ".ods",
    ".docx",
    ".pdf",
    ".parquet",
    ".zip",
    ".bz2",
    ".xz",
    ".zst",
    ".7z",
)


def choose_format(out: Path | None, given: str | None, by_suffix: Mapping[str, str], default: str) -> str:
    """The format to write: the `given` one, else the one that the file's suffix names, else the `default`."""
    suffix = suffix_of(out) if out else ""
    if (suffix in _BINARY or (given is None and suffix not in _PLAIN)) and suffix not in by_suffix:
        remedy = "" if suffix in _BINARY else ", or give --format"
        raise EnelinkError(f"{out}: {suffix} files are not written here; use {', '.join(by_suffix)}{remedy}")
    if given and suffix in _BINARY and given != by_suffix[suffix]:
        raise EnelinkError(f"{out}: this name is for the format {by_suffix[suffix]}, not {given}")
    return given or by_suffix.get(suffix, default)


def _files_of(source: Path) -> Iterator[Path]:
    yield source
    if source.suffix.lower() in (".txt", ".ann"):  # brat's pair.
        yield from (source.with_suffix(suffix) for suffix in (".txt", ".ann", ".TXT", ".ANN"))
    for parent, _, names in os.walk(source):
        yield from (Path(parent, name) for name in names)


def protect_inputs(out: Path | None, inputs: Iterable[Path | None]) -> None:
    """Refuse a destination that is an input, or would be read as one. None is stdout, which may be a file."""
    target = None if out in (None, STDOUT) else Path(os.path.realpath(out or ""))
    existing = None
    with suppress(OSError, ValueError):
        existing = target.stat() if target else os.fstat(sys.stdout.fileno())
    if existing and not stat.S_ISREG(existing.st_mode):
        existing = None
    for source in filter(None, inputs):
        real = Path(os.path.realpath(source))
        if target and source.is_dir() and target.is_relative_to(real):
            raise EnelinkError(f"{out} is inside the input folder {source}; write it somewhere else")
        if target and real.suffix.lower() == ".txt" and target == real.with_suffix(".ann"):
            raise EnelinkError(f"{out} is where brat keeps the mentions of the input {source}")
        for file in _files_of(source) if existing else ():
            with suppress(OSError, ValueError):
                found = os.fstat(sys.stdin.fileno()) if file == Path("-") else file.stat()
                if existing and os.path.samestat(found, existing):
                    raise EnelinkError(f"{'--out' if target else 'stdout'} would overwrite the input {file}")


@contextmanager
def whole_file(path: Path | None) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` only if the block ends well. `.gz` compresses it.

    None and `-` are stdout. A pipe or a device cannot be replaced, so it is written to directly.
    """
    if path is None or path == STDOUT:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as stream:
                yield stream
        elif path.exists() and not os.access(path, os.W_OK):
            raise EnelinkError(f"cannot write {path}: it is read-only")
        else:
            with replacing(path.resolve()) as draft:
                if is_gzipped(path):
                    with gzip.GzipFile("", "wb", 6, draft.buffer, mtime=0) as packed:
                        yield cast(BinaryIO, packed)
                else:
                    yield cast(BinaryIO, draft.buffer)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise EnelinkError(f"cannot write {path}: {error.strerror or error}") from error
