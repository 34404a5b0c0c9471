"""Lines of text put together from whole Arrow columns, with no Python step for each entry."""

import json
from collections.abc import Iterable, Mapping
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

_CONTROLS = "".join(map(chr, range(32)))


def _utf8(column: pa.Array) -> pa.Buffer:
    """The bytes of all the strings that are not null."""
    strings = column.drop_null()
    return pc.binary_join(pa.ListArray.from_arrays([0, len(strings)], strings), "")[0].as_buffer()


def joined(*parts: pa.Array | str) -> pa.Array:
    """The parts end to end, row by row. A row is null where any part is."""
    texts = [part if isinstance(part, str) else part.cast(pa.string()) for part in parts]
    return pc.binary_join_element_wise(*texts, "")


def separated(cells: Iterable[pa.Array], separator: str) -> pa.Array:
    """The cells of each row, with an empty one for a null."""
    texts = [cell.cast(pa.string()) for cell in cells]
    return pc.binary_join_element_wise(*texts, separator, null_handling="replace")


def replaced_where(column: pa.Array, pattern: str, replacement: pa.Array) -> pa.Array:
    """`replacement` in the rows that match a regular expression, and `column` in the others."""
    return pc.if_else(pc.match_substring_regex(column, pattern), replacement, column)


def quoted_where(column: pa.Array, pattern: str) -> pa.Array:
    """Quote, as CSV does, the cells that match a regular expression."""
    return replaced_where(column, pattern, joined('"', pc.replace_substring(column, '"', '""'), '"'))


def csv_cells(column: pa.Array) -> pa.Array:
    """Strings as RFC 4180 writes them."""
    return quoted_where(column, r'[",\r\n]')


def literals(column: pa.Array) -> pa.Array:
    """Strings in quotes, with the escapes that JSON and Turtle share."""
    column = column.cast(pa.string())
    present = _utf8(column).to_pybytes()
    for character in '\\"' + _CONTROLS:
        if character.encode() in present:
            column = pc.replace_substring(column, character, json.dumps(character)[1:-1])
    return joined('"', column, '"')


def decimals(column: pa.Array) -> pa.Array:
    """Confidences with four decimals and no exponent."""
    return column.cast(pa.decimal128(5, 4)).cast(pa.string())


def json_objects(fields: Mapping[str, pa.Array]) -> pa.Array:
    """An object a row, from columns of values that are JSON already."""
    members = [
        joined(f'"{name}":', column.cast(pa.string()).fill_null("null")) for name, column in fields.items()
    ]
    return joined("{", separated(members, ","), "}")


def looked_up(column: pa.Array, values: Mapping[str, str]) -> pa.Array:
    """The value for each string of a column, or null."""
    return pa.array(list(values.values())).take(pc.index_in(column.cast(pa.string()), pa.array(list(values))))


def write_lines(stream: BinaryIO, batches: Iterable[pa.Array], end: str = "\n") -> int:
    """Write the rows that are not null as UTF-8, and return how many there were."""
    written = 0
    for lines in batches:
        stream.write(_utf8(joined(lines, end)))
        written += len(lines) - lines.null_count
    return written
