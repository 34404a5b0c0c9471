"""The features behind each page's type, as a knowledge base stores them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

REASONS = 6
# A weight is stored in a byte, as a multiple of this.
_STEP = 0.05


def quantised(weights: NDArray[np.floating]) -> NDArray[np.uint8]:
    return np.asarray(np.ceil(weights / _STEP).clip(0, 255), np.uint8)


def stored(
    reasons: NDArray[np.int32], weights: NDArray[np.uint8], names: Sequence[str]
) -> dict[str, NDArray[Any]]:
    """Arrays for `explain`. `reasons` is rows by `REASONS`, and holds places in `names`, or -1."""
    used = np.zeros(len(names) + 1, bool)
    used[reasons] = True
    encoded = [name.encode() if keep else b"" for name, keep in zip(names, used.tolist(), strict=False)]
    return {
        "reasons": reasons,
        "reason_weights": weights,
        "reason_names": np.frombuffer(b"".join(encoded), np.uint8),
        "reason_starts": np.cumsum([0, *map(len, encoded)], dtype=np.int64),
    }


def explain(extra: Mapping[str, NDArray[Any]], row: int) -> list[tuple[str, float]]:
    """What spoke for a row's type, strongest first, each with roughly what it added to the log-odds.

    The list is empty for a knowledge base that was not classified, such as the starter.
    """
    if "reasons" not in extra:
        return []
    names, starts = extra["reason_names"], extra["reason_starts"]
    return [
        (names[starts[reason] : starts[reason + 1]].tobytes().decode(), round(int(weight) * _STEP, 2))
        for reason, weight in zip(extra["reasons"][row], extra["reason_weights"][row], strict=True)
        if reason >= 0
    ]
