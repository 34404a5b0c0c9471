import numpy as np
import pytest

from enelink.classify import calibration, training
from enelink.classify.calibration import HeldOut, fit_to_gazetteer, importance_weights
from enelink.classify.features import STRUCTURED
from enelink.classify.priors import PRIOR

SHIPPED = training.default_pool(has_rules=True)


def pages(count, rules, title, page):
    """Pages on which each expert is sure of a class, and right with the given chance."""
    random = np.random.default_rng(0)
    classes = random.choice(len(PRIOR), count, p=PRIOR / PRIOR.sum(dtype=np.float64))
    one_hot = np.eye(len(PRIOR), dtype=np.float32)
    experts = [
        8 * one_hot[np.where(random.random(count) < right, classes, random.permutation(classes))]
        for right in (rules, title, page)
    ]
    log_odds = np.stack([*experts, np.broadcast_to(np.log(PRIOR), experts[0].shape)])
    return HeldOut(log_odds, one_hot[classes], np.full(count, STRUCTURED), np.ones(count, np.float32))


@pytest.mark.parametrize(("rules", "page"), [(0.6, 0.95), (0.95, 0.1)])
def test_the_better_expert_gets_the_greater_weight(rules, page):
    pool, report = fit_to_gazetteer(pages(600, rules, 0.3, page), SHIPPED)
    assert (pool.structured.page > pool.structured.rules) == (page > rules)
    assert (pool.text, pool.bare) == (SHIPPED.text, SHIPPED.bare)
    assert report["reweighted"]["accuracy"] == pytest.approx(max(rules, page), abs=0.04)


def test_the_gazetteer_cannot_raise_the_title_models_weight_or_move_the_priors():
    pool, report = fit_to_gazetteer(pages(600, 0.6, 1.0, 0.9), SHIPPED)
    assert report["weights"] == "fitted"
    assert (pool.structured.title, pool.structured.prior) == (SHIPPED.structured.title, 1)


def test_weights_that_do_worse_on_unseen_pages_are_not_kept(monkeypatch):
    worse = SHIPPED._replace(structured=SHIPPED.structured._replace(rules=0.1, page=2))
    monkeypatch.setattr(calibration, "fit_pool", lambda *_, **__: worse)
    pool, report = fit_to_gazetteer(pages(600, 0.95, 0.3, 0.1), SHIPPED)
    assert (pool, report["weights"]) == (SHIPPED, "shipped")


@pytest.mark.parametrize(("count", "scored"), [(10, False), (100, True)])
def test_few_pages_leave_the_weights_alone(count, scored):
    pool, report = fit_to_gazetteer(pages(count, 0.6, 0.3, 0.95), SHIPPED)
    assert (pool, "reweighted" in report) == (SHIPPED, scored)


def test_reweighting_gives_the_held_out_pages_the_others_traits():
    famous, others = np.repeat([0, 1], [900, 100])[:, None], np.repeat([0, 1], [2000, 2000])[:, None]
    weights = importance_weights(famous, others)
    assert np.average(famous[:, 0], weights=weights) == pytest.approx(0.5, abs=0.02)
    assert weights.sum() == pytest.approx(weights.sum() ** 2 / (weights @ weights))
