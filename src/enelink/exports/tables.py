"""TSV, CSV, JSON lines and Parquet: one row an entry."""

import codecs
from collections.abc import Callable
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from enelink.exports import lines
from enelink.exports.selection import Selection, attribution
from enelink.text.spreadsheet import NEEDS_GUARD

ENTRY = pa.schema(
    {
        "title": pa.string(),
        "type": pa.string(),
        "confidence": pa.float64(),
        "page_id": pa.int64(),
        "qid": pa.string(),
        "redirect_to": pa.string(),
        "source": pa.string(),
    }
)
_TITLES = ("title", "redirect_to")


def _cells(batch: pa.RecordBatch, written: Callable[[pa.Array], pa.Array]) -> list[pa.Array]:
    cells = {name: batch[name] for name in ENTRY.names}
    cells |= {name: written(batch[name].cast(pa.string())) for name in _TITLES}
    cells["confidence"] = lines.decimals(batch["confidence"])
    return list(cells.values())


def _tsv_cells(titles: pa.Array) -> pa.Array:
    # A quote further in is plain text to CSV readers as well as to `cut`, so it stays as it is.
    return lines.quoted_where(titles, r'^"|[\t\r\n]')


def _spreadsheet_cells(titles: pa.Array) -> pa.Array:
    guarded = lines.replaced_where(titles, NEEDS_GUARD, lines.joined("'", titles))
    # Depending on the locale, a spreadsheet also splits cells at semicolons and tabs.
    return lines.quoted_where(guarded, r'[",;\t\r\n]')


def write_tsv(entries: Selection, stream: BinaryIO) -> int:
    """For programs: titles stand exactly as they are."""
    stream.write("\t".join(ENTRY.names).encode() + b"\n")
    return lines.write_lines(stream, (lines.separated(_cells(batch, _tsv_cells), "\t") for batch in entries))


def write_csv(entries: Selection, stream: BinaryIO) -> int:
    """For spreadsheets: an apostrophe goes before a title that would become a formula, number or date."""
    stream.write(codecs.BOM_UTF8 + ",".join(ENTRY.names).encode() + b"\r\n")
    rows = (lines.separated(_cells(batch, _spreadsheet_cells), ",") for batch in entries)
    return lines.write_lines(stream, rows, "\r\n")


def _objects(batch: pa.RecordBatch) -> pa.Array:
    fields = {
        field.name: lines.literals(batch[field.name]) if field.type == pa.string() else batch[field.name]
        for field in ENTRY
    }
    return lines.json_objects(fields | {"confidence": lines.decimals(batch["confidence"])})


def write_jsonl(entries: Selection, stream: BinaryIO) -> int:
    """One object an entry."""
    return lines.write_lines(stream, map(_objects, entries))


def write_parquet(entries: Selection, stream: BinaryIO) -> int:
    """The entries with their readings and English titles, and the attribution in the file's metadata."""
    schema = pa.schema([*ENTRY, ("reading", pa.string()), ("english_title", pa.string())]).with_metadata(
        {"attribution": attribution(entries.kb)}
    )
    written = 0
    with pq.ParquetWriter(stream, schema, compression="zstd", use_dictionary=["type", "source"]) as writer:
        for batch in entries:
            columns = {name: batch[name] for name in schema.names}
            columns["confidence"] = pc.round(batch["confidence"].cast(pa.float64()), 4)
            writer.write_batch(pa.record_batch(columns, schema=schema))
            written += len(batch)
    return written
