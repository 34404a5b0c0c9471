"""Scores as probabilities, for the kernels of both models."""

import numpy as np

from enelink.text.arrays import Doubles, Floats
from enelink.text.kernels import kernel


@kernel()
def softmax(scores: Floats | Doubles) -> float:
    """Turn scores into probabilities in place, and return the log of their normaliser."""
    top, total = -np.inf, 0.0
    for score in scores:
        top = max(top, score)
    for at in range(len(scores)):
        scores[at] = np.exp(scores[at] - top)
        total += scores[at]
    for at in range(len(scores)):
        scores[at] /= total
    return top + np.log(total)  # type: ignore[no-any-return]
