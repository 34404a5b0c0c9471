"""Users' files as text, and files that are written whole or not at all."""

import io
import os
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from enelink.errors import EnelinkError

STDIN = Path("-")
BOM = "\ufeff"

OnError = Callable[[EnelinkError], None] | None


def located(path: Path, line: int, problem: object) -> EnelinkError:
    """An error that names its file and line."""
    return EnelinkError(f"{'stdin' if path == STDIN else path}, line {line}: {problem}")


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
    # Undecodable bytes become surrogates, so that the line that holds them can be named.
    if path == STDIN:
        stream = io.TextIOWrapper(sys.stdin.buffer, encoding, "surrogateescape", newline="")
        try:
            yield stream
        finally:
            if not stream.closed:
                stream.detach()
        return
    try:
        with path.open(encoding=encoding, errors="surrogateescape", newline="") as file:
            yield file
    except OSError as error:
        raise EnelinkError(f"cannot read {path}: {error.strerror}") from error


def read_lines(path: Path, encoding: str = "utf-8", on_error: OnError = None) -> Iterator[tuple[int, str]]:
    """Each line with its number and its own line end, without the file's BOM."""
    problem = f"this is not {encoding} text; name its encoding with --encoding (Japanese Excel saves cp932)"
    number = 0
    with _opened(path, encoding) as stream:
        try:
            for number, line in enumerate(stream, 1):
                try:
                    line.encode()
                except UnicodeEncodeError:
                    report(located(path, number, problem), on_error)
                    continue
                yield number, line.removeprefix(BOM) if number == 1 else line
        except UnicodeError:
            raise located(path, number + 1, problem) from None


def read_text(path: Path, encoding: str = "utf-8") -> str:
    """A whole file exactly as saved, without its BOM."""
    return "".join(line for _, line in read_lines(path, encoding))


def text_file(text: str) -> str:
    """What a `.txt` file must hold to be read as `text`: readers drop one BOM from its start."""
    return BOM + text if text.startswith(BOM) else text


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[io.TextIOWrapper]:
    """A UTF-8 stream whose content takes the place of `path` only if the block ends well.

    If `durable`, the content is on the disk by then, and outlasts a power cut.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("x", encoding="utf-8", newline="") as stream:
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


@contextmanager
def output(path: Path | None) -> Iterator[TextIO]:
    """Where a command's result goes: stdout, or a file that is replaced only when the result is whole."""
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        yield sys.stdout
    elif path.exists() and not path.is_file():
        with path.open("w", encoding="utf-8", newline="") as device:
            yield device
    else:
        with replacing(path.resolve()) as stream:
            yield stream
