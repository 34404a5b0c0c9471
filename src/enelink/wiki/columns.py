"""Arrow columns made from spans of a buffer, with no Python object a value."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from numpy.typing import ArrayLike, NDArray

from enelink.wiki.lexicon import Bytes, Rows


def strings(buffer: Bytes, starts: ArrayLike, ends: ArrayLike) -> pa.Array:
    """The UTF-8 strings at some spans of a buffer."""
    firsts = np.ascontiguousarray(starts, np.int32)
    offsets = np.zeros(len(firsts) + 1, np.int32)
    np.cumsum(np.subtract(ends, firsts), out=offsets[1:])
    values = np.empty(offsets[-1], np.uint8)
    _gather(buffer, firsts, offsets, values)
    return pa.StringArray.from_buffers(len(firsts), pa.py_buffer(offsets), pa.py_buffer(values))


def lists(values: pa.Array, owners: Rows, count: int) -> pa.Array:
    """Values grouped into `count` lists. `owners` is sorted, and gives each value's list."""
    return pa.ListArray.from_arrays(np.searchsorted(owners, np.arange(count + 1)).astype(np.int32), values)


def distinct_lists(values: pa.Array, owners: Rows, count: int, limit: ArrayLike = 1 << 30) -> pa.Array:
    """Like `lists`, without nulls and repeats, and with at most `limit` values a list (or each list)."""
    codes = pc.dictionary_encode(values).indices.fill_null(-1).to_numpy().astype(np.int32)
    limits = np.broadcast_to(limit, count).astype(np.int32)
    keep = _first_distinct(codes, np.ascontiguousarray(owners, np.int32), limits, np.full_like(codes, -1))
    return lists(values.filter(keep), owners[keep], count)


def mask(condition: pa.Array) -> NDArray[np.bool_]:
    """An Arrow condition as a numpy one, false where it is null."""
    return np.array(condition.fill_null(False), np.bool_)


@njit(cache=True)
def characters_before(buffer: Bytes, starts: Rows, places: Rows) -> Rows:
    """How many code points lie between each start and its place. Places with one start are in order."""
    counts = places.copy()
    start = at = count = -1
    for index in range(len(places)):
        if starts[index] != start:
            start, at, count = starts[index], starts[index], 0
        for byte in buffer[at : places[index]]:
            count += byte & 0xC0 != 0x80
        at, counts[index] = places[index], count
    return counts


@njit(cache=True)
def _gather(buffer: Bytes, starts: Rows, offsets: Rows, values: Bytes) -> None:
    for index in range(len(starts)):
        source, target = buffer[starts[index] :], values[offsets[index] : offsets[index + 1]]
        for at in range(len(target)):
            target[at] = source[at]


@njit(cache=True)
def _first_distinct(codes: Rows, owners: Rows, limits: Rows, last_owner: Rows) -> NDArray[np.bool_]:
    """Which values to keep. `limits` counts down for each list; `last_owner` is by code."""
    keep = np.empty(len(codes), np.bool_)
    for index in range(len(codes)):
        code, owner = codes[index], owners[index]
        keep[index] = code >= 0 and last_owner[code] != owner and limits[owner] > 0
        if keep[index]:
            last_owner[code] = owner
            limits[owner] -= 1
    return keep
