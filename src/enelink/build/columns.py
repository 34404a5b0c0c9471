"""Arrow columns as the arrays that kernels and the stored format use."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numba import njit

from enelink.build.workspace import atomic
from enelink.text.arrays import Bytes, Codes, Ints
from enelink.text.codes import Array, encode, exact_span_key, folding_table, span_key, starts_of

_STRINGS_AT_ONCE = 100_000


def utf8_of(column: pa.Array | pa.ChunkedArray) -> tuple[Ints, Bytes]:
    """The length in bytes of each string of a column, and all their bytes."""
    strings = pc.fill_null(column, "").cast(pa.large_string())
    if isinstance(strings, pa.ChunkedArray):
        strings = strings.combine_chunks()
    if not len(strings):
        return np.zeros(0, np.int64), np.zeros(0, np.uint8)
    _, offsets, content = strings.buffers()
    starts = np.frombuffer(offsets, np.int64)[strings.offset : strings.offset + len(strings) + 1]
    return np.diff(starts), np.frombuffer(content, np.uint8)[starts[0] : starts[-1]]


def codes_of(column: pa.Array | pa.ChunkedArray) -> tuple[Codes, Ints]:
    """The code points of a column's strings, and where each string starts."""
    lengths = pc.fill_null(pc.utf8_length(column), 0).to_numpy()
    return encode(str(utf8_of(column)[1].data, "utf-8")), starts_of(lengths)


@njit(cache=True)
def _keys(folding: Ints, codes: Codes, starts: Ints) -> tuple[Ints, Ints]:
    exact, folded = np.empty(len(starts) - 1, np.int64), np.empty(len(starts) - 1, np.int64)
    for at in range(len(starts) - 1):
        exact[at] = exact_span_key(codes, starts[at], starts[at + 1])
        folded[at] = span_key(folding, codes, starts[at], starts[at + 1])
    return exact, folded


def keys_of(column: pa.Array | pa.ChunkedArray) -> tuple[Ints, Ints]:
    """`exact_key` and `name_key` of each string of a column."""
    # In pieces, since code points take several times the room of the strings.
    starts = range(0, len(column) or 1, _STRINGS_AT_ONCE)
    pieces = [_keys(folding_table(), *codes_of(column.slice(at, _STRINGS_AT_ONCE))) for at in starts]
    exact, folded = map(np.concatenate, zip(*pieces, strict=True))
    return exact, folded


def write_table(path: Path, table: pa.Table) -> None:
    """Write a stage's result, whole or not at all."""
    with atomic(path) as temporary:
        pq.write_table(table, temporary, use_dictionary=False, write_statistics=False)


def write_array(path: Path, array: Array) -> None:
    """Write a stage's array, whole or not at all."""
    with atomic(path) as temporary:
        np.save(temporary, array)
