"""Choosing among overlapping spans from the recogniser, the rules and the user's own entities."""

import numpy as np

from enelink.text.arrays import Ints, Mask
from enelink.text.kernels import kernel


@kernel()
def keep_longest(offsets: Ints, characters: int) -> Mask:
    """Which spans stay when the longer of two that overlap wins, and on a tie the earlier in the list."""
    taken, kept = np.zeros(characters, np.bool_), np.zeros(len(offsets), np.bool_)
    for span in np.argsort(offsets[:, 0] - offsets[:, 1], kind="mergesort"):
        if not taken[offsets[span, 0] : offsets[span, 1]].any():
            taken[offsets[span, 0] : offsets[span, 1]] = kept[span] = True
    return kept
