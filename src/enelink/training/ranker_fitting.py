"""Fitting the ranker's weights to choices: a linear model beside a small hidden layer, by AdamW."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from enelink.linking.ranking.features import FEATURE_NAMES
from enelink.linking.ranking.model import RankerWeights
from enelink.text.arrays import Floats, Ints, Mask
from enelink.text.codes import frozen, starts_of

HIDDEN_UNITS = 64  # Of one model. Several are averaged, since each depends much on its seed.
_CHOICES_A_STEP = 256
_DROPOUT = 0.15  # Of the hidden units.


class Choices(NamedTuple):
    """Mention `m` has the rows of `features` from `starts[m]` on, NIL's first, and the answer `right[m]`."""

    features: NDArray[np.float16]
    starts: Ints
    right: Ints  # NIL's row also where the article exists and is no candidate,
    missed: Mask  # which this marks.
    weights: Floats

    @property
    def sizes(self) -> Ints:
        """How many rows each mention has."""
        return np.diff(self.starts, append=len(self.features))

    def take(self, mentions: Ints) -> "Choices":
        """Some of the mentions."""
        following = self.starts[np.minimum(mentions + 1, len(self.starts) - 1)]
        sizes = (
            np.where(mentions + 1 < len(self.starts), following, len(self.features)) - self.starts[mentions]
        )
        starts = starts_of(sizes)
        shift = self.starts[mentions] - starts[:-1]
        rows = np.arange(starts[-1]) + shift.repeat(sizes)
        right = self.right[mentions] - shift
        return Choices(self.features[rows], starts[:-1], right, self.missed[mentions], self.weights[mentions])

    def probabilities(self, scores: Floats) -> Floats:
        """Each candidate's probability among those of its mention."""
        sizes = self.sizes
        odds = np.exp(scores - np.maximum.reduceat(scores, self.starts).repeat(sizes))
        odds /= np.add.reduceat(odds, self.starts).repeat(sizes)
        return odds


class Schedule(NamedTuple):
    """How long and how fast to learn. `decay` pulls the weights back towards where they started, or 0."""

    epochs: int
    rate: float
    decay: float


def joined(batches: Sequence[Choices]) -> Choices:
    """Several batches as one."""
    shifts = starts_of([len(batch.features) for batch in batches])[:-1].repeat(
        [len(b.starts) for b in batches]
    )
    features, starts, right, missed, weights = map(np.concatenate, zip(*batches, strict=True))
    return Choices(features, starts + shifts, right + shifts, missed, weights)


class Quality(NamedTuple):
    """How well some weights choose: the share of right answers, and their mean negative log probability."""

    accuracy: float
    loss: float


def quality(weights: RankerWeights, batches: Sequence[Choices]) -> Quality:
    """Score weights on some choices."""
    right = loss = total = 0.0
    for batch in batches:
        features = batch.features.astype(np.float32)
        scores = (
            features @ weights.linear + np.maximum(features @ weights.into_hidden, 0) @ weights.out_of_hidden
        )
        probabilities = batch.probabilities(scores)
        best = probabilities[batch.right] == np.maximum.reduceat(probabilities, batch.starts)
        right += float(batch.weights @ (best & ~batch.missed))
        loss -= float(batch.weights @ np.log(probabilities[batch.right] + 1e-6))
        total += float(batch.weights.sum())
    return Quality(right / max(total, 1), loss / max(total, 1))


def _gradients(batch: Choices, weights: RankerWeights, random: np.random.Generator) -> list[Floats]:
    linear, into, out, no_article = weights
    features = batch.features.astype(np.float32)
    hidden = np.maximum(features @ into, 0)
    # A mention's candidates lose the same units, so that their scores stay comparable.
    kept = (random.random((len(batch.starts), len(out)), np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
    kept = kept.repeat(batch.sizes, axis=0)
    errors = batch.probabilities(features @ linear + (hidden * kept) @ out)
    errors[batch.right] -= 1
    errors *= batch.weights.repeat(batch.sizes)
    nil = features[batch.starts]
    nil_errors = (
        (1 / (1 + np.exp(-nil @ no_article)) - ~batch.missed) * batch.weights * (batch.right == batch.starts)
    )
    into_hidden = (features.T @ ((hidden > 0) * kept * errors[:, None])) * out
    return [errors @ features, into_hidden, errors @ (hidden * kept), nil_errors @ nil]


def _untrained(random: np.random.Generator) -> RankerWeights:
    into = random.normal(0, 0.15, (len(FEATURE_NAMES), HIDDEN_UNITS)).astype(np.float32)
    linear, no_article = np.zeros((2, len(FEATURE_NAMES)), np.float32)
    return RankerWeights(linear, into, np.zeros(HIDDEN_UNITS, np.float32), no_article)


def fit(
    choices: Choices, schedule: Schedule, start: RankerWeights | None = None, seed: int = 0
) -> RankerWeights:
    """The weights that best predict the right answers, going on from `start` if it is given."""
    random = np.random.default_rng(seed)
    weights = RankerWeights(*map(np.array, start)) if start else _untrained(random)
    anchors = start or RankerWeights(*map(np.zeros_like, weights))
    moments = [np.zeros((2, *table.shape), np.float32) for table in weights]
    decays = [schedule.decay * (name != "no_article") for name in weights._fields]  # That one cannot overfit.
    parts = max(len(choices.starts) // _CHOICES_A_STEP, 1)
    steps = [
        part
        for _ in range(schedule.epochs)
        for part in np.array_split(random.permutation(len(choices.starts)), parts)
    ]
    with threadpool_limits(1):  # Sums then come out the same on any number of cores.
        for step, mentions in enumerate(steps):
            rate = schedule.rate * min((step + 1) / 50, 1 - step / len(steps))
            gradients = _gradients(choices.take(mentions), weights, random)
            for table, anchor, decay, gradient, (mean, square) in zip(
                weights, anchors, decays, gradients, moments, strict=True
            ):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                table -= rate * (mean / (np.sqrt(square) + 0.02) + decay * (table - anchor))
    return RankerWeights(*map(frozen, weights))


def averaged(models: Sequence[RankerWeights]) -> RankerWeights:
    """One model whose scores are the mean of several models'."""
    linear, into, out, no_article = zip(*models, strict=True)
    means = (
        np.mean(linear, axis=0),
        np.hstack(into),
        np.hstack(out) / np.float32(len(models)),
        np.mean(no_article, axis=0),
    )
    return RankerWeights(*map(frozen, means))
