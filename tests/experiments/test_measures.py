"""The experiments' arithmetic, on answers that are known."""

import numpy as np
import pyarrow as pa
import pytest

from enelink.build.workspace import Workspace
from enelink.ene.hierarchy import CLASS_INDEX
from enelink.experiments import ablations, scores
from enelink.experiments.examples import trials_on
from enelink.experiments.trials import Split, Trials


def classes(names):
    return np.array([CLASS_INDEX[name] for name in names.split()])


ANSWERS = scores.Answers(
    classes("City City City City Person God"),
    classes("City City Person Person Person Book"),
    np.array([0.9, 0.5, 0.6, 0.1, 0.95, 0.2]),
)


def test_scores_by_type():
    assert scores.by_type(ANSWERS) == [
        scores.TypeScore("City", 4, 2, 1.0, 0.5, 2 / 3),
        scores.TypeScore("Person", 1, 3, 1 / 3, 1.0, 0.5),
        scores.TypeScore("God", 1, 0, None, 0.0, 0.0),
        scores.TypeScore("Book", 0, 1, 0.0, None, 0.0),
    ]


def test_a_threshold_keeps_the_confidences_that_reach_it():
    points = {point.threshold: (point.accuracy, point.coverage) for point in scores.by_threshold(ANSWERS)}
    assert len(points) == 21
    assert [points[at] for at in (0, 0.5, 0.95, 1)] == [(0.5, 1), (0.75, 4 / 6), (1, 1 / 6), (None, 0)]


def test_confusions():
    assert scores.confusions(ANSWERS, "abcdef") == [
        scores.Confusion("City", "Person", 2, ["c", "d"]),
        scores.Confusion("God", "Book", 1, ["f"]),
    ]


def test_the_interval_is_wilsons():
    assert scores.interval(0.8, 100) == pytest.approx((0.7112, 0.8666), abs=1e-4)


def test_a_set_of_the_papers_size_gets_the_papers_split_and_steps():
    assert Split.of(49_956) == (39_965, 39_965, 49_956)
    assert Split.of(900_000).start == 890_000
    assert ablations.curve_sizes(39_956) == [*range(1000, 40_000, 1000), 39_956]
    assert ablations.curve_sizes(16) == [10, 16]
    assert len(ablations.curve_sizes(890_000)) <= 40


def test_backward_selection_removes_the_most_harmful_first_and_stops_at_a_tie():
    harm = {"T3": 5, "M21": 20, "M19": -30}

    class Scripted(Trials):
        def run(self, stage, trials):
            right = [50 - sum(harm.get(group, 0) for group in trial.groups) for trial in trials]
            return [scores.Answers(np.ones(100), np.arange(100) < count, np.ones(100)) for count in right]

    steps = ablations.backward_selection(Scripted(None, None, frozenset()), Split.of(100))
    assert [(step.removed, step.accuracy) for step in steps] == [(None, 0.55), ("M21", 0.75), ("T3", 0.8)]


def test_a_trial_with_no_features_answers_with_the_commonest_type(tmp_path):
    labels = classes("City Person City City Person").tolist()
    features = dict.fromkeys(ablations.ALL, pa.array([[]] * 5, pa.list_(pa.string())))
    examples = pa.table(features | {"label": labels, "allowed": [[label] for label in labels]})
    trials = trials_on(Workspace(tmp_path), examples)
    assert trials.accuracies("", {"all": ablations.ALL}, Split(3, 3, 5)) == {"all": 0.5}
