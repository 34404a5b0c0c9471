"""Users' files as text, and files that are written whole or not at all."""

import gzip
import io
import os
import secrets
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from enelink.corpus import encodings
from enelink.corpus.names import is_gzipped
from enelink.errors import EnelinkError

STDIN = Path("-")
BOM = "\ufeff"

_SAMPLE_LINES = 50

OnError = Callable[[EnelinkError], None] | None


class Item(int):
    """A position in a JSON array, where other files have a line's number."""


def located(path: Path, line: int, problem: object) -> EnelinkError:
    """An error that names its file and line."""
    unit = "item" if isinstance(line, Item) else "line"
    return EnelinkError(f"{'stdin' if path == STDIN else path}, {unit} {line}: {problem}")


def report(error: EnelinkError, on_error: OnError) -> None:
    """Hand an error to `on_error`, or raise it if there is none."""
    if on_error is None:
        raise error from None
    on_error(error)


@contextmanager
def _opened(path: Path, encoding: str) -> Iterator[io.TextIOWrapper]:
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise EnelinkError(f"unknown --encoding {encoding!r}; try utf-8, cp932 or utf-16") from None
    try:
        binary: Any = (
            sys.stdin.buffer if path == STDIN else (gzip.open if is_gzipped(path) else open)(path, "rb")
        )
        # Undecodable bytes become surrogates, so that the line that holds them can be named.
        stream = io.TextIOWrapper(binary, encoding, "surrogateescape", newline="")
        try:
            if problem := encodings.plainly_wrong(
                binary.peek(4096) if hasattr(binary, "peek") else b"", encoding
            ):
                raise located(path, 1, problem)
            yield stream
        finally:
            if path != STDIN:
                stream.close()
            elif not stream.closed:
                stream.detach()
    except (OSError, EOFError, zlib.error) as error:
        raise EnelinkError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def is_damaged(line: str) -> bool:
    """Whether one of `decoded_lines` has bytes that are not text."""
    try:
        line.encode()
    except UnicodeEncodeError:
        return True
    return False


def decoded_lines(path: Path, encoding: str = "utf-8", on_error: OnError = None) -> Iterator[tuple[int, str]]:
    """As `read_lines`, but with the damaged lines, so that a reader can leave out the records they are in."""
    unknown = f"this is not {encoding} text; it is damaged, or needs another --encoding"
    number = first_damaged = damaged = 0
    only_ascii = True
    with _opened(path, encoding) as stream:
        try:
            for number, line in enumerate(stream, 1):
                if not is_damaged(line):
                    only_ascii = only_ascii and line.isascii()
                    yield number, line.removeprefix(BOM) if number == 1 else line
                    continue
                # Bad bytes after good Japanese are damage. Before any, the whole file is likely misread.
                problem = encodings.likely_wrong(line.encode(encoding, "surrogateescape"), encoding)
                if on_error is None or (problem and only_ascii):
                    sample = "".join([line, *islice(stream, _SAMPLE_LINES)]).encode(
                        encoding, "surrogateescape"
                    )
                    raise located(
                        path, number, encodings.likely_wrong(sample, encoding) or problem or unknown
                    )
                if not damaged:
                    first_damaged, unknown = number, problem or unknown
                damaged += 1
                yield number, line
        except UnicodeError:
            raise located(path, number + 1, unknown) from None
    if damaged:
        report(located(path, first_damaged, f"{unknown}. Such lines were skipped: {damaged:,}"), on_error)


def read_lines(path: Path, encoding: str = "utf-8", on_error: OnError = None) -> Iterator[tuple[int, str]]:
    """Each line with its number and its own line end, without the file's BOM. A `.gz` file is unpacked.

    A file in another encoding raises. Damaged lines are left out, with one error for all, if there is an
    `on_error` to take it.
    """
    return (pair for pair in decoded_lines(path, encoding, on_error) if not is_damaged(pair[1]))


def read_text(path: Path, encoding: str = "utf-8") -> str:
    """A whole file exactly as saved, without its BOM."""
    return "".join(line for _, line in read_lines(path, encoding))


def text_file(text: str) -> str:
    """What a `.txt` file must hold to be read as `text`: readers drop one BOM from its start."""
    return BOM + text if text.startswith(BOM) else text


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[io.TextIOWrapper]:
    """A UTF-8 stream whose content takes the place of `path` only if the block ends well.

    A file that was there keeps its owner and permissions.
    If `durable`, the content is on the disk by then, and outlasts a power cut.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        old = path.stat() if path.exists() else None
        # Until it has the old file's permissions, nobody else may open the draft.
        created = os.open(
            draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), 0o600 if old else 0o666
        )
        with open(created, "w", encoding="utf-8", newline="") as stream:
            if old and os.name == "posix":
                for owner in (-1, old.st_uid):
                    with suppress(OSError):
                        os.fchown(created, owner, old.st_gid)
                os.fchmod(created, old.st_mode & 0o777)
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        draft.replace(path)
        if durable and os.name == "posix":
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
    finally:
        draft.unlink(missing_ok=True)
