"""The source of brat's normalization database, in which annotators look up what to link to."""

from collections import defaultdict
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from enelink.exports import lines
from enelink.exports.selection import Selection


def _field(label: str, column: pa.Array) -> pa.Array:
    # The format has no escapes, and brat's reader ends a line wherever `str.splitlines` would.
    text = pc.replace_substring_regex(column, r"[\t-\r\x1c-\x1e\x85\x{2028}\x{2029}]", " ")
    return lines.joined(f"\t{label}:", text)


def write_brat(entries: Selection, stream: BinaryIO) -> int:
    """One line an article, under its page id, with its redirects as further names."""
    aliases: defaultdict[str, str] = defaultdict(str)
    for batch in entries:
        redirects = batch.filter(batch["redirect_to"].is_valid())
        fields = _field("name:Redirect", redirects["title"])
        for article, field in zip(redirects["redirect_to"].to_pylist(), fields.to_pylist(), strict=True):
            aliases[article] += field

    def records(batch: pa.RecordBatch) -> pa.Array:
        articles = batch.filter(batch["redirect_to"].is_null())
        fields = [
            articles["page_id"],
            _field("name:Title", articles["title"]),
            pa.array(map(aliases.get, articles["title"].to_pylist()), pa.string()),
            lines.joined("\tattr:Type:", articles["type"]),
            _field("info:Lead", articles["lead"]),
        ]
        return lines.separated(fields, "")

    return lines.write_lines(stream, map(records, entries))
