"""The choice among a mention's candidates and NIL."""

from functools import cache
from typing import NamedTuple

import numpy as np

from enelink import data
from enelink.errors import EnelinkError
from enelink.kb.names import NO_ARTICLE
from enelink.kb.store import Arrays
from enelink.linking.candidates.sources import ROW
from enelink.linking.ranking.features import FEATURE_NAMES
from enelink.linking.softmax import softmax
from enelink.text.arrays import Doubles, Floats, Ints
from enelink.text.codes import frozen
from enelink.text.kernels import kernel
from enelink.text.vectors import add_scaled

SHIPPED = data.FOLDER / "linking" / "ranker.npz"
# In raw text a wrong link costs more than a missing one: over twice as much, at this probability.
LEAST_TO_LINK = 0.7
LEAST_WITH_STARTER = 0.8  # There, NIL does not say that Wikipedia has no article, so it misleads less.
LEAST_FOR_COMMON_NOUN = 0.5  # One with no article is not reported at all.
_BY_FEATURE = ("linear", "into_hidden", "no_article")


class RankerWeights(NamedTuple):
    """A weight for each feature, and those into and out of a hidden layer of rectified units."""

    linear: Floats
    into_hidden: Floats
    out_of_hidden: Floats
    # A logistic model on NIL's features: given that no candidate is right, no other article is either.
    no_article: Floats


def to_arrays(weights: RankerWeights) -> Arrays:
    """Weights as they are stored: with the names of their features."""
    return weights._asdict() | {"features": np.frombuffer(" ".join(FEATURE_NAMES).encode(), np.uint8)}


def from_arrays(arrays: Arrays) -> RankerWeights:
    """Stored weights, matched to today's features by name. A feature that is newer than they are gets 0."""
    stored, columns = (
        str(arrays["features"].data, "utf-8").split(),
        {n: at for at, n in enumerate(FEATURE_NAMES)},
    )
    if unknown := [name for name in stored if name not in columns]:
        raise EnelinkError(
            f"the knowledge base's ranker has features that this version lacks ({', '.join(unknown[:5])}); "
            "upgrade enelink, or make it again with `enelink build`"
        )
    weights = {"out_of_hidden": arrays["out_of_hidden"]}
    for name in _BY_FEATURE:
        weights[name] = np.zeros((len(columns), *arrays[name].shape[1:]), np.float32)
        weights[name][[columns[feature] for feature in stored]] = arrays[name]
    return RankerWeights(**{name: frozen(array) for name, array in weights.items()})


@cache
def shipped() -> RankerWeights:
    """The weights that `train/ranker.py` made. A knowledge base has its own only where those did better."""
    with np.load(SHIPPED) as arrays:
        return from_arrays(dict(arrays))


@kernel(fastmath=True)
def probabilities(features: Floats, candidate_starts: Ints, weights: RankerWeights) -> Doubles:
    """Each candidate's probability among those of its mention."""
    linear, into, out, _ = weights
    scores, hidden = np.zeros(len(features)), np.zeros(len(out), np.float32)
    used = np.empty(len(linear) + 1, np.int64)
    for mention in range(len(candidate_starts) - 1):
        first, last = candidate_starts[mention], candidate_starts[mention + 1]
        for at in range(first, last if last - first > 1 else 0):
            count = 0
            for feature in range(len(linear)):
                used[count] = feature
                count += features[at, feature] != 0
            for feature in used[:count]:
                scores[at] += features[at, feature] * linear[feature]
                add_scaled(hidden, into[feature], features[at, feature])
            for unit in range(len(out)):
                scores[at] += max(hidden[unit], 0) * out[unit]
                hidden[unit] = 0
        softmax(scores[first:last])
    return scores


@kernel()
def choose(
    tables: Ints, starts: Ints, probabilities: Doubles, features: Floats, no_article: Floats, least: Doubles
) -> tuple[Ints, Doubles]:
    """Each mention's row and its probability. An article's must exceed the mention's `least`."""
    rows, confidence = np.empty(len(tables), np.int64), np.empty(len(tables))
    for mention in range(len(tables)):
        first, log_odds = starts[mention], 0.0
        for feature in range(len(no_article)):
            log_odds += features[first, feature] * no_article[feature]
        rows[mention], confidence[mention] = NO_ARTICLE, probabilities[first] / (1 + np.exp(-log_odds))
        for at in range(first + 1, starts[mention + 1]):
            if probabilities[at] > max(least[mention], confidence[mention]):
                rows[mention], confidence[mention] = tables[mention, at - first, ROW], probabilities[at]
    return rows, confidence
