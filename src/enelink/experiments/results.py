"""All that one run of the experiments found, and what the paper found."""

import tomllib
from dataclasses import dataclass
from typing import Any

import orjson

from enelink import data
from enelink.experiments.ablations import CurvePoint, SelectionStep
from enelink.experiments.scores import AtThreshold, Confusion, TypeScore

# The threshold at which the paper made its dictionary.
THRESHOLD = 0.5


@dataclass(frozen=True)
class LabelledSet:
    """`read` labels gave `titles` titles. Of the `training` ones, `validation` judge backward selection."""

    read: int
    dropped: dict[str, int]
    titles: int
    training: int
    validation: int
    test: int
    types: dict[str, int]


@dataclass(frozen=True)
class Dictionary:
    """The dump's `titles`, how many are confident `entries` with an ENE type, and those by type."""

    titles: int
    entries: int
    types: dict[str, int]


@dataclass(frozen=True)
class Results:
    """Accuracies are fractions, measured on the test titles except in `selection`.

    From `best_features` on, the classifier has the groups that `selection` did not remove.
    """

    dumps: list[str]
    labels: list[str]
    seed: int
    labelled: LabelledSet
    empty_groups: list[str]
    with_t1: dict[str, float]
    families: dict[str, float]
    all_features: float
    selection: list[SelectionStep]
    best_features: float
    leave_one_out: dict[str, float]
    by_type: list[TypeScore]
    confusions: list[Confusion]
    learning_curve: list[CurvePoint]
    thresholds: list[AtThreshold]
    dictionary: Dictionary

    @property
    def removed(self) -> list[str]:
        """The groups that backward selection removed, in its order."""
        return [step.removed for step in self.selection if step.removed]

    @property
    def at_threshold(self) -> AtThreshold:
        """Accuracy and coverage at the paper's threshold."""
        return next(point for point in self.thresholds if point.threshold == THRESHOLD)

    def to_json(self) -> bytes:
        """These fields, with the published figures under `paper`."""
        options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
        return orjson.dumps(vars(self) | {"paper": published()}, option=options)


def published() -> dict[str, Any]:
    """The paper's figures."""
    return tomllib.loads((data.FOLDER / "experiments" / "paper.toml").read_text(encoding="utf-8"))
