"""The experiments that vary what the classifier learns from: its features, or the number of titles."""

from dataclasses import dataclass
from itertools import combinations, count

from enelink.classify.paper_features import GROUPS
from enelink.experiments.trials import Split, Trial, Trials

ALL = frozenset(GROUPS)
_WORDS = frozenset({"T1"})
# The features that work before the paper had used.
_EARLIER = frozenset({"T1", "C17", "C18", "M19", "M21"})
_MOST_POINTS = 40


@dataclass(frozen=True)
class SelectionStep:
    """The accuracy on the validation titles once a group is removed. The first step removes none."""

    removed: str | None
    accuracy: float


@dataclass(frozen=True)
class CurvePoint:
    titles: int
    accuracy: float


def with_t1(trials: Trials, split: Split) -> dict[str, float]:
    """The accuracy of each group together with T1."""
    return trials.accuracies("Each feature with T1", {group: _WORDS | {group} for group in GROUPS}, split)


def families(trials: Trials, split: Split) -> dict[str, float]:
    """The accuracy of the title (T), content (C) and metadata (M) features, and of the earlier and new."""
    sets = {
        "+".join(letters): _WORDS | {group for group in GROUPS if group.startswith(letters)}
        for size in (1, 2, 3)
        for letters in combinations("TCM", size)
    }
    sets |= {"earlier": _EARLIER, "new": _WORDS | (ALL - _EARLIER)}
    return trials.accuracies("Families of features", sets, split)


def leave_one_out(trials: Trials, groups: frozenset[str], split: Split, stage: str) -> dict[str, float]:
    """The accuracy of `groups` without each of them."""
    return trials.accuracies(stage, {group: groups - {group} for group in GROUPS if group in groups}, split)


def backward_selection(trials: Trials, validation: Split) -> list[SelectionStep]:
    """Remove the group whose removal helps most, until none helps."""
    kept = ALL
    steps = [SelectionStep(None, trials.run("Backward selection", [Trial(kept, validation)])[0].accuracy)]
    while len(kept - trials.empty) > 1:
        without = leave_one_out(trials, kept, validation, f"Backward selection, round {len(steps)}")
        group = max(without, key=without.__getitem__)
        if without[group] <= steps[-1].accuracy:
            break
        kept -= {group}
        steps.append(SelectionStep(group, without[group]))
    return steps


def curve_sizes(titles: int) -> list[int]:
    """Round steps up to `titles`, at most 40 of them: 1,000 at a time for as many titles as the paper had."""
    steps = (digit * 10**power for power in count(1) for digit in (1, 2, 5))
    step = next(step for step in steps if titles <= step * _MOST_POINTS)
    return [*range(step, titles, step), titles]


def learning_curve(trials: Trials, groups: frozenset[str], split: Split) -> list[CurvePoint]:
    """The accuracy with more and more of the training titles."""
    sizes = curve_sizes(split.trained)
    answers = trials.run("Learning curve", [Trial(groups, split._replace(trained=size)) for size in sizes])
    return [CurvePoint(size, answered.accuracy) for size, answered in zip(sizes, answers, strict=True)]
