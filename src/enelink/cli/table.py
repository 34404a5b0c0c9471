"""Plain tables for a terminal."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import zip_longest

# Users' text must not move the cursor or break a row.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def _width(cell: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in cell)


def _cell(value: object) -> str:
    return (
        f"{value:.3f}" if isinstance(value, float) else "" if value is None else _CONTROL.sub(" ", str(value))
    )


def table(rows: Iterable[Sequence[object]], widths: list[int] | None = None) -> str:
    """Rows in aligned columns, each ending in a newline.

    To print one table in parts, pass the same list as `widths`: a column then never gets narrower.
    """
    cells = [[_cell(value) for value in row] for row in rows]
    needed = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    widths = [] if widths is None else widths
    widths[:] = map(max, zip_longest(needed, widths, fillvalue=0))
    padded = ("  ".join(c + " " * (w - _width(c)) for c, w in zip(row, widths, strict=True)) for row in cells)
    return "".join(line.rstrip() + "\n" for line in padded)
