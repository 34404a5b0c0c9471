"""Writing a knowledge base so that its folder always holds a whole one."""

import json
import os
import shutil
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from enelink.errors import EnelinkError
from enelink.kb import tables
from enelink.kb.store import FORMAT, FORMAT_VERSION, MANIFEST, Arrays, manifest_checksum, map_arrays

_ALIGNMENT = 64
_ARRAY_FILES = "arrays-*.bin"
_INCOMING = ".incoming"


class ArrayWriter:
    """Appends named arrays to one file, a piece at a time."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._checksum = 0
        self._layout: dict[str, Any] = {}

    def _write(self, block: Any) -> None:
        self._file.write(block)
        self._checksum = zlib.crc32(block, self._checksum)

    def _sync(self) -> None:
        self._file.flush()
        os.fsync(self._file.fileno())

    def add_pieces(self, name: str, pieces: Iterable[NDArray[Any]]) -> None:
        """Store the concatenation of one or more arrays."""
        self._write(bytes(-self._file.tell() % _ALIGNMENT))
        offset, length = self._file.tell(), 0
        for piece in pieces:
            self._write(np.ascontiguousarray(piece).reshape(-1).view(np.uint8))
            length += len(piece)
            self._layout[name] = {
                "offset": offset,
                "dtype": piece.dtype.str,
                "shape": [length, *piece.shape[1:]],
            }

    def add(self, prefix: str, arrays: Arrays) -> None:
        """Store arrays as `prefix.name`."""
        for name, array in arrays.items():
            self.add_pieces(f"{prefix}.{name}", [np.atleast_1d(array)])

    def written(self) -> Arrays:
        """The arrays so far, mapped as a reader would have them."""
        self._file.flush()
        return map_arrays(self._file.fileno(), self._layout)

    def location(self) -> tuple[Path, dict[str, Any]]:
        """The file and the layout from which another process can map the arrays so far."""
        self._sync()
        return Path(self._file.name), dict(self._layout)

    def finish(self, facts: dict[str, Any]) -> dict[str, Any]:
        """Put the arrays on the disk, and return the manifest that describes them."""
        self._sync()
        name = _ARRAY_FILES.replace("*", f"{self._checksum:08x}")
        file = {"name": name, "size": self._file.tell(), "crc32": self._checksum}
        head = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "tables": tables.digests("ranker.linear" in self._layout),
        }
        manifest: dict[str, Any] = json.loads(
            json.dumps(head | facts | {"file": file, "arrays": self._layout})
        )
        return manifest | {"checksum": manifest_checksum(manifest)}


def check_destination(out: Path) -> None:
    """Refuse a path that holds anything but a knowledge base, whole or damaged."""
    if not out.exists() or (out.is_dir() and set(out.iterdir()) <= {out / _INCOMING}):
        return
    manifest = out / MANIFEST
    if manifest.is_file() and f'"{FORMAT}"'.encode() in manifest.read_bytes():
        return
    arrays = set(out.glob(_ARRAY_FILES))
    if not (arrays and set(out.iterdir()) <= {manifest, out / _INCOMING, *arrays}):
        raise EnelinkError(
            f"{out}: exists and is not a knowledge base, so it is left alone; choose another --out"
        )


def publish(arrays: Path, manifest: dict[str, Any], out: Path) -> None:
    """Move a finished file of arrays, alone in its folder, into `out` with its manifest.

    The last step is one rename: of the folder if `out` is new, else of the manifest.
    """
    check_destination(out)
    staged, name = arrays.parent, manifest["file"]["name"]
    arrays.rename(staged / name)
    with (staged / MANIFEST).open("w", encoding="utf-8") as file:
        json.dump(manifest, file, ensure_ascii=False, indent=1)
        file.flush()
        os.fsync(file.fileno())
    if not out.exists():
        staged.rename(out)
        return
    for part in (name, MANIFEST):
        # `out` may be a mounted volume, to which a move is a copy.
        shutil.move(staged / part, out / _INCOMING)
        (out / _INCOMING).replace(out / part)
    for earlier in set(out.glob(_ARRAY_FILES)) - {out / name}:
        with suppress(PermissionError):  # Windows keeps a file that a reader has mapped.
            earlier.unlink()
