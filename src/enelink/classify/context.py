"""Features from the labels of other pages: those that a page links to, and those in its categories."""

import zlib
from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from enelink.classify.linear import no_features
from enelink.ene.hierarchy import CLASSES

# A page's label is a place in `CLASSES`, or this.
UNLABELLED = 255
_FIRST_NEIGHBOURS = 3
_NEIGHBOURS = 12
_PURITIES = ("a third", "most", "nearly all")


class Members(NamedTuple):
    """For each category, by key: its labelled members, their commonest class, and how many have it."""

    keys: NDArray[np.int64]
    total: NDArray[np.int64]
    commonest: NDArray[np.int64]
    agreeing: NDArray[np.int64]


class Context(NamedTuple):
    """The labels of a whole wiki. Row r links to `neighbours[starts[r] : starts[r + 1]]`."""

    labels: NDArray[np.uint8]
    starts: NDArray[np.int64]
    neighbours: NDArray[np.int32]
    members: Members


def category_keys(categories: pa.ChunkedArray) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each category of each page: the page's place, and a key that leaves room for a label's byte."""
    lists = categories.combine_chunks()
    names = lists.flatten().dictionary_encode()
    encoded = names.dictionary.cast(pa.binary()).to_pylist()
    keys = np.array(
        [zlib.crc32(name) << 24 | (zlib.adler32(name) & 0xFFFF) << 8 for name in encoded], np.int64
    )
    return pc.list_parent_indices(lists).to_numpy(), keys[names.indices.to_numpy()]


def count_members(batches: Iterable[tuple[pa.ChunkedArray, NDArray[np.uint8]]]) -> Members:
    """Count from batches of pages, each given as their categories and their labels."""
    pairs = [
        np.zeros(1, np.int64)
    ]  # A category that no page has, so that look-ups never meet an empty table.
    for categories, labels in batches:
        pages, keys = category_keys(categories)
        pairs.append((keys | labels[pages])[labels[pages] != UNLABELLED])
    distinct, counts = np.unique(np.concatenate(pairs), return_counts=True)
    order = np.lexsort((-counts, distinct >> 8))
    distinct, counts = distinct[order], counts[order]
    keys, first = np.unique(distinct & ~0xFF, return_index=True)
    return Members(keys, np.add.reduceat(counts, first), distinct[first] & 0xFF, counts[first])


@cache
def _names(prefixes: tuple[str, ...]) -> pa.Array:
    return pa.array([f"{prefix} {name}" for prefix in prefixes for name in CLASSES])


def _lists(size: int, pages: NDArray[np.int64], values: pa.Array) -> pa.Array:
    return pa.ListArray.from_arrays(np.searchsorted(pages, np.arange(size + 1)), values)


def with_context(described: pa.Table, context: Context, without: Collection[str] = ()) -> pa.Table:
    """Add the groups `neighbours` and `members` to described pages that have a `row` column."""
    rows = described["row"].to_numpy()
    groups = {
        "neighbours": _neighbour_features(rows, context),
        "members": _member_features(rows, described["categories"], context),
    }
    for name, column in groups.items():
        described = described.append_column(name, no_features(len(rows)) if name in without else column)
    return described


def _neighbour_features(rows: NDArray[np.integer], context: Context) -> pa.Array:
    """The labels of each row's first links: by position for the very first, which often define the page."""
    counts = np.minimum(context.starts[rows + 1] - context.starts[rows], _NEIGHBOURS)
    pages, places = np.nonzero(np.arange(_NEIGHBOURS) < counts[:, None])
    linked = context.neighbours[context.starts[rows][pages] + places]
    labels = context.labels[linked]
    known = (labels != UNLABELLED) & (linked != rows[pages])
    names = _names((*(f"link {place + 1} is" for place in range(_FIRST_NEIGHBOURS)), "a later link is"))
    numbers = np.minimum(places, _FIRST_NEIGHBOURS) * len(CLASSES) + labels
    return _lists(len(rows), pages[known], names.take(numbers[known]))


def _member_features(rows: NDArray[np.integer], categories: pa.ChunkedArray, context: Context) -> pa.Array:
    """What the other members of each row's categories mostly are. The row's own label is left out."""
    members = context.members
    pages, keys = category_keys(categories)
    found = np.searchsorted(members.keys, keys).clip(max=len(members.keys) - 1)
    own = context.labels[rows[pages]]
    total = members.total[found] - (own != UNLABELLED)
    purity = (members.agreeing[found] - (own == members.commonest[found])) / (total + 1).clip(min=1)
    level = np.searchsorted([0.34, 0.6, 0.85], purity) - 1
    known = (members.keys[found] == keys) & (level >= 0)
    names = _names(tuple(f"{share} of a category are" for share in _PURITIES))
    return _lists(
        len(rows), pages[known], names.take((level * len(CLASSES) + members.commonest[found])[known])
    )
