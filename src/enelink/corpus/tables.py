"""CSV and TSV files as people and spreadsheets save them."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import NamedTuple

from enelink.corpus.files import BOM, OnError, located, read_lines, report
from enelink.errors import EnelinkError

_SEPARATORS = ",\t;|"
_CONTENT = re.compile(rf'[^\s"{_SEPARATORS}]')
_LINES_SEARCHED = 30
_LONGEST_CELL = 2**31 - 1

Columns = Mapping[str, Sequence[str]]


class MissingColumnError(EnelinkError):
    """No row near the top of a table names a column that is required."""


class _Layout(NamedTuple):
    separator: str
    positions: dict[str, int]
    header: list[str]
    header_line: int


def _spelling(cell: str) -> str:
    folded = unicodedata.normalize("NFKC", cell[:200]).strip(f"{BOM}#\"' \t\r\n").casefold()
    return folded.replace(" ", "_").replace("-", "_")


def _split(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _positions(cells: list[str], columns: Columns) -> dict[str, int]:
    spelled = [_spelling(cell) for cell in cells]
    positions: dict[str, int] = {}
    for name, spellings in columns.items():
        for spelling in map(_spelling, spellings or [name]):
            if spelling in spelled and spelled.index(spelling) not in positions.values():
                positions[name] = spelled.index(spelling)
                break
    return positions


def _layout(path: Path, head: list[tuple[int, str]], columns: Columns, required: Sequence[str]) -> _Layout:
    separators = _SEPARATORS if path.suffix.lower() == ".csv" else "\t" + _SEPARATORS.replace("\t", "")
    layouts = [
        _Layout(separator, _positions(cells, columns), cells, number)
        for number, line in head
        for separator in separators
        if (cells := _split(line, separator))
    ]
    if headed := [layout for layout in layouts if all(name in layout.positions for name in required)]:
        layout = max(headed, key=lambda layout: len(layout.positions))
        spelled = [_spelling(cell) for cell in layout.header]
        for position in layout.positions.values():
            if spelled.count(spelled[position]) > 1:
                raise located(path, layout.header_line, f"two columns are named {layout.header[position]!r}")
        return layout
    first = [layout for layout in layouts if layout.header_line == layouts[0].header_line]
    # A lone column, or one too many, might be anything; so might its first row be a header.
    if len(required) > 1 and not any(layout.positions for layout in first):
        for layout in first:
            if len(layout.header) == len(required):
                return _Layout(layout.separator, {name: i for i, name in enumerate(required)}, [], 0)
    nearest = max(layouts, key=lambda layout: (len(layout.positions), len(layout.header)))
    missing = next(name for name in required if name not in nearest.positions)
    wanted = " or ".join(map(repr, columns[missing] or [missing]))
    shown = nearest if nearest.positions else max(first, key=lambda layout: len(layout.header))
    found = ", ".join(repr(cell[:30]) for cell in shown.header[:12])
    problem = f"no column is headed {wanted}; this row has {found}"
    raise MissingColumnError(*located(path, shown.header_line, problem).args)


def _records(
    path: Path, lines: Iterable[tuple[int, str]], separator: str, trim: bool, on_error: OnError
) -> Iterator[tuple[int, list[str]]]:
    """Each record's cells, with the line that it starts on."""
    lines = iter(lines)
    taken: list[tuple[int, str]] = []

    def remembered() -> Iterator[str]:
        for numbered in lines:
            taken.append(numbered)
            yield numbered[1]

    reader = csv.reader(remembered(), delimiter=separator, strict=True, skipinitialspace=trim)
    while True:
        taken.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            if separator == "\t":
                # Spreadsheets quote their TSV; other tools do not, and their cells may start with a quote.
                for number, line in chain(taken, lines):
                    yield number, line.rstrip("\r\n").split("\t")
                return
            span = f" (the row runs to line {taken[-1][0]})" if len(taken) > 1 else ""
            problem = f'a quote is not closed, or is not doubled ("") inside a quoted cell{span}'
            report(located(path, taken[0][0], problem), on_error)
        else:
            yield taken[0][0], cells


def read_table(
    path: Path,
    columns: Columns,
    required: Sequence[str],
    *,
    encoding: str = "utf-8",
    verbatim: Sequence[str] = (),
    on_error: OnError = None,
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not empty, as its line number and a cell for every name in `columns`.

    `columns` gives each name the headers that it accepts, best first. An absent column's cells are "".
    Cells are stripped and a required one may not be empty, except in the `verbatim` columns. A file with
    no header must have exactly the `required` columns, two or more, in that order.
    """
    csv.field_size_limit(_LONGEST_CELL)
    lines = dropwhile(lambda numbered: not _CONTENT.search(numbered[1]), read_lines(path, encoding, on_error))
    head = list(islice(lines, _LINES_SEARCHED))
    if not head:
        return
    layout = _layout(path, head, columns, required)
    body = chain((pair for pair in head if pair[0] >= layout.header_line), lines)
    # Where the header has a space after its separators, that space is no part of a cell.
    trim = not verbatim or f"{layout.separator} " in dict(head).get(layout.header_line, "")
    records = _records(path, body, layout.separator, trim, on_error)
    header = next(records)[1] if layout.header else []
    width = len(header) or len(required)
    for number, cells in records:
        if not "".join(cells).strip() or (width > 1 and cells == header):
            continue
        row = dict.fromkeys(columns, "")
        for name, position in layout.positions.items():
            if position < len(cells):
                row[name] = cells[position] if name in verbatim else cells[position].strip()
        lacking = [
            name
            for name in required
            if layout.positions[name] >= len(cells) or not (row[name] or name in verbatim)
        ]
        if "".join(cells[width:]).strip():
            problem = f"{len(cells)} cells for {width} columns; quote a cell that holds {layout.separator!r}"
            report(located(path, number, problem), on_error)
        elif lacking:
            report(located(path, number, f"this row has no {lacking[0]}"), on_error)
        else:
            yield number, row
