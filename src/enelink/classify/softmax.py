"""Multinomial logistic regression on sparse features, by AdaGrad."""

from collections.abc import Mapping

import numba
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from enelink.classify.linear import Floats, LinearModel, Vocabulary

_RATE = 1.4
_EPOCHS = 5
# Starting the sums of squared gradients above zero keeps one example from deciding a rare feature's weight.
_DAMPING = 1.0


def normalised(masses: Floats) -> Floats:
    """Each row divided by its sum."""
    return np.asarray(masses / masses.sum(axis=1, keepdims=True), np.float32)


def softmax(scores: Floats) -> Floats:
    # The floor keeps out denormal numbers, which are many times slower to compute with.
    return normalised(np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30)))


def fit(
    features: pa.Table,
    targets: Floats,
    importance: Floats,
    *,
    bias: Floats,
    sources: Mapping[str, str],
    dropout: float,
    min_count: int,
) -> LinearModel:
    """Learn to give each page its row of `targets`, a distribution over the classes.

    `sources` names the part of a page that each group comes from. Each time an example is shown, each part
    is hidden with probability `dropout`, so that the model learns more than the rule that labelled it.
    """
    vocabulary = Vocabulary.of(features, min_count)
    encoded = vocabulary.encode(features, balanced=True)
    pa.default_memory_pool().release_unused()  # Counting the features took more than the weights will.
    parts = sorted(set(sources.values()))
    part_of = np.repeat(
        np.array([parts.index(sources[group]) for group in vocabulary.groups], np.int32),
        [len(values) for values in vocabulary.groups.values()],
    )
    weights = np.zeros((len(vocabulary) + 1, len(bias)), np.float32)
    weights[-1] = bias
    squares = np.full(len(vocabulary), _DAMPING, np.float32)
    matrix = encoded.indptr.astype(np.int64), encoded.indices.astype(np.int32), encoded.data
    random = np.random.default_rng(0)
    for _ in range(_EPOCHS):
        shown = random.random((len(targets), len(parts))) >= dropout
        order = random.permutation(np.flatnonzero(importance))
        _epoch(order, *matrix, part_of, shown, targets, importance, weights, squares, _RATE)
    return LinearModel(vocabulary, weights)


@numba.njit(cache=True, fastmath=True)
def _epoch(
    order: NDArray[np.int64],
    starts: NDArray[np.int64],
    indices: NDArray[np.int32],
    values: Floats,
    part_of: NDArray[np.int32],
    shown: NDArray[np.bool_],
    targets: Floats,
    importance: Floats,
    weights: Floats,
    squares: Floats,
    rate: float,
) -> None:
    """One pass over the examples, a CSR matrix. The bias, which is the last row of `weights`, stays fixed.

    `shown` is examples by parts, `part_of` gives each feature's part, and `squares` each feature's sum of
    squared gradients.
    """
    errors = np.empty(weights.shape[1], np.float32)
    for row in order:
        for kind in range(len(errors)):
            errors[kind] = weights[-1, kind]
        for entry in range(starts[row], starts[row + 1]):
            feature, value = indices[entry], values[entry]
            if shown[row, part_of[feature]]:
                for kind in range(len(errors)):
                    errors[kind] += value * weights[feature, kind]
        highest, total, size = errors.max(), np.float32(0), np.float32(0)
        for kind in range(len(errors)):
            errors[kind] = np.exp(errors[kind] - highest) if errors[kind] > highest - 14 else 0
            total += errors[kind]
        for kind in range(len(errors)):
            errors[kind] = importance[row] * (errors[kind] / total - targets[row, kind])
            size += errors[kind] * errors[kind]
        for entry in range(starts[row], starts[row + 1]):
            feature, value = indices[entry], values[entry]
            if shown[row, part_of[feature]]:
                squares[feature] += size * value * value
                step = np.float32(rate * value / np.sqrt(squares[feature]))
                for kind in range(len(errors)):
                    weights[feature, kind] -= step * errors[kind]
