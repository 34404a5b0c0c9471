"""What Japanese words mean, as vectors. They are reduced from chiVe's; see docs/model-card.md."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from enelink import data
from enelink.text.codes import frozen
from enelink.text.kernels import kernel
from enelink.text.keys import scatter

NO_VECTOR = -1


class WordVectors(NamedTuple):
    """The commonest words have a row of `vectors` each, in order of frequency. Others share the nearest."""

    buckets: NDArray[np.int64]  # Where the keys with the same top 16 bits start.
    keys: NDArray[np.uint32]  # The low bits of the words' scattered keys, sorted.
    rows: NDArray[np.uint16]
    vectors: NDArray[np.int8]  # All of about the same length.


@cache
def word_vectors() -> WordVectors:
    """The shipped table."""
    with np.load(data.FOLDER / "ja" / "word-vectors.npz") as stored:
        keys, rows, vectors = stored["keys"], stored["rows"], stored["vectors"]
    buckets = np.append(keys.searchsorted(np.arange(1 << 16, dtype=np.uint32) << 16), len(keys))
    return WordVectors(frozen(buckets), frozen(keys), frozen(rows), frozen(vectors))


@kernel()
def vector_rows(table: WordVectors, words: NDArray[np.int64]) -> NDArray[np.int64]:
    """The row of `vectors` for each word's `name_key`, or `NO_VECTOR`."""
    buckets, keys, rows = table.buckets, table.keys, np.full(len(words), NO_VECTOR, np.int64)
    for at in range(len(words)):
        key = scatter(words[at]) & 0xFFFFFFFF
        for position in range(buckets[key >> 16], buckets[(key >> 16) + 1]):
            if keys[position] == key:
                rows[at] = table.rows[position]
    return rows
