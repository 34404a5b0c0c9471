"""What a classifier's answers for the test titles add up to."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from enelink.ene.hierarchy import CLASSES

_THRESHOLD_STEPS = 20
_EXAMPLES = 3


class Answers(NamedTuple):
    """For each title, classes as places in `CLASSES`. Where a label allows the answer, that is the gold."""

    gold: NDArray[np.integer]
    given: NDArray[np.integer]
    confidence: NDArray[np.floating]

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.gold == self.given))


@dataclass(frozen=True)
class TypeScore:
    """`precision` is None for a type that was never the answer, and `recall` for one that no title has."""

    type: str
    titles: int
    answers: int
    precision: float | None
    recall: float | None
    f: float


@dataclass(frozen=True)
class AtThreshold:
    """`accuracy` is None where no answer is confident enough."""

    threshold: float
    accuracy: float | None
    coverage: float


@dataclass(frozen=True)
class Confusion:
    """Titles of the type `gold` that were given another."""

    gold: str
    given: str
    titles: int
    examples: list[str]


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def by_type(answers: Answers) -> list[TypeScore]:
    """Each type that a title has or was given, the commonest first."""
    counts = (
        np.bincount(classes, minlength=len(CLASSES)).tolist()
        for classes in (answers.gold, answers.given, answers.gold[answers.gold == answers.given])
    )
    scores = [
        TypeScore(name, gold, given, _share(right, given), _share(right, gold), 2 * right / (gold + given))
        for name, gold, given, right in zip(CLASSES, *counts, strict=True)
        if gold or given
    ]
    return sorted(scores, key=lambda score: -score.titles)


def by_threshold(answers: Answers) -> list[AtThreshold]:
    """Accuracy and coverage for thresholds from 0 to 1 in steps of 0.05."""
    right = answers.gold == answers.given
    points = []
    for step in range(_THRESHOLD_STEPS + 1):
        kept = right[answers.confidence >= step / _THRESHOLD_STEPS]
        points.append(
            AtThreshold(step / _THRESHOLD_STEPS, _share(int(kept.sum()), len(kept)), len(kept) / len(right))
        )
    return points


def confusions(answers: Answers, titles: Sequence[str]) -> list[Confusion]:
    """Each pair of a type and a wrong answer for it, the commonest first."""
    pairs = defaultdict(list)
    for title, gold, given in zip(titles, answers.gold.tolist(), answers.given.tolist(), strict=True):
        if gold != given:
            pairs[CLASSES[gold], CLASSES[given]].append(title)
    found = [
        Confusion(*pair, len(mistaken), mistaken[:_EXAMPLES]) for pair, mistaken in sorted(pairs.items())
    ]
    return sorted(found, key=lambda confusion: -confusion.titles)


def interval(accuracy: float, titles: int) -> tuple[float, float]:
    """Wilson's 95% interval for an accuracy measured on so many titles."""
    spread = 1.96**2 / titles
    middle = accuracy + spread / 2
    margin = math.sqrt(spread * accuracy * (1 - accuracy) + spread**2 / 4)
    return (middle - margin) / (1 + spread), (middle + margin) / (1 + spread)
