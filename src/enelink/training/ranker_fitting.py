"""Fitting the ranker: a log-linear model first, then a small hidden layer for what that one misses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from enelink import data
from enelink.linking.ranking.features import FEATURE_NAMES
from enelink.linking.ranking.model import HIDDEN_UNITS, RankerWeights
from enelink.text.arrays import Floats, Ints
from enelink.text.codes import frozen, starts_of

_NEWTON_STEPS = 7
_FIRMNESS = 20.0  # How many examples' worth of evidence a firmness of 1 stands for, roughly.
_LEAST_FOR_HIDDEN = 3000  # With fewer mentions, a hidden layer learns only their accidents.
_EPOCHS, _RATE, _DECAY = 15, 0.006, 0.05
_LISTED = {name: (weight, firmness) for name, weight, firmness in data.rows("linking/ranker.tsv")}
_TABLE = [_LISTED.get(name, ("0", "1")) for name in FEATURE_NAMES]
_FIXED = np.array([firmness == "fixed" for *_, firmness in _TABLE])


class Choices(NamedTuple):
    """Mention `m` has the rows of `features` from `candidate_starts[m]` on, and the answer `right[m]`."""

    features: Floats
    candidate_starts: Ints
    right: Ints

    @classmethod
    def of(cls, features: Floats, sizes: Ints, places: Ints) -> "Choices":
        """From how many candidates each mention has, and the place of its right one among them."""
        candidate_starts = starts_of(sizes)[:-1]
        return cls(features, candidate_starts, candidate_starts + places)

    def probabilities(self, scores: Floats) -> Floats:
        """Each candidate's probability among those of its mention."""
        sizes = np.diff(self.candidate_starts, append=len(scores))
        odds = np.exp(scores - np.maximum.reduceat(scores, self.candidate_starts).repeat(sizes))
        odds /= np.add.reduceat(odds, self.candidate_starts).repeat(sizes)
        return odds


def _fit_linear(batches: Sequence[Choices]) -> Floats:
    """Newton's method, with each weight held near its untrained value as firmly as the table asks."""
    start = np.array([float(weight) for weight, _ in _TABLE])
    firmness = _FIRMNESS * np.array([1e9 if firm == "fixed" else float(firm) for *_, firm in _TABLE])
    weights, step, lowest = start, np.zeros(len(start)), np.inf
    for _ in range(_NEWTON_STEPS):
        trial = weights + step
        gradient, hessian = firmness * (trial - start), np.diag(firmness)
        loss = gradient @ (trial - start) / 2
        for batch in batches:
            probabilities = batch.probabilities(batch.features @ trial.astype(np.float32))
            # Candidates with next to no chance add nothing to the curvature.
            likely = np.flatnonzero(probabilities > 1e-3)
            features = batch.features[likely]
            weighted = features * probabilities[likely, None]
            expected = np.add.reduceat(weighted, likely.searchsorted(batch.candidate_starts))
            loss -= np.log(probabilities[batch.right] + 1e-30).sum()
            gradient += probabilities @ batch.features - batch.features[batch.right].sum(axis=0)
            hessian += weighted.T @ features - expected.T @ expected
        if loss < lowest:
            weights, step, lowest = trial, -np.linalg.solve(hessian, gradient), loss
        else:
            step /= 3
    return weights.astype(np.float32)


def _fit_hidden(batches: Sequence[Choices], linear: Floats) -> tuple[Floats, Floats]:
    """AdamW on the layer's two sets of weights. The fixed features stay out of it."""
    random = np.random.default_rng(0)
    into = random.normal(0, 0.2, (len(_TABLE), HIDDEN_UNITS)).astype(np.float32) * ~_FIXED[:, None]
    out = np.zeros(HIDDEN_UNITS, np.float32)
    moments = [np.zeros((2, *weights.shape), np.float32) for weights in (into, out)]
    order = np.concatenate([random.permutation(len(batches)) for _ in range(_EPOCHS)])
    for step, at in enumerate(order.tolist()):
        batch = batches[at]
        hidden = np.maximum(batch.features @ into, 0)
        errors = batch.probabilities(batch.features @ linear + hidden @ out)
        errors[batch.right] -= 1
        gradients = (
            (batch.features.T @ ((hidden > 0) * errors[:, None])) * out * ~_FIXED[:, None],
            errors @ hidden,
        )
        rate = _RATE * min((step + 1) / 50, 1 - step / len(order))
        for weights, gradient, (mean, square) in zip((into, out), gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.02 * (gradient**2 - square)
            weights -= rate * (mean / (np.sqrt(square) + 0.1) + _DECAY * weights)
    return into, out


def fit(batches: Sequence[Choices]) -> RankerWeights:
    """The weights that best predict the right answers. With no batches, the untrained ones."""
    into, out = np.zeros((len(_TABLE), HIDDEN_UNITS), np.float32), np.zeros(HIDDEN_UNITS, np.float32)
    with threadpool_limits(1):  # Sums then come out the same on any number of cores.
        linear = _fit_linear(batches)
        if sum(len(batch.right) for batch in batches) >= _LEAST_FOR_HIDDEN:
            into, out = _fit_hidden(batches, linear)
    return RankerWeights(*map(frozen, (linear, into, out)))
