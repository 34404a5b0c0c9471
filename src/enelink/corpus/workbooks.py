"""Excel's `.xlsx` files as rows of strings."""

import datetime
import re
import warnings
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import BadZipFile

from enelink.errors import EnelinkError

_DAMAGE = (BadZipFile, EOFError, LookupError, SyntaxError, TypeError, ValueError, zlib.error)
# XML cannot hold these, so a workbook writes them as _x000B_.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_ESCAPED = re.compile("_x(00[01][0-9A-F]|FFF[EF])_")
_MOST_ROWS, _LONGEST_CELL = 1_048_576, 32_767


def _shown(cell: Any) -> str:
    """A cell as text: a code keeps the zeros that its format shows, and a date is ISO 8601."""
    match value := cell.value:
        case None:
            return ""
        case str():
            return _ESCAPED.sub(lambda escape: chr(int(escape[1], 16)), value)
        case bool():
            return str(value).upper()
        case int() | float() if float(value).is_integer():
            padding = cell.number_format.replace("\\", "")
            if value < 0 or not re.fullmatch("0[0-]*", padding):
                return str(int(value))
            *head, last = padding.split("-")  # As in a postcode's 000-0000.
            digits = str(int(value)).zfill(padding.count("0"))
            if len(head) == 1:
                return f"{digits[: -len(last)]}-{digits[-len(last) :]}"
            return digits
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
        case datetime.date() | datetime.time():
            return value.isoformat()
    return str(value)


def read_sheets(path: Path) -> Iterator[tuple[str, Iterator[tuple[int, list[str]]]]]:
    """The name and the numbered rows of each visible sheet. A formula gives its saved result."""
    import openpyxl

    def damaged(error: Exception) -> EnelinkError:
        return EnelinkError(f"{path}: not an .xlsx workbook, or damaged or locked by a password ({error})")

    def rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
        sheet.reset_dimensions()  # Some programs state too few rows.
        try:
            for number, cells in enumerate(sheet.iter_rows(), 1):
                yield number, [_shown(cell) for cell in cells]
        except _DAMAGE as error:
            raise damaged(error) from None

    try:
        # The library warns of the styles and extensions that it passes over.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    except OSError as error:
        raise EnelinkError(f"cannot read {path}: {error.strerror or error}") from None
    except _DAMAGE as error:
        raise damaged(error) from None
    try:
        yield from ((sheet.title, rows(sheet)) for sheet in book.worksheets if sheet.sheet_state == "visible")
    finally:
        book.close()


def write_sheet(stream: BinaryIO, rows: Iterable[Sequence[Any]]) -> None:
    """A workbook of one sheet, in which every string is text and never a formula."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if len(value) > _LONGEST_CELL:
            raise EnelinkError(f"a workbook's cell holds {_LONGEST_CELL:,} characters; write CSV instead")
        text = WriteOnlyCell(sheet, _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value))
        text.data_type = "s"
        return text if value else None

    try:
        for number, row in enumerate(rows, 1):
            if number > _MOST_ROWS:
                raise EnelinkError(f"a sheet holds {_MOST_ROWS:,} rows; write CSV instead")
            sheet.append([cell(value) for value in row])
    except BaseException:
        sheet.close()
        raise
    book.save(stream)
