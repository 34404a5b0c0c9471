"""A knowledge base on disk: a manifest, and one file of arrays that is mapped into memory."""

import json
import math
import mmap
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enelink.errors import EnelinkError
from enelink.kb import tables
from enelink.kb.locations import cache_folder
from enelink.kb.migrations import migrate

FORMAT = "enelink-knowledge-base"
FORMAT_VERSION = 3
MANIFEST = "manifest.json"
# A larger file is checked once, and again only when it changes, so that opening takes constant time.
_ALWAYS_CHECKED = 32 << 20

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Stored:
    """An open knowledge base. It stays valid when a new build takes its folder."""

    folder: Path
    manifest: dict[str, Any]
    arrays: Arrays

    def group(self, prefix: str) -> Arrays:
        """The arrays named `prefix.name`, by `name`."""
        return group(self.arrays, prefix)


def group(arrays: Arrays, prefix: str) -> Arrays:
    """The arrays named `prefix.name`, by `name`."""
    return {name.split(".", 1)[1]: array for name, array in arrays.items() if name.startswith(f"{prefix}.")}


def manifest_checksum(manifest: dict[str, Any]) -> int:
    """The checksum of all that a manifest says, however its JSON is laid out."""
    return zlib.crc32(json.dumps(manifest | {"checksum": 0}, sort_keys=True).encode())


def map_arrays(descriptor: int, layout: dict[str, Any]) -> Arrays:
    """The arrays of an open file, read-only, where `layout` says they lie."""
    memory = mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)
    return {
        name: np.frombuffer(memory, at["dtype"], math.prod(at["shape"]), at["offset"]).reshape(at["shape"])
        for name, at in layout.items()
    }


def _damaged(path: Path, cause: str) -> EnelinkError:
    return EnelinkError(
        f"{path}: the knowledge base is damaged ({cause}); make it again with `enelink build`"
    )


def _read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        cause = f"it has no {MANIFEST}" if folder.exists() else "there is no such folder"
        raise EnelinkError(f"{folder}: not a knowledge base ({cause}); `enelink build` makes one")
    try:
        manifest = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise _damaged(path, "this is not valid JSON") from error
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise EnelinkError(f"{path}: not the manifest of a knowledge base")
    version = manifest.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise EnelinkError(
            f"{path}: the knowledge base has format version {version}, which is newer than this "
            f"program's ({FORMAT_VERSION}); upgrade enelink"
        )
    if manifest.get("checksum") != manifest_checksum(manifest):
        raise _damaged(path, "its checksum is wrong")
    return manifest


def _check(path: Path, descriptor: int, expected: dict[str, Any]) -> None:
    status = os.fstat(descriptor)
    if status.st_size != expected["size"]:
        raise _damaged(path, f"{status.st_size:,} bytes where {expected['size']:,} were written")
    stamp = None
    if status.st_size > _ALWAYS_CHECKED:
        stamp = cache_folder() / "checked" / f"{expected['crc32']}-{status.st_ino}-{status.st_ctime_ns}"
        if os.path.exists(stamp):
            return
    checksum = 0
    while block := os.read(descriptor, 1 << 20):
        checksum = zlib.crc32(block, checksum)
    if checksum != expected["crc32"]:
        raise _damaged(path, "its checksum is wrong")
    if stamp:
        with suppress(OSError):  # Without a writable cache, the check is repeated.
            stamp.parent.mkdir(parents=True, exist_ok=True)
            stamp.touch()


def _check_tables(folder: Path, recorded: dict[str, int], with_ranker: bool) -> None:
    if changed := [
        name for name, digest in tables.digests(with_ranker).items() if recorded.get(name) != digest
    ]:
        raise EnelinkError(
            f"{folder}: the knowledge base was built with another version of enelink's {', '.join(changed)}, "
            "so it would be misread; restore that table, or make it again with `enelink build`"
        )


def open_stored(folder: Path) -> Stored:
    """Open a knowledge base, or say why it cannot be used."""
    manifest = _read_manifest(folder)
    path = folder / manifest["file"]["name"]
    try:
        with path.open("rb") as file:
            _check(path, file.fileno(), manifest["file"])
            manifest, arrays = migrate(manifest, map_arrays(file.fileno(), manifest["arrays"]))
    except FileNotFoundError as error:
        if _read_manifest(folder) != manifest:  # A build finished between the two reads.
            return open_stored(folder)
        raise _damaged(path, "this file is missing") from error
    _check_tables(folder, manifest["tables"], "ranker.linear" in arrays)
    return Stored(folder, manifest, arrays)
