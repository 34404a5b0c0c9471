"""Results as tables that are safe to open in a spreadsheet."""

import codecs
import csv
import io
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from enelink.corpus import workbooks
from enelink.corpus.destination import choose_format, whole_file
from enelink.corpus.documents import VALUE_FIELDS, Document, Mention, carried
from enelink.errors import announce_losses

_DOCUMENTS_SEARCHED = 1000  # For the columns, which have to be known before the first row is written.
_ALWAYS = tuple(name for name in Mention._fields if name not in ("candidates", "id", "extra"))
_NUMBERS = (int, float)
_FORMULA = re.compile(r"\s*[=+\-@＝＋－−＠]")
# A signed number, and a dash that stands for "none", are values to a spreadsheet as they are.
_HARMLESS = re.compile(r"\s*(?:[+\-＋－−][\d,.]*%?|[-－−]+)\s*")


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) and not _HARMLESS.fullmatch(value) else value
    return orjson.dumps(value).decode() if isinstance(value, list | dict | bool) else value


def delimited(rows: Iterable[Iterable[Any]], separator: str = ",") -> bytes:
    """Rows of CSV or TSV. A text that would become a formula gets an apostrophe before it."""
    written = io.StringIO()
    csv.writer(written, delimiter=separator).writerows(
        # Most cells need no second look.
        [
            v if v is None or (v[:1].isalnum() if type(v) is str else type(v) in _NUMBERS) else _cell(v)
            for v in row
        ]
        for row in rows
    )
    return written.getvalue().encode()


def csv_header(names: Iterable[str]) -> bytes:
    """The first row, after the byte order mark without which Excel does not read UTF-8."""
    return codecs.BOM_UTF8 + delimited([names])


def write_table(stream: BinaryIO, format_: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write rows, as they come, as `csv`, `tsv`, `jsonl` or `xlsx`."""
    if format_ == "xlsx":
        workbooks.write_sheet(stream, chain([header], rows))
    elif format_ == "jsonl":
        records = (dict(zip(header, row, strict=True)) for row in rows)
        stream.writelines(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)
    else:
        separator, rows = "," if format_ == "csv" else "\t", iter(rows)
        stream.write(csv_header(header) if format_ == "csv" else delimited([header], separator))
        while batch := list(islice(rows, 1000)):
            stream.write(delimited(batch, separator))


def numbered(documents: Iterable[Document]) -> Iterator[Document]:
    """The documents, with their position from 1 as the id of those that have none."""
    for position, document in enumerate(documents, 1):
        yield replace(document, id=position) if document.id is None else document


@dataclass(frozen=True)
class MentionTable:
    """The columns of a CSV with a row for each mention: its document's id and other fields, then its own."""

    document_fields: tuple[str, ...]
    mention_fields: tuple[str, ...]

    def header(self) -> bytes:
        inputs = carried(dict.fromkeys(("id", *self.document_fields)), self.mention_fields)
        return csv_header([*inputs, *self.mention_fields])

    def rows(self, documents: Iterable[Document]) -> bytes:
        return delimited(
            [
                document.id,
                *map(document.extra.get, self.document_fields),
                *map(record.get, self.mention_fields),
            ]
            for document in documents
            for record in map(Mention.to_record, document.mentions)
        )


def columns_of(
    documents: Iterable[Document], also: Sequence[str], *, keeps_mentions: bool, linking: bool
) -> MentionTable:
    """The columns that hold all of some documents.

    `also` names fields that the mentions will have once they are linked, if `linking` is to come.
    """
    fields: dict[str, None] = {}
    of_mentions: dict[str, None] = {}
    has_own_url = False
    for document in documents:
        fields |= dict.fromkeys(document.extra)
        for mention in document.mentions if keeps_mentions else ():
            of_mentions |= dict.fromkeys(mention.to_record())
            has_own_url = has_own_url or bool(mention.url and mention.title is None)
    own = dict.fromkeys(chain(_ALWAYS, also, of_mentions))
    # Linking puts a given span's own address, or its id, aside to make room for the answer's.
    if has_own_url:
        own["input_url"] = None
    if "id" in also and "id" in of_mentions:
        own["input_id"] = None
    if linking and any(name in of_mentions for name in VALUE_FIELDS):
        own |= dict.fromkeys(f"input_{name}" for name in VALUE_FIELDS)
    return MentionTable(tuple(fields), tuple(own))


def plan_table(
    documents: Iterable[Document],
    lost: Counter[str],
    also: Sequence[str] = (),
    *,
    keeps_mentions: bool = True,
    linking: bool = False,
) -> tuple[MentionTable, Iterator[Document]]:
    """`columns_of` the first documents of a stream, and the stream. `lost` counts later fields."""
    documents = numbered(documents)
    head = list(islice(documents, _DOCUMENTS_SEARCHED))
    table = columns_of(head, also, keeps_mentions=keeps_mentions, linking=linking)
    fields, own = set(table.document_fields), set(table.mention_fields)

    def counted() -> Iterator[Document]:
        yield from head
        for document in documents:
            late = document.extra.keys() - fields
            for mention in document.mentions if keeps_mentions else ():
                late |= mention.to_record().keys() - own
            lost.update(f"the field {name!r}, which the first {len(head):,} documents lack" for name in late)
            yield document

    return table, counted()


def to_csv(documents: Iterable[Document], path: str | os.PathLike[str]) -> None:
    """Write a row for each mention of a stream of linked documents, as `enelink link --format csv` does."""
    choose_format(Path(path), "csv", {".csv": "csv"}, "csv")
    lost: Counter[str] = Counter()
    table, documents = plan_table(documents, lost)
    with whole_file(Path(path)) as stream:
        stream.write(table.header())
        stream.writelines(table.rows([document]) for document in documents)
    announce_losses("csv", lost)
