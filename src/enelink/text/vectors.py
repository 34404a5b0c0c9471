"""Arithmetic on short vectors inside kernels. A loop is quicker once compiled, and numpy is before that."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from enelink.text.arrays import Floats
from enelink.text.kernels import kernel_or


def _add_scaled_with_numpy(out: Floats, vector: NDArray[Any], scale: float) -> None:
    out += np.float32(scale) * vector


@kernel_or(_add_scaled_with_numpy)
def add_scaled(out: Floats, vector: NDArray[Any], scale: float) -> None:
    """Add a multiple of a vector to `out`."""
    for at in range(len(out)):
        out[at] += np.float32(scale) * vector[at]


@kernel_or(np.dot)
def dot(first: Floats, second: Floats) -> float:
    """The dot product."""
    total = np.float32(0)
    for at in range(len(first)):
        total += first[at] * second[at]
    return float(total)
