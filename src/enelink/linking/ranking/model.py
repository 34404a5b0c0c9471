"""The choice among a mention's candidates and NIL."""

from typing import NamedTuple

import numpy as np

from enelink.errors import EnelinkError
from enelink.kb.store import Arrays
from enelink.linking.candidates.sources import ROW
from enelink.linking.ranking.features import FEATURE_NAMES
from enelink.linking.softmax import softmax
from enelink.text.arrays import Doubles, Floats, Ints
from enelink.text.codes import frozen
from enelink.text.kernels import kernel

HIDDEN_UNITS = 32


class RankerWeights(NamedTuple):
    """A weight for each feature, and those into and out of a hidden layer of rectified units."""

    linear: Floats
    into_hidden: Floats
    out_of_hidden: Floats


def to_arrays(weights: RankerWeights) -> Arrays:
    """Weights as they are stored: with the names of their features."""
    return weights._asdict() | {"features": np.frombuffer(" ".join(FEATURE_NAMES).encode(), np.uint8)}


def from_arrays(arrays: Arrays) -> RankerWeights:
    """Stored weights, matched to today's features by name. A feature that is newer than they are gets 0."""
    stored = str(arrays["features"].data, "utf-8").split()
    if unknown := sorted(set(stored) - set(FEATURE_NAMES)):
        raise EnelinkError(
            f"the knowledge base's ranker has features that this version lacks ({', '.join(unknown)}); "
            "upgrade enelink, or make it again with `enelink build`"
        )
    columns = [FEATURE_NAMES.index(name) for name in stored]
    linear, into = (
        np.zeros(len(FEATURE_NAMES), np.float32),
        np.zeros((len(FEATURE_NAMES), HIDDEN_UNITS), np.float32),
    )
    linear[columns], into[columns] = arrays["linear"], arrays["into_hidden"]
    return RankerWeights(frozen(linear), frozen(into), arrays["out_of_hidden"])


@kernel(fastmath=True)
def probabilities(features: Floats, candidate_starts: Ints, weights: RankerWeights) -> Doubles:
    """Each candidate's probability among those of its mention."""
    linear, into, out = weights
    scores, hidden = np.zeros(len(features)), np.zeros(HIDDEN_UNITS, np.float32)
    for at in range(len(features)):
        for feature in range(len(linear)):
            value = features[at, feature]
            if value:
                scores[at] += value * linear[feature]
                for unit in range(HIDDEN_UNITS):
                    hidden[unit] += value * into[feature, unit]
        for unit in range(HIDDEN_UNITS):
            scores[at] += max(hidden[unit], 0) * out[unit]
            hidden[unit] = 0
    for mention in range(len(candidate_starts) - 1):
        softmax(scores[candidate_starts[mention] : candidate_starts[mention + 1]])
    return scores


@kernel()
def likeliest(candidates: Ints, candidate_starts: Ints, probabilities: Doubles) -> tuple[Ints, Doubles]:
    """The row of each mention's answer, and its probability."""
    rows, confidence = np.empty(len(candidates), np.int64), np.empty(len(candidates))
    for mention in range(len(candidates)):
        best = np.argmax(probabilities[candidate_starts[mention] : candidate_starts[mention + 1]])
        rows[mention], confidence[mention] = (
            candidates[mention, best, ROW],
            probabilities[candidate_starts[mention] + best],
        )
    return rows, confidence
