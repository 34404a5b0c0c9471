"""Trials: the paper's classifier, trained on some features of some titles and tried on others."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from enelink.build.workspace import Workspace, atomic
from enelink.classify import paper
from enelink.experiments.scores import Answers

_MOST_HELD_OUT = 10_000


class Split(NamedTuple):
    """Train on the examples before `trained`, and try those from `start` to `end`."""

    trained: int
    start: int
    end: int

    @classmethod
    def of(cls, examples: int) -> "Split":
        """Hold out the last fifth of the first so many examples, or the paper's 10,000 if that is fewer."""
        trained = examples - min(_MOST_HELD_OUT, examples // 5)
        return cls(trained, trained, examples)


class Trial(NamedTuple):
    groups: frozenset[str]
    split: Split


def _try(path: Path, examples: Path, groups: list[str], split: Split) -> None:
    table = pa.ipc.open_file(pa.memory_map(str(examples))).read_all()
    training, tried = table[: split.trained], table[split.start : split.end]
    # On a machine whose cores are all at work, BLAS's threads make LIBLINEAR many times slower.
    with threadpool_limits(1):
        model = paper.train(training.select(groups), training["label"].to_numpy())
    probabilities = paper.predict(model, tried.select(groups))
    given = probabilities.argmax(axis=1)
    allowed = [
        answer in classes
        for answer, classes in zip(given.tolist(), tried["allowed"].to_pylist(), strict=True)
    ]
    gold = np.where(allowed, given, tried["label"].to_numpy())
    with atomic(path) as temporary:
        np.savez(temporary, gold=gold, given=given, confidence=probabilities.max(axis=1))


@dataclass(frozen=True)
class Trials:
    """Runs trials on a workspace's workers, and none of them twice.

    `examples` is an Arrow file of titles in random order, which the workers map. It has a column for each
    feature group, the `label`, and the classes that are `allowed` as answers. The `empty` groups have no
    feature for any title, so trials that differ only in those are one trial.
    """

    workspace: Workspace
    examples: Path
    empty: frozenset[str]

    def _task(self, trial: Trial) -> tuple[Path, Path, list[str], Split]:
        groups = sorted(trial.groups - self.empty)
        name = hashlib.sha256(repr((groups, trial.split)).encode()).hexdigest()
        return self.workspace.folder / "trials" / f"{name}.npz", self.examples, groups, trial.split

    def run(self, stage: str, trials: Sequence[Trial]) -> list[Answers]:
        """Each trial's answers. `stage` names them in the progress display."""
        tasks = [self._task(trial) for trial in trials]
        self.workspace.run(stage, _try, list({task[0]: task for task in tasks}.values()))
        answers = []
        for path, *_ in tasks:
            with np.load(path) as saved:
                answers.append(Answers(**saved))
        return answers

    def accuracies(self, stage: str, sets: dict[str, frozenset[str]], split: Split) -> dict[str, float]:
        """The accuracy of each named set of feature groups."""
        answers = self.run(stage, [Trial(groups, split) for groups in sets.values()])
        return {name: answered.accuracy for name, answered in zip(sets, answers, strict=True)}
