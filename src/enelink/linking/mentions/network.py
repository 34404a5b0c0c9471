"""The shipped network, run with numpy. `train/student.py` trains it, and docs/model-card.md describes it.

A tagger of dilated convolutions proposes spans. A second layer then judges each span as a whole, and gives it
a probability for every leaf and for being no name.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from enelink import data
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES
from enelink.linking.groups import GROUPS
from enelink.linking.mentions.proposals import context_windows, tag_probabilities
from enelink.linking.mentions.selection import UNCALIBRATED
from enelink.text.arrays import Floats, Ints, Ints32, Mask
from enelink.text.codes import frozen
from enelink.text.kernels import kernel

WEIGHTS = data.FOLDER / "ja" / "recogniser.npz"
# None reaches over the two line breaks that stand between passages, whose tokens are kept at zero.
DILATIONS = (1, 2, 1, 2, 2)
_REACH = max(DILATIONS)
_TOKENS_AT_ONCE = 512  # So that a layer's sums stay in the processor's cache.
NOT_A_NAME = len(CLASSES)  # The column after the leaves'.
_IMPOSSIBLE = -30.0


class Encoded(NamedTuple):
    """By token: its summed embeddings, its vector in context, and the tagger's probabilities."""

    embedded: Floats
    hidden: Floats
    tags: Floats


@kernel(fastmath=True)
def _sum_rows(table: NDArray[np.int8], features: Ints32) -> Floats:
    sums = np.zeros((len(features), table.shape[1]), np.float32)
    for at in range(len(features)):
        total = sums[at]
        for row in features[at]:
            total += table[row]
    return sums


@kernel(fastmath=True)
def _means(vectors: Floats, ranges: Ints) -> Floats:
    means = np.zeros((len(ranges), vectors.shape[1]), np.float32)
    for at in range(len(ranges)):
        total = means[at]
        for token in range(ranges[at, 0], ranges[at, 1]):
            total += vectors[token]
        total /= np.float32(ranges[at, 1] - ranges[at, 0])
    return means


class Network:
    """The weights, and the two passes through them."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self._weights = {name: frozen(array) for name, array in stored.items()}
        self.calibration: Floats = self._weights.get("calibration", UNCALIBRATED)
        self._leaves = np.array([CLASS_INDEX[leaf] for leaf in self._weights["leaves"].tolist()])

    def _embed(self, features: Ints32) -> Floats:
        sums = _sum_rows(self._weights["embeddings"], features)
        sums *= self._weights["embedding_scale"]
        return sums

    def encode(self, features: Ints32, breaks: Mask) -> Encoded:
        """Read tokens in context. The first and the last two must be line breaks."""
        weights, embedded = self._weights, self._embed(features)
        embedded[breaks] = 0
        hidden, blank = embedded, breaks.nonzero()[0]
        for step, (before, own, after), bias in zip(
            DILATIONS, weights["convolutions"], weights["convolution_biases"], strict=True
        ):
            following = np.empty_like(hidden)
            for low in range(_REACH, len(hidden) - _REACH, _TOKENS_AT_ONCE):
                high = min(low + _TOKENS_AT_ONCE, len(hidden) - _REACH)
                sums = hidden[low:high] @ own
                sums += hidden[low - step : high - step] @ before
                sums += hidden[low + step : high + step] @ after
                sums += bias
                np.add(np.maximum(sums, 0, out=sums), hidden[low:high], out=following[low:high])
            following[blank] = 0
            hidden = following
        return Encoded(
            embedded, hidden, tag_probabilities(hidden @ weights["tagger"] + weights["tagger_bias"])
        )

    def judge(
        self,
        encoded: Encoded,
        breaks: Mask,
        spans: Ints,
        features: Ints32,
        chances: Floats,
    ) -> Floats:
        """Each span's probability for each leaf and, last, for being no name. `chances` are the tagger's."""
        weights, (embedded, hidden, tags) = self._weights, encoded
        seen = np.concatenate(
            [
                hidden[spans[:, 0]],
                hidden[spans[:, 1] - 1],
                _means(hidden, spans),
                _means(embedded, context_windows(spans, breaks)),
                self._embed(features),
                tagger_evidence(tags, spans, chances),
            ],
            axis=1,
        )
        inner = np.maximum(seen @ weights["span_layer"] + weights["span_layer_bias"], 0)
        inner = np.concatenate([inner, seen[:, -GROUPS - 1 :]], axis=1)
        scores = inner @ weights["span_output"] + weights["span_output_bias"]
        odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), _IMPOSSIBLE))
        probabilities = np.zeros((len(spans), NOT_A_NAME + 1), np.float32)
        probabilities[:, np.append(self._leaves, NOT_A_NAME)] = odds / odds.sum(axis=1, keepdims=True)
        return probabilities


def tagger_evidence(tags: Floats, spans: Ints, chances: Floats) -> Floats:
    """For each span, the log of each group's share of its tokens, and the log odds that it is a name."""
    groups = _means(tags, spans)[:, :GROUPS] + 1e-6
    chances = chances.clip(1e-3, 1 - 1e-3)
    shares = groups / groups.sum(axis=1, keepdims=True) + 1e-3
    return np.log(np.column_stack([shares, chances / (1 - chances)]))


@cache
def shipped_network() -> Network:
    """The network for Japanese."""
    return Network(WEIGHTS)
