"""The lines of a CSV or TSV file as rows of cells."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from enelink.corpus.files import OnError, is_damaged, located, report

_LONGEST_CELL = 2**31 - 1

Lines = Iterable[tuple[int, str]]


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line on its own, as a header's."""
    csv.field_size_limit(_LONGEST_CELL)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _unquoted(lines: Lines, separator: str, width: int) -> Iterator[tuple[int, list[str]]]:
    for number, whole in lines:
        if not is_damaged(whole):
            line = whole.rstrip("\r\n")
            yield number, line.split(separator) if width > 1 else [line] if line else []


def read_rows(
    path: Path, lines: Lines, separator: str, width: int, *, trim: bool, quoted: bool, on_error: OnError
) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, with the line that it starts on. A row that has a damaged line is left out whole.

    Spreadsheets quote their TSV, but other tools do not, and then a quote may be part of a text. `quoted`
    says that the file is known to be of the first kind. `trim` drops the spaces after a separator.
    """
    csv.field_size_limit(_LONGEST_CELL)
    lines = iter(lines)
    taken: list[tuple[int, str]] = []
    maybe_unquoted = separator == "\t" and not quoted

    def remembered() -> Iterator[str]:
        for numbered in lines:
            taken.append(numbered)
            yield numbered[1]

    reader = csv.reader(remembered(), delimiter=separator, strict=True, skipinitialspace=trim)
    while True:
        taken.clear()
        try:
            cells = next(reader, None)
        except csv.Error:
            if separator == "\t":
                yield from _unquoted(chain(taken, lines), separator, width)
            elif width == 1 and len(taken) == 1:
                yield from _unquoted(taken, separator, width)
            else:
                span = f" (the row runs to line {taken[-1][0]})" if len(taken) > 1 else ""
                problem = f'a quote is not closed, or is not doubled ("") inside a quoted cell{span}'
                report(located(path, taken[0][0], problem), on_error)
            continue
        if cells is None:
            return
        if maybe_unquoted and len(taken) > 1:
            widths = {line.count("\t") + 1 for _, line in taken if line.strip()}
            if width > 1 and widths == {width}:  # Each line is a whole row.
                yield from _unquoted(taken, separator, width)
                continue
            if width == 1 or (max(widths) <= width and any("\t" in cell for cell in cells)):
                problem = (
                    f"this and the lines to {taken[-1][0]} may be one quoted cell, or rows whose texts hold "
                    'quotes. For one cell, name the file .csv; for rows, quote those cells and double their "'
                )
                report(located(path, taken[0][0], problem), on_error)
                continue
        if width == 1 and "".join(cells[1:]).strip():  # A lone column's 1,000円 needs no quotes.
            yield from _unquoted([(taken[0][0], "".join(line for _, line in taken))], separator, width)
        elif not any(is_damaged(line) for _, line in taken):
            yield taken[0][0], cells
