"""Phrase patterns for spaCy's EntityRuler."""

from typing import BinaryIO

import orjson

from enelink.exports.names import names
from enelink.exports.selection import Selection


def write_patterns(entries: Selection, stream: BinaryIO) -> int:
    """One pattern a name. Its `id`, which spaCy gives to a match as `ent_id_`, is the article."""
    written = 0
    for batch in names(entries):
        for name in batch:
            pattern = {"label": name.type, "pattern": name.text} | (
                {"id": name.article} if name.article else {}
            )
            stream.write(orjson.dumps(pattern, option=orjson.OPT_APPEND_NEWLINE))
        written += len(batch)
    return written
