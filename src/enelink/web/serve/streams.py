"""From the file that was sent to `/link/stream`, `/match/stream` or `/stats/stream` to its answer.

A file is read twice. The first reading finds any bad line while the status can still say so, and all the
columns of a CSV answer. The second hands it to the workers, a part at a time.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from enelink import matching
from enelink.api import KnowledgeBase
from enelink.corpus import html, jsonl, reading, rows, tables
from enelink.corpus.annotated import Annotated
from enelink.corpus.documents import Document, carried
from enelink.corpus.files import located
from enelink.errors import EnelinkError
from enelink.linking.options import Options
from enelink.streaming import link_stream
from enelink.web.guard import Refused
from enelink.web.serve import linking, schemas
from enelink.web.serve.linking import MOST_COLUMNS
from enelink.web.serve.pool import Job, Part, Pool
from enelink.web.serve.tables import described
from enelink.web.serve.uploads import BODY, Pieces, Upload

_LONGEST_HEADER = 10_000  # Characters. Each record of a JSON answer repeats them.
STATS_MEMORY = 50  # Times the largest record: what the counts of one corpus may take.
# Estimates, in bytes, of what the statistics keep.
_DOCUMENT_COST, _ID_COST, _NAME_COST, _MENTION_COST = 100, 20, 1000, 500


class _Columns(dict[str, None]):
    """The names of a table's columns, in their order, as long as they are few and short."""

    def add(self, names: Iterable[str], line: int) -> None:
        known = len(self)
        self.update(dict.fromkeys(names))
        if len(self) > known and (len(self) > MOST_COLUMNS or sum(map(len, self)) > _LONGEST_HEADER):
            limits = f"{MOST_COLUMNS} columns, with {_LONGEST_HEADER:,} characters in their names"
            raise located(BODY, line, f"a table may have up to {limits}")


def _table(
    upload: Upload, columns: tables.Columns, required: str, format_: str | None
) -> tables.Table | None:
    table = tables.delimited_table(
        BODY,
        upload.lines(),
        columns,
        [required],
        format=format_ or "csv",
        encoding=upload.encoding,
        verbatim=True,
        on_error=None,
    )
    if table:
        _Columns().add(table.names(), 1)
    return table


def _is_json(upload: Upload, input_format: str | None) -> bool:
    return input_format == "jsonl" if input_format else upload.is_json()


def _answers(
    pool: Pool, upload: Upload, job: Job[Part, bytes], parts: Iterable[Part], head: bytes, foot: bytes = b""
) -> Pieces:
    """What the workers make of each part. The head waits for the first, whose errors then set the status."""
    for piece in pool.each(job, parts, upload.most_bytes):
        yield head + piece
        head = b""
    yield head + foot


def _texts(upload: Upload, query: schemas.LinkStream) -> Iterator[Annotated]:
    if query.lines:
        return reading.read_each_line(BODY, upload.lines(), None, False, None)
    if _is_json(upload, query.input_format):
        return jsonl.read_jsonl(BODY, upload.lines(), query.column or "text")
    try:
        table = _table(upload, reading.text_columns(query.column), "text", query.input_format)
    except tables.MissingColumnError as error:
        raise EnelinkError(f"{error}. Name it with column=, or for plain text give lines=true") from None
    return reading.documents_of_table(BODY, table, None) if table else iter(())


def _checked(upload: Upload, query: schemas.LinkStream) -> Iterator[Document]:
    columns, has_documents, has_spans = _Columns(), False, False
    for part in upload.parts((item.line, item) for item in _texts(upload, query)):
        for item in part.records:
            has_documents, has_spans = True, has_spans or item.states_mentions
            if query.format == "csv":
                columns.add(item.document.extra, item.line)
                for mention in item.document.mentions if query.given else ():
                    columns.add(mention.extra or (), item.line)
            yield item.document
    if query.given and has_documents and not has_spans:
        raise EnelinkError(linking.NO_SPANS)


def _link_part(
    finish: Callable[[list[Document]], bytes], options: Options, kb: KnowledgeBase, part: Part
) -> bytes:
    return b"".join(link_stream(kb, part.records, options, finish))


def _link_part_to_csv(table: rows.MentionTable, options: Options, kb: KnowledgeBase, part: Part) -> bytes:
    with linking.in_field(f"{BODY}, lines {part.first_line} to {part.last_line}"):
        return linking.csv_rows(kb, part.records, options, table)


def link(pool: Pool, query: schemas.LinkStream, options: Options, upload: Upload) -> tuple[str, Pieces]:
    """The linked documents of a file."""
    also = linking.added_fields(pool.kb, options)
    table = rows.columns_of(_checked(upload, query), also, keeps_mentions=options.given, linking=True)

    def documents() -> Iterator[tuple[int, Document]]:
        for position, item in enumerate(_texts(upload, query), 1):
            read = item.document
            id_ = position if read.id is None and query.format == "csv" else read.id
            # Only a span and its own fields bear on the answer.
            spans = [mention._replace(candidates=None) for mention in read.mentions] if options.given else []
            yield item.line, Document(read.text, spans, id_, read.extra)

    job, head, foot = {
        "jsonl": (partial(_link_part, jsonl.written, options), b"", b""),
        "csv": (partial(_link_part_to_csv, table, options), table.header(), b""),
        "html": (partial(_link_part, html.pictures, options), html.HEAD, html.FOOT),
    }[query.format]
    return query.format, _answers(pool, upload, job, upload.parts(documents()), head, foot)


def _records(upload: Upload, column: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, record in jsonl.read_objects(BODY, upload.lines()):
        try:
            matching.name_in(jsonl.writable(record), column)
        except EnelinkError as error:
            raise located(BODY, line, error) from None
        yield line, record


def _match_records(
    query: schemas.MatchStream, keys: list[str] | None, kb: KnowledgeBase, part: Part
) -> bytes:
    """JSON lines, or with `keys` for its columns, CSV."""
    leaves = linking.leaves_of(query.types)
    found = matching.match_rows(kb, part.records, query.column, leaves, query.min_confidence)
    if keys is None:
        return jsonl.lines_of(found)
    return rows.delimited(
        [*map(record.get, keys), *map(row.get, matching.COLUMNS)]
        for record, row in zip(part.records, found, strict=True)
    )


def _match_json(pool: Pool, query: schemas.MatchStream, upload: Upload) -> tuple[str, Pieces]:
    format_, columns = query.format or "jsonl", _Columns()

    def noted() -> Iterator[tuple[int, None]]:
        for line, record in _records(upload, query.column):
            columns.add(record if format_ == "csv" else (), line)
            yield line, None

    deque(upload.parts(noted()), 0)
    keys = list(columns) if format_ == "csv" else None
    head = b"" if keys is None else rows.csv_header([*carried(columns, matching.COLUMNS), *matching.COLUMNS])
    parts = upload.parts(_records(upload, query.column))
    return format_, _answers(pool, upload, partial(_match_records, query, keys), parts, head)


def _match_cells(query: schemas.MatchStream, table: tables.Table, kb: KnowledgeBase, part: Part) -> bytes:
    found = matching.match_table(
        kb, table, part.records, linking.leaves_of(query.types), query.min_confidence
    )
    if query.format != "jsonl":
        return rows.delimited(found)
    header = matching.header_of(table, "jsonl")
    return jsonl.lines_of(dict(zip(header, row, strict=True)) for row in found)


def match(pool: Pool, query: schemas.MatchStream, upload: Upload) -> tuple[str, Pieces]:
    """The rows of a file with their matches: JSON lines for JSON, and CSV for a table, by default."""
    if _is_json(upload, query.input_format):
        return _match_json(pool, query, upload)

    def read() -> tuple[tables.Table, Iterator[Part]]:
        if not (table := _table(upload, {"name": [query.column]}, "name", query.input_format)):
            raise EnelinkError(f"{BODY}: the table is empty")
        cells = ((0, row) for row in tables.all_rows(BODY, table, None))
        return table._replace(rows=iter(())), upload.parts(cells)

    deque(read()[1], 0)
    table, parts = read()
    format_ = query.format or "csv"
    head = rows.csv_header(matching.header_of(table, format_)) if format_ == "csv" else b""
    return format_, _answers(pool, upload, partial(_match_cells, query, table), parts, head)


def _within_memory(upload: Upload) -> Iterator[Annotated]:
    """A file's documents, while what the statistics keep of them fits: each id, and each distinct name."""
    most, kept, seen = STATS_MEMORY * upload.most_bytes, 0, set[int]()
    for part in upload.parts((item.line, item) for item in jsonl.read_jsonl(BODY, upload.lines())):
        for item in part.records:
            mentions = item.document.mentions
            names = {mention[2:7] for mention in mentions}  # From the text to the ids of the article.
            kept += _DOCUMENT_COST + (_ID_COST + len(str(item.document.id))) * (1 + len(names))
            for name in names:
                if (key := hash(name)) not in seen:
                    seen.add(key)
                    kept += _NAME_COST + len(str(name))
            kept += sum(len(mention.id) for mention in mentions if mention.id)
            if len(names) > len({name[0] for name in names}):  # A string with several senses is kept whole.
                kept += _MENTION_COST * len(mentions) + part.size // len(part.records)
            if kept > most:
                problem = f"the counts would need over {most:,} bytes; use `enelink corpus stats`"
                raise Refused(413, str(located(BODY, item.line, problem)))
            yield item


def stats(query: schemas.StatsStream, upload: Upload) -> tuple[str, Pieces]:
    """The statistics of a file of linked documents."""
    return query.format, (piece for piece in [described(_within_memory(upload), query)])
