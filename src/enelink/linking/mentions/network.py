"""The shipped network, run with numpy. `train/student.py` trains it, and docs/model-card.md describes it.

A tagger of dilated convolutions proposes spans. A second layer then judges each span as a whole, and gives it
a probability for every leaf and for being no name.
"""

from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from enelink import data
from enelink.ene.hierarchy import CLASS_INDEX
from enelink.linking.groups import GROUP_OF, GROUPS
from enelink.linking.mentions.proposals import RANGES_INSIDE, pooling_ranges, tag_probabilities
from enelink.linking.softmax import softmax
from enelink.text.arrays import Floats, Ints, Ints32, Mask
from enelink.text.codes import frozen
from enelink.text.kernels import kernel
from enelink.text.vectors import add_scaled

WEIGHTS = data.FOLDER / "ja" / "recogniser.npz"
# None reaches over the two line breaks that stand between passages, whose tokens are kept at zero.
DILATIONS = (1, 2, 1, 2, 2)
_REACH = sum(DILATIONS)
_TOKENS_AT_ONCE = 768  # So that a layer's sums stay in the processor's cache.
_SPANS_AT_ONCE = 2000  # Each takes some 6 kB while it is judged.
_TAGGER_SHARE = 0.25  # Of a group's probability. The span layer alone is too sure of its mistakes.
_IMPOSSIBLE = -30.0


class Encoded(NamedTuple):
    """By token: its summed embeddings, its vector in context, and the tagger's probabilities."""

    embedded: Floats
    hidden: Floats
    tags: Floats


@kernel()
def _embed(table: NDArray[np.int8], scale: float, features: Ints32) -> Floats:
    sums = np.zeros((len(features), table.shape[1]), np.float32)
    for at in range(len(features)):
        for row in features[at]:
            add_scaled(sums[at], table[row], scale)
    return sums


@kernel()
def _add_layer(hidden: Floats, products: Floats, bias: Floats, step: int, breaks: Mask) -> None:
    """Finish a convolution in place. A token's `products` are for the one `step` on, itself, and `step`
    back."""
    width = hidden.shape[1]
    for token in range(step, len(hidden) - step):
        if not breaks[token]:
            own, centre = hidden[token], products[token, width : 2 * width]
            before, after = products[token - step, :width], products[token + step, 2 * width :]
            for column in range(width):
                total = before[column] + centre[column] + after[column] + bias[column]
                own[column] += total if total > 0 else np.float32(0)


@kernel()
def _mean_into(out: Floats, vectors: Floats, low: int, high: int) -> None:
    for token in range(low, high):
        add_scaled(out, vectors[token], 1 / (high - low))


@kernel()
def tagger_evidence(tags: Floats, spans: Ints, chances: Floats) -> Floats:
    """For each span, the log of each group's share of its tokens, and the log odds that it is a name."""
    evidence = np.zeros((len(spans), GROUPS + 1), np.float32)
    for at in range(len(spans)):
        _mean_into(evidence[at, :GROUPS], tags[:, :GROUPS], spans[at, 0], spans[at, 1])
        total, chance = evidence[at].sum() + GROUPS * 1e-6, min(max(chances[at], 1e-3), 1 - 1e-3)
        for group in range(GROUPS):
            evidence[at, group] = np.log((evidence[at, group] + 1e-6) / total + 1e-3)
        evidence[at, GROUPS] = np.log(chance / (1 - chance))
    return evidence


@kernel()
def _pooled(embedded: Floats, hidden: Floats, ranges: Ints) -> Floats:
    """The means over each span's `pooling_ranges`, side by side."""
    pooled = np.zeros((len(ranges), ranges.shape[1], hidden.shape[1]), np.float32)
    for at in range(len(ranges)):
        for kind in range(ranges.shape[1]):
            vectors = hidden if kind < RANGES_INSIDE else embedded
            _mean_into(pooled[at, kind], vectors, ranges[at, kind, 0], ranges[at, kind, 1])
    return pooled.reshape(len(ranges), ranges.shape[1] * hidden.shape[1])


@kernel()
def _by_class(scores: Floats, bias: Floats, leaves: Ints, evidence: Floats) -> tuple[Floats, Floats]:
    """The probabilities of the groups and of "no name", and the scores of `leaves` among all classes."""
    groups = np.zeros((len(scores), GROUPS + 1), np.float32)
    leaf_scores = np.full((len(scores), len(GROUP_OF)), _IMPOSSIBLE, np.float32)
    for at in range(len(scores)):
        own = scores[at] + bias
        normaliser = softmax(own)
        for column, leaf in enumerate(leaves):
            groups[at, GROUP_OF[leaf]] += own[column]
            leaf_scores[at, leaf] = max(scores[at, column] + bias[column] - normaliser, _IMPOSSIBLE)
        groups[at, GROUPS] = own[len(leaves)]
        chance = 1 / (1 + np.exp(-evidence[at, GROUPS]))
        for group in range(GROUPS + 1):
            tagged = chance * np.exp(evidence[at, group]) if group < GROUPS else 1 - chance
            groups[at, group] += _TAGGER_SHARE * (tagged - groups[at, group])
    return groups, leaf_scores


class Network:
    """The weights, and the two passes through them."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self._weights = weights = {name: frozen(array) for name, array in stored.items()}
        self._leaves = np.array([CLASS_INDEX[leaf] for leaf in weights["leaves"].tolist()])
        self._embeddings = weights["embeddings"], float(weights["embedding_scale"])
        side_by_side = map(np.hstack, weights["convolutions"])
        self._layers = list(zip(DILATIONS, side_by_side, weights["convolution_biases"], strict=True))
        # On matrices this small, more threads only spin, and far longer where the cores are busy.
        self._one_thread = partial(ThreadpoolController().select(user_api="blas").limit, limits=1)

    def encode(self, features: Ints32, breaks: Mask) -> Encoded:
        """Read tokens in context. The first and the last two must be line breaks."""
        embedded = _embed(*self._embeddings, features)
        embedded[breaks] = 0
        hidden = np.empty_like(embedded)
        with self._one_thread():
            for start in range(0, len(hidden), _TOKENS_AT_ONCE):
                low, end = max(start - _REACH, 0), start + _TOKENS_AT_ONCE
                piece, blank = embedded[low : end + _REACH].copy(), breaks[low : end + _REACH]
                for step, matrix, bias in self._layers:
                    _add_layer(piece, piece @ matrix, bias, step, blank)
                hidden[start:end] = piece[start - low : end - low]
            scores = hidden @ self._weights["tagger"] + self._weights["tagger_bias"]
        return Encoded(embedded, hidden, tag_probabilities(scores))

    def judge(
        self, encoded: Encoded, breaks: Mask, spans: Ints, features: Ints32, chances: Floats
    ) -> tuple[Floats, Floats]:
        """Each span's group probabilities, and its log probability of each leaf. `chances` are the
        tagger's."""
        if len(spans) > _SPANS_AT_ONCE:
            halves = slice(len(spans) // 2), slice(len(spans) // 2, None)
            judged = [self.judge(encoded, breaks, spans[it], features[it], chances[it]) for it in halves]
            return np.vstack([half[0] for half in judged]), np.vstack([half[1] for half in judged])
        weights, (embedded, hidden, tags) = self._weights, encoded
        evidence = tagger_evidence(tags, spans, chances)
        seen = [
            _pooled(embedded, hidden, pooling_ranges(spans, breaks)),
            _embed(*self._embeddings, features),
            evidence,
        ]
        with self._one_thread():
            inner = np.concatenate(seen, axis=1) @ weights["span_layer"] + weights["span_layer_bias"]
            scores = np.concatenate([np.maximum(inner, 0), evidence], axis=1) @ weights["span_output"]
        return _by_class(scores, weights["span_output_bias"], self._leaves, evidence)


@cache
def shipped_network() -> Network:
    """The network for Japanese."""
    return Network(WEIGHTS)
