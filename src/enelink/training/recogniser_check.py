"""How well a recogniser does on labelled sentences that it has not seen, and what its probabilities are
worth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from enelink.linking.groups import GROUP_OF, GROUPS
from enelink.linking.mentions import analysis
from enelink.linking.mentions.linear import calibrated
from enelink.linking.mentions.recogniser import Recogniser
from enelink.text.arrays import Floats, Mask
from enelink.training.recogniser import Example, Label

_SENTENCES_AT_ONCE = 500
_FIRMNESS = 3.0  # How strongly a calibration keeps to its start, where few mentions speak against that.


class Checked(NamedTuple):
    """The proper names that were found and can be judged, and how many were labelled."""

    group_probabilities: Floats
    right: Mask  # In span and in the likeliest group.
    labelled: int

    @property
    def f_score(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * int(self.right.sum()) / max(len(self.right) + self.labelled, 1)


def _is_name(label: Label) -> bool:
    return label.leaves is not None and bool((GROUP_OF[label.leaves] < GROUPS).any())


def _verdict(example: Example, start: int, end: int, group: int) -> bool | None:
    """Whether a mention is right, or None if the labels do not say."""
    near = [label for label in example.labels if label.start < end and start < label.end]
    if any(label.leaves is None for label in near) or not (near or example.complete):
        return None
    return any(label[:2] == (start, end) and group in GROUP_OF[label.leaves] for label in near)


def check(recogniser: Recogniser, examples: Sequence[Example]) -> Checked:
    """Compare what a recogniser finds with the labels."""
    probabilities, right = [], []
    for at in range(0, len(examples), _SENTENCES_AT_ONCE):
        batch = analysis.join([example.text for example in examples[at : at + _SENTENCES_AT_ONCE]])
        found = recogniser.find(batch)
        owners = np.searchsorted(batch.starts, found.offsets[:, 0], "right") - 1
        for (start, end), groups, owner in zip(found.offsets, found.group_probabilities, owners, strict=True):
            shift = batch.starts[owner]
            verdict = _verdict(
                examples[at + owner], start - shift, end - shift, int(groups[:GROUPS].argmax())
            )
            if groups[GROUPS] < 1 and verdict is not None:
                probabilities.append(groups)
                right.append(verdict)
    labelled = sum(_is_name(label) for example in examples for label in example.labels)
    return Checked(
        np.array(probabilities, np.float32).reshape(-1, GROUPS + 1), np.array(right, bool), labelled
    )


def fit_calibration(checked: Checked, start: Floats) -> Floats:
    """The numbers for `linear.calibrated` that best tell which of an uncalibrated recogniser's are
    right."""

    def loss(calibration: Floats) -> float:
        sure = calibrated(checked.group_probabilities.astype(float), calibration)[:, :GROUPS].max(axis=1)
        likelihood = np.log(np.where(checked.right, sure, 1 - sure) + 1e-9).sum()
        return float(_FIRMNESS * np.square(calibration - start).sum() - likelihood)

    return np.array(minimize(loss, start.astype(float), bounds=[(0.1, 2), (-3, 3), (0.1, 2)]).x, np.float32)
