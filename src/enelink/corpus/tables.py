"""Tables as people save them: CSV, TSV, workbooks, JSON records, and the tables of a page."""

import codecs
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from enelink.corpus import delimited, jsonl, markup, workbooks
from enelink.corpus.files import BOM, OnError, decoded_lines, located, read_text, report
from enelink.corpus.names import format_of
from enelink.errors import EnelinkError, notify

LINES_SEARCHED = 30  # For the header, under titles and notes.

_FORMATS = ("csv", "tsv", "xlsx", "jsonl", "markdown", "html")
_SEPARATORS = ",\t;|"
_CONTENT = re.compile(rf'[^\s"{_SEPARATORS}]')
_RECORDS_SEARCHED = 1000  # For the keys of JSON records.
_BAR = re.compile("[|｜\r\n]")
# Not the comma of 1,000 or of Co., Ltd.
_PUNCTUATION = re.compile(r"[、､;；]|[,，](?!\d{3}(?!\d)| ?(?i:inc|ltd|llc|co|corp|jr)\b)")

Columns = Mapping[str, Sequence[str]]
Rows = Iterator[tuple[int, list[str]]]


class MissingColumnError(EnelinkError):
    """No row near the top of a table names a column that is required."""


class Table(NamedTuple):
    """A header as written, the positions of the columns that were asked for, and the numbered rows below."""

    header: list[str]
    positions: dict[str, int]
    rows: Rows
    separator: str | None = None

    @property
    def width(self) -> int:
        return len(self.header) or len(self.positions)

    def names(self) -> list[str]:
        """A name of its own for each column: `column_3` where the header has none, `name_2` for a repeat."""
        names: dict[str, None] = {}
        for number, cell in enumerate(self.header, 1):
            name = cell.strip() or f"column_{number}"
            while name in names:
                name += f"_{number}"
            names[name] = None
        return list(names)


class _Header(NamedTuple):
    """A row that may be the header. Line 0 stands for a table that has none."""

    line: int
    cells: list[str]
    positions: dict[str, int]
    separator: str


def spelling(header: str) -> str:
    """A header without its width, case and padding."""
    folded = unicodedata.normalize("NFKC", header[:200]).strip(f"{BOM}#\"' \t\r\n").casefold()
    return folded.replace(" ", "_").replace("-", "_")


def split_list(cell: str) -> list[str]:
    """The items of a cell that lists several. Where it has `|` or line breaks, an item may hold a comma."""
    items = (_BAR if _BAR.search(cell) else _PUNCTUATION).split(cell)
    return [item.strip() for item in items if item.strip()]


def _as_header(line: int, cells: list[str], columns: Columns, separator: str = "") -> _Header:
    spelled = [spelling(cell) for cell in cells]
    while spelled and not cells[len(spelled) - 1].strip():
        spelled.pop()
    positions: dict[str, int] = {}
    for name, accepted in columns.items():
        for header in map(spelling, accepted or [name]):
            if header in spelled and spelled.index(header) not in positions.values():
                positions[name] = spelled.index(header)
                break
    return _Header(line, cells[: len(spelled)], positions, separator)


def _choose_header(path: Path, rows: list[_Header], columns: Columns, required: Sequence[str]) -> _Header:
    rows = [row for row in rows if row.cells]
    if headed := [row for row in rows if all(name in row.positions for name in required)]:
        header = max(headed, key=lambda row: len(row.positions))
        spelled = [spelling(cell) for cell in header.cells]
        for position in header.positions.values():
            if spelled.count(spelled[position]) > 1:
                raise located(path, header.line, f"two columns are named {header.cells[position]!r}")
        return header
    first = [row for row in rows if row.line == rows[0].line]
    # Only a table of exactly the required columns, two or more, can be understood without a header.
    if len(required) > 1 and not any(row.positions for row in first):
        for row in first:
            if len(row.cells) == len(required):
                return _Header(0, [], {name: i for i, name in enumerate(required)}, row.separator)
    nearest = max(rows, key=lambda row: (len(row.positions), len(row.cells)))
    missing = next(name for name in required if name not in nearest.positions)
    wanted = " or ".join(map(repr, columns[missing][:6] or [missing]))
    shown = nearest if nearest.positions else max(first, key=lambda row: len(row.cells))
    found = ", ".join(repr(cell[:30]) for cell in shown.cells[:12])
    problem = f"no column is headed {wanted}; this row has {found}"
    raise MissingColumnError(*located(path, shown.line, problem).args)


def is_utf16(encoding: str) -> bool:
    """Whether an encoding is that of Excel's "Unicode text"."""
    return codecs.lookup(encoding).name.startswith("utf-16")


def delimited_table(
    path: Path,
    lines: delimited.Lines,
    columns: Columns,
    required: Sequence[str],
    *,
    format: str | None,
    encoding: str,
    verbatim: bool,
    on_error: OnError,
) -> Table | None:
    """`open_table` for the lines of a CSV or TSV file."""
    lines = dropwhile(lambda numbered: not _CONTENT.search(numbered[1]), lines)
    head = list(islice(lines, LINES_SEARCHED))
    if not head:
        return None
    separators = _SEPARATORS if format == "csv" else "\t" + _SEPARATORS.replace("\t", "")
    candidates = [
        _as_header(number, delimited.split_line(line, separator), columns, separator)
        for number, line in head
        for separator in separators
    ]
    header = _choose_header(path, candidates, columns, required)
    line = dict(head).get(header.line, "")
    width = len(delimited.split_line(line, header.separator)) or len(required)
    rows = delimited.read_rows(
        path,
        chain((pair for pair in head if pair[0] >= header.line), lines),
        header.separator,
        width,
        # Where the header has a space after its separators, that space is no part of a cell.
        trim=not verbatim or f"{header.separator} " in line,
        quoted=format == "csv" or is_utf16(encoding),
        on_error=on_error,
    )
    return Table(next(rows, (0, []))[1] if header.line else [], header.positions, rows, header.separator)


def _first_fitting(
    path: Path, grids: Iterator[tuple[str, Rows]], columns: Columns, required: Sequence[str]
) -> Table | None:
    """The first of a workbook's sheets, or of a page's tables, that has the required columns."""
    others: list[str] = []
    failures: list[MissingColumnError] = []

    def body(name: str, rows: Iterable[tuple[int, list[str]]], width: int) -> Rows:
        # Empty cells at the end of a row are not stored.
        yield from ((number, cells + [""] * (width - len(cells)) if cells else []) for number, cells in rows)
        others.extend(other for other, rest in grids if any(any(cells) for _, cells in rest))
        if others:
            notify(f"{path}: read {name!r} only, and passed over {', '.join(map(repr, others))}")

    for name, grid in grids:
        rows = dropwhile(lambda row: not "".join(row[1]).strip(), grid)
        if not (head := list(islice(rows, LINES_SEARCHED))):
            continue
        try:
            header = _choose_header(path, [_as_header(*row, columns) for row in head], columns, required)
        except MissingColumnError as error:
            failures.append(error)
            others.append(name)
            continue
        below = [row for row in head if row[0] > header.line]
        width = max([len(header.cells), *(len(_as_header(*row, {}).cells) for row in below)])
        cells = header.cells + [""] * (width - len(header.cells)) if header.line else []
        return Table(cells, header.positions, body(name, chain(below, rows), len(cells) or len(required)))
    if failures:
        raise failures[0]
    return None


def _as_cell(value: Any) -> str:
    if type(value) is list and all(type(item) is str for item in value):
        return "|".join([*value, ""] if len(value) == 1 and _PUNCTUATION.search(value[0]) else value)
    return "" if value is None else value if type(value) is str else orjson.dumps(value).decode()


def _records_table(
    path: Path, columns: Columns, required: Sequence[str], encoding: str, on_error: OnError
) -> Table | None:
    records = jsonl.read_objects(path, decoded_lines(path, encoding, on_error), on_error)
    head = list(islice(records, _RECORDS_SEARCHED))
    keys = dict.fromkeys(key for _, record in head for key in record)
    if not any(key.strip() for key in keys):
        return None
    header = _choose_header(path, [_as_header(head[0][0], list(keys), columns)], columns, required)

    def rows() -> Rows:
        for number, record in chain(head, records):
            if late := record.keys() - keys.keys():
                problem = f"{min(late)!r} is in none of the first {len(head):,} records; add it to the first"
                report(located(path, number, problem), on_error)
            else:
                yield number, [_as_cell(record.get(key)) for key in keys]

    return Table(list(keys), header.positions, rows())


def open_table(
    path: Path,
    columns: Columns,
    required: Sequence[str],
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    verbatim: bool = True,
    on_error: OnError = None,
) -> Table | None:
    """A file's table with all its rows, the empty ones too, or None if the file is empty.

    `columns` gives each name the headers that it accepts, best first. A file with no header must have
    exactly the `required` columns, two or more, in that order. The suffix gives the `format`.
    """
    if format not in (None, *_FORMATS):
        raise EnelinkError(f"a table's format is one of {', '.join(_FORMATS)}, not {format!r}")
    format = format or format_of(path)
    if format == "xlsx":
        return _first_fitting(path, workbooks.read_sheets(path), columns, required)
    if format in ("html", "markdown"):
        grids = markup.read_tables(path, read_text(path, encoding), format)
        if table := _first_fitting(path, grids, columns, required):
            return table
        raise EnelinkError(f"{path}: this page has no table")
    if format == "jsonl":
        return _records_table(path, columns, required, encoding, on_error)
    lines = decoded_lines(path, encoding, on_error)
    return delimited_table(
        path, lines, columns, required, format=format, encoding=encoding, verbatim=verbatim, on_error=on_error
    )


def _too_wide(table: Table, cells: list[str]) -> str | None:
    """The problem with a row that has more cells than its table has columns."""
    # Where every line ends with a separator, a cell too many moves into the empty last column.
    last = table.width - bool(table.separator and table.header and not table.header[-1].strip())
    if len(cells) <= table.width or not "".join(cells[last:]).strip():
        return None
    advice = f"quote a cell that holds {table.separator!r}" if table.separator else "head every column"
    return f"{len(cells)} cells for {table.width} columns; {advice}"


def all_rows(path: Path, table: Table, on_error: OnError) -> Iterator[list[str]]:
    """Every row, with a cell for each column. A blank line is a row only between those of a lone column."""
    width, blank_lines = table.width, 0
    for number, cells in table.rows:
        if not cells:
            blank_lines += width == 1
        elif problem := _too_wide(table, cells):
            report(located(path, number, problem), on_error)
        else:
            yield from ([""] for _ in range(blank_lines))
            blank_lines = 0
            yield cells if len(cells) == width else cells[:width] + [""] * (width - len(cells))


def filled_rows(path: Path, table: Table, required: Sequence[str], on_error: OnError) -> Rows:
    """The rows that hold something and reach the required columns, each with a cell for every column."""
    width = table.width
    for number, cells in table.rows:
        if not "".join(cells).strip() or (width > 1 and cells == table.header):
            continue
        if len(cells) == width:
            yield number, cells
            continue
        lacking = (f"this row has no {name}" for name in required if table.positions[name] >= len(cells))
        if problem := _too_wide(table, cells) or next(lacking, None):
            report(located(path, number, problem), on_error)
        else:
            yield number, cells[:width] + [""] * (width - len(cells))


def read_table(
    path: Path,
    columns: Columns,
    required: Sequence[str],
    *,
    encoding: str = "utf-8",
    on_error: OnError = None,
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not empty, as its line number and a cell for every name in `columns`.

    An absent column's cells are "". Cells are stripped, and a required one may not be empty.
    """
    table = open_table(path, columns, required, encoding=encoding, verbatim=False, on_error=on_error)
    if table is None:
        return
    for number, cells in filled_rows(path, table, required, on_error):
        row = dict.fromkeys(columns, "") | {name: cells[at].strip() for name, at in table.positions.items()}
        if lacking := next((name for name in required if not row[name]), None):
            report(located(path, number, f"this row has no {lacking}"), on_error)
        else:
            yield number, row
