"""Fitting the experts' weights to labelled pages that the models were not trained on."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from enelink.classify.default import Pool, Weights, pooled
from enelink.classify.linear import Floats
from enelink.classify.priors import CONFUSION, PRIOR
from enelink.classify.softmax import softmax
from enelink.classify.threshold import DEFAULT_THRESHOLD

# Fewer labelled pages than this say too little to report on, or to move the weights for.
MIN_PAGES = 30
# The gazetteer's pages are unlike the rest, so it takes more of them, counted after reweighting.
MIN_GAZETTEER_PAGES = 200
# What it costs, in log-likelihood, to move a weight by 1 from where it starts.
_PENALTY = 10.0
_MAX_WEIGHT = 4.0
# Labelled pages are clearer cases than most, so they may not take away all doubt between similar classes.
_MIN_CONFUSION = 0.5
# The share of labels taken to be of another thing of the same name, which must not teach doubt.
_MISLABELLED = 0.02
_MAX_IMPORTANCE = 10.0  # Times the mean.


class HeldOut(NamedTuple):
    """`log_odds` is experts by pages by classes, and `allowed` is 1 for the classes that a label allows."""

    log_odds: Floats
    allowed: Floats
    forms: NDArray[np.int8]
    importance: Floats

    def take(self, pages: NDArray[np.bool_]) -> "HeldOut":
        return HeldOut(
            self.log_odds[:, pages], self.allowed[pages], self.forms[pages], self.importance[pages]
        )


def importance_weights(held_out: NDArray[np.integer], others: NDArray[np.integer]) -> Floats:
    """A weight for each held-out page that makes them resemble the other pages. Both are pages by traits.

    It is the odds that a page with those traits is one of the others, scaled so that the weights add up to
    the effective sample size.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import OneHotEncoder

    if len(held_out) < MIN_PAGES or len(others) < MIN_PAGES:
        return np.ones(len(held_out), np.float32)
    traits = sparse.csr_array(OneHotEncoder().fit_transform(np.concatenate([held_out, others])))
    model = LogisticRegression(max_iter=1000).fit(traits, np.arange(traits.shape[0]) >= len(held_out))
    odds = np.exp(model.decision_function(traits[: len(held_out)]))
    odds = odds.clip(max=_MAX_IMPORTANCE * odds.mean())
    return np.asarray(odds * odds.sum() / (odds @ odds), np.float32)


def fit_pool(pages: HeldOut, start: Pool, *, is_typical: bool) -> Pool:
    """The weights near `start` under which the labels are likeliest. A weight of 0 stays 0.

    The gazetteer's pages are not typical. They say nothing of how common each class is, so the prior's weight
    stays. Their titles are like those that the title model learnt, so its weight may only fall.
    """
    return Pool(
        *(_fit(pages.take(pages.forms == form), weights, is_typical) for form, weights in enumerate(start))
    )


def _with_noise(allowed: Floats) -> Floats:
    return np.asarray((1 - _MISLABELLED) * allowed + _MISLABELLED * (allowed @ PRIOR)[:, None], np.float32)


def _fit(pages: HeldOut, start: Weights, is_typical: bool) -> Weights:
    from scipy import optimize  # A small build does without this import.

    allowed = _with_noise(pages.allowed)
    confused = allowed @ CONFUSION.T - allowed

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        probabilities = softmax(np.einsum("e,epc->pc", weights[:-1], pages.log_odds)).astype(np.float64)
        likelihoods = allowed + weights[-1] * confused  # The chance of the label, given each class.
        right = (probabilities * likelihoods).sum(axis=1, keepdims=True)
        weighted = pages.importance[:, None] * probabilities
        by_expert = np.einsum("pc,epc->e", weighted * (1 - likelihoods / right), pages.log_odds)
        gradient, moved = np.append(by_expert, -(weighted * confused / right).sum()), weights - start
        return _PENALTY * moved @ moved - pages.importance @ np.log(
            right[:, 0]
        ), gradient + 2 * _PENALTY * moved

    bounds = dict.fromkeys(Weights._fields, (0.0, _MAX_WEIGHT)) | {"confusion": (_MIN_CONFUSION, 3.0)}
    if not is_typical:
        bounds |= {"prior": (start.prior, start.prior), "title": (0.0, start.title)}
    limits = [bounds[name] if weight else (0, 0) for name, weight in start._asdict().items()]
    return Weights(*optimize.minimize(loss, start, jac=True, bounds=limits).x.round(3).tolist())


def _probabilities(pages: HeldOut, pool: Pool) -> Floats:
    return pooled(list(pages.log_odds), np.array(pool, np.float32)[pages.forms])


def _scores(probabilities: Floats, allowed: Floats, importance: Floats) -> dict[str, Any]:
    right = allowed[np.arange(len(allowed)), probabilities.argmax(axis=1)]
    kept = probabilities.max(axis=1) >= DEFAULT_THRESHOLD

    def mean(values: NDArray[Any], weights: Floats = importance) -> float | None:
        return round(float(np.average(values, weights=weights)), 4) if weights.any() else None

    return {
        "accuracy": mean(right),
        "precision": mean(right, importance * kept),
        "coverage": mean(kept),
        "log_loss": mean(-np.log((probabilities * _with_noise(allowed)).sum(axis=1))),
    }


def fit_to_gazetteer(pages: HeldOut, default: Pool) -> tuple[Pool, dict[str, Any]]:
    """The weights to use, and the report on them.

    Fitted weights are kept only if those of each half of the pages do no worse on the other half than the
    default ones. The report's scores are from those halves.
    """
    report: dict[str, Any] = {"pages": len(pages.forms), "weights": "shipped"}
    if len(pages.forms) < MIN_PAGES:
        return default, report
    pool, probabilities = default, _probabilities(pages, default)
    scores = shipped = _scores(probabilities, pages.allowed, pages.importance)
    if pages.importance.sum() >= MIN_GAZETTEER_PAGES:
        fitted, odd = np.empty_like(probabilities), np.arange(len(pages.forms)) % 2 == 1
        for half in (odd, ~odd):
            fitted[half] = _probabilities(
                pages.take(half), fit_pool(pages.take(~half), default, is_typical=False)
            )
        new = _scores(fitted, pages.allowed, pages.importance)
        if new["log_loss"] < shipped["log_loss"] and new["accuracy"] >= shipped["accuracy"]:
            pool, probabilities, scores = fit_pool(pages, default, is_typical=False), fitted, new
            report |= {"weights": "fitted", "with_shipped_weights": shipped}
    return pool, report | {
        "effective_pages": round(float(pages.importance.sum())),
        "reweighted": scores,
        "unweighted": _scores(probabilities, pages.allowed, np.ones_like(pages.importance)),
    }
