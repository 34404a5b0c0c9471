"""SHINRA's JSON lines. Its layout of 2020 has the ids of version 8, and that of 2022 those of version 9."""

from typing import BinaryIO

import pyarrow as pa

from enelink.ene.hierarchy import CLASSES
from enelink.ene.versions import from_version_7
from enelink.exports import lines
from enelink.exports.selection import Selection

# SHINRA keys labels by who gave them: HAND for people, AUTO for a system.
_STAMP = "AUTO.ENELINK"


def _nearest(types: pa.Array, version: int, field: str) -> pa.Array:
    """The `id` or `name` that each type has in a later version."""
    later = {name: getattr(from_version_7(name, version), field) for name in CLASSES}
    return lines.literals(lines.looked_up(types, later))


def _records_2020(batch: pa.RecordBatch) -> pa.Array:
    label = {
        "ENE_id": _nearest(batch["type"], 8, "id"),
        "ENE_name": _nearest(batch["type"], 8, "name"),
        "score": lines.decimals(batch["confidence"]),
    }
    labels = lines.joined("[", lines.json_objects(label), "]")
    return lines.json_objects(
        {"pageid": batch["page_id"], "title": lines.literals(batch["title"]), "ENEs": labels}
    )


def _records_2022(batch: pa.RecordBatch) -> pa.Array:
    label = {"prob": lines.decimals(batch["confidence"]), "ENE": _nearest(batch["type"], 9, "id")}
    labels = lines.json_objects({_STAMP: lines.joined("[", lines.json_objects(label), "]")})
    page_ids = lines.literals(batch["page_id"])
    return lines.json_objects({"page_id": page_ids, "title": lines.literals(batch["title"]), "ENEs": labels})


def write_2020(entries: Selection, stream: BinaryIO) -> int:
    """One record a page, with the nearest type of version 8."""
    return lines.write_lines(stream, map(_records_2020, entries))


def write_2022(entries: Selection, stream: BinaryIO) -> int:
    """One record a page, with the nearest type of version 9."""
    return lines.write_lines(stream, map(_records_2022, entries))
