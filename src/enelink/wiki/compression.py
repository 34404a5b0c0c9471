"""The bytes of a plain, gz or bz2 file, from any place that the format allows."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from enelink.errors import EnelinkError
from enelink.wiki import bzip2

CHUNK = 1 << 20
Compression = Literal["bz2", "gz", "none"]


def compression_of(path: Path) -> Compression:
    """How a file is compressed, by its first bytes: browsers unpack a download and keep its name."""
    with path.open("rb") as file:
        head = file.read(3)
    return "bz2" if head == b"BZh" else "gz" if head.startswith(b"\x1f\x8b") else "none"


def chunks(path: Path, start: int = 0) -> Iterator[tuple[int, bytes]]:
    """The contents from byte `start` of the file on, each piece with the byte where it is stored.

    A gz file can only be read from its start, and all of it counts as stored there.
    """
    compression = compression_of(path)
    with _explained(path), gzip.open(path) if compression == "gz" else path.open("rb") as file:
        if compression == "bz2":
            for place, data in bzip2.blocks(file, start):  # type: ignore[arg-type]
                # A block of repeated bytes can hold 46 MB.
                yield from ((place, data[at : at + 2 * CHUNK]) for at in range(0, len(data), 2 * CHUNK))
        else:
            file.seek(start)
            # Pieces end at whole chunks, so none lies across the border of two partitions.
            while data := file.read(CHUNK - start % CHUNK):
                yield 0 if compression == "gz" else start, data
                start += len(data)


def tail(path: Path) -> bytes | None:
    """The last of the contents, or None for a gz file, which would have to be read whole."""
    compression = compression_of(path)
    if compression == "gz":
        return None
    with _explained(path), path.open("rb") as file:
        if compression == "bz2":
            return bzip2.last_blocks(file)
        file.seek(max(0, path.stat().st_size - CHUNK))
        return file.read()


def whole_lines(path: Path, longest: int = 64 * CHUNK) -> Iterator[bytes]:
    """The contents in pieces that end where a line does."""
    rest = b""
    for _, data in chunks(path):
        lines, newline, rest = (rest + data).rpartition(b"\n")
        if len(rest) > longest:
            raise EnelinkError(f"{path} has a line of more than {longest // CHUNK} MiB, which is the limit")
        yield lines + newline
    yield rest


def cut_short(path: Path) -> EnelinkError:
    """The error for a file that ends too early."""
    return EnelinkError(f"{path} is cut short, as after a broken download: download it again")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except EOFError as error:
        raise cut_short(path) from error
    except (ValueError, zlib.error, gzip.BadGzipFile) as error:
        raise EnelinkError(f"{path} is corrupt and does not decompress: download it again") from error
