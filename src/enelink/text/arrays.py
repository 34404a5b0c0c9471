"""Arrays by their element type."""

import enum

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]  # Offsets, keys, and whatever a kernel counts.
Ints32 = NDArray[np.int32]  # Stored rows, counts and hashed features.
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Bytes = NDArray[np.uint8]  # UTF-8, bit sets, classes and grades.
Codes = NDArray[np.uint32]  # Code points.
Mask = NDArray[np.bool_]


class Columns(enum.IntEnum):
    """Names for the columns of an array, in kernels too. `auto()` numbers them from 0."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[int]) -> int:
        return count
