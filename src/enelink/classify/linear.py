"""Linear models over named features.

Features travel as an Arrow table with a row for each page and a `list<string>` column for each group.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numba
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from enelink.ene.hierarchy import CLASSES

Floats = NDArray[np.float32]
STRINGS = pa.list_(pa.string())
# With 202 weights each, this many features take 120 MB.
MAX_FEATURES = 150_000


def feature_table(groups: Iterable[str], rows: Sequence[Sequence[Sequence[str]]]) -> pa.Table:
    """A table from each page's features, listed in the order of `groups`."""
    return pa.table(
        {group: pa.array([row[place] for row in rows], STRINGS) for place, group in enumerate(groups)}
    )


def no_features(size: int) -> pa.Array:
    """The column of a group that is switched off."""
    return pa.repeat(pa.scalar([], STRINGS), size)


@dataclass(frozen=True)
class Vocabulary:
    """The features that a model has weights for, numbered through one group after another."""

    groups: dict[str, pa.Array]

    @classmethod
    def of(cls, features: pa.Table, min_count: int = 1) -> "Vocabulary":
        """The features that occur often enough, and no more than the `MAX_FEATURES` commonest."""
        counted = {name: pc.value_counts(pc.list_flatten(features[name])) for name in features.column_names}
        counts = np.sort(np.concatenate([[0], *(group.field("counts") for group in counted.values())]))
        if len(counts) > MAX_FEATURES:
            min_count = max(min_count, int(counts[-MAX_FEATURES - 1]) + 1)
        return cls(
            {
                name: group.field("values").filter(pc.greater_equal(group.field("counts"), min_count))
                for name, group in counted.items()
            }
        )

    def __len__(self) -> int:
        return sum(map(len, self.groups.values()))

    def names(self) -> list[str]:
        return [f"{group}: {value}" for group, values in self.groups.items() for value in values.to_pylist()]

    def encode(self, features: pa.Table, *, balanced: bool) -> sparse.csr_array:
        """Pages by features. Values are 1, or if `balanced`, such that each group has length 1."""
        blocks = [sparse.csr_array((len(features), 0), dtype=np.float32)]
        for name, values in self.groups.items():
            column = features[name].combine_chunks()
            numbers = pc.index_in(column.flatten(), values).fill_null(-1).to_numpy()
            lengths = column.value_lengths().to_numpy()
            known = numbers >= 0
            rows = np.repeat(np.arange(len(column), dtype=np.int32), lengths)[known]
            block = sparse.csr_array(
                (np.ones(len(rows), np.float32), (rows, numbers[known])), shape=(len(column), len(values))
            )
            block.data[:] = np.repeat(lengths.clip(1) ** -0.5, np.diff(block.indptr)) if balanced else 1
            blocks.append(block)
        return sparse.hstack(blocks, format="csr")


@dataclass(frozen=True)
class LinearModel:
    """A weight for each feature and class. The last row of `weights` is the classes' bias."""

    vocabulary: Vocabulary
    weights: Floats

    def scores(self, encoded: sparse.csr_array) -> Floats:
        return np.asarray(encoded @ self.weights[:-1] + self.weights[-1], np.float32)

    def contributions(self, encoded: sparse.csr_array, classes: NDArray[np.integer]) -> sparse.csr_array:
        """What each feature of each page adds to the score of that page's class."""
        added = encoded.copy()
        added.data *= self.weights[encoded.indices, np.repeat(classes, np.diff(encoded.indptr))]
        return added

    def save(self, path: Path) -> None:
        columns = {name: pa.array([values], STRINGS) for name, values in self.vocabulary.groups.items()}
        weights = pa.ListArray.from_arrays([0, self.weights.size], self.weights.ravel())
        table = pa.table({**columns, "weights": weights})
        with pa.ipc.new_file(str(path), table.schema) as file:
            file.write_table(table)

    @classmethod
    def load(cls, path: Path) -> "LinearModel":
        """Map a saved model into memory, so that workers share it."""
        batch = pa.ipc.open_file(pa.memory_map(str(path))).get_batch(0)
        groups = {name: batch[name].flatten() for name in batch.schema.names}
        weights = groups.pop("weights").to_numpy().reshape(-1, len(CLASSES))
        return cls(Vocabulary(groups), weights)


def strongest(contributions: sparse.csr_array, count: int) -> tuple[NDArray[np.int32], Floats]:
    """Each row's largest positive entries, as columns (-1 where there are too few) and values."""
    columns = np.full((contributions.shape[0], count), -1, np.int32)
    values = np.zeros(columns.shape, np.float32)
    starts, indices = contributions.indptr.astype(np.int64), contributions.indices.astype(np.int32)
    _keep_strongest(starts, indices, contributions.data.astype(np.float32), columns, values)
    return columns, values


@numba.njit(cache=True)
def _keep_strongest(
    starts: NDArray[np.int64],
    indices: NDArray[np.int32],
    data: Floats,
    columns: NDArray[np.int32],
    values: Floats,
) -> None:
    """`starts`, `indices` and `data` are a CSR matrix. `columns` and `values` are kept sorted by value."""
    for row in range(len(columns)):
        for entry in range(starts[row], starts[row + 1]):
            place = columns.shape[1]
            while place > 0 and data[entry] > values[row, place - 1]:
                if place < columns.shape[1]:
                    columns[row, place], values[row, place] = columns[row, place - 1], values[row, place - 1]
                place -= 1
                columns[row, place], values[row, place] = indices[entry], data[entry]
