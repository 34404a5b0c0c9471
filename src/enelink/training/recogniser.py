"""Training the linear recogniser on sentences whose labels may be coarse or incomplete."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from enelink.linking.groups import GROUP_OF, GROUPS
from enelink.linking.mentions import analysis
from enelink.linking.mentions.linear import (
    ANY_GROUP,
    TOKEN_WEIGHTS,
    LinearRecogniser,
    LinearWeights,
    add_marginals,
    span_scores,
)
from enelink.linking.mentions.spans import BEGIN, END, KEY, LEAF_FEATURES, NAME, describe
from enelink.linking.softmax import softmax
from enelink.text.arrays import Codes, Doubles, Floats, Ints, Ints32, Mask
from enelink.text.codes import frozen, pair, word_script
from enelink.text.kernels import kernel
from enelink.text.scripts import KATAKANA, LOWER

_RATE, _LEAF_RATE = 0.08, 0.15
_DROPOUT = 0.2  # The share of features left out of each step, so that no single one is relied on.
_NEGLIGIBLE = 2e-3
_BATCH = 500


class Label(NamedTuple):
    """A span and the `leaf_mask` of its possible types. With None, it may be a name or not."""

    start: int
    end: int
    leaves: Mask | None


class Example(NamedTuple):
    """A sentence. Unless it is `complete`, it may have names that are not labelled."""

    text: str
    labels: Sequence[Label]
    complete: bool = True
    masked: float = 0.15  # The share of the lexicon's names to mask, so that unknown ones are learned.


class _Prepared(NamedTuple):
    codes: Codes
    tokens: analysis.Tokens
    spans: Ints
    log_odds: Floats  # The network's, for each span and group.
    allowed: Ints  # Bits: the groups that each span may have.
    outside: Mask  # Whether each token may lie outside all names.
    sentences: Ints  # Rows of the first token and the first span.
    masked: Doubles
    leaf_spans: Ints  # The spans that have a label, and the masks of their leaves.
    leaf_masks: Mask
    leaf_scores: Floats  # The network's, for those.


@kernel()
def _constrain(
    codes: Codes, tokens: analysis.Tokens, spans: Ints, labels: Ints, loose: Mask
) -> tuple[Ints, Mask, Ints]:
    """`allowed` and `outside`, and each label's span or -1. A label is a row of start, end and group bits."""
    bounds, count = tokens.bounds, len(tokens.words)
    label_at, found = np.full(len(codes), -1), np.full(len(labels), -1)
    for label in range(len(labels)):
        label_at[labels[label, 0] : labels[label, 1]] = label
    for at in range(len(spans)):
        start, end = bounds[spans[at, BEGIN]], bounds[spans[at, END]]
        label = label_at[start]
        if label >= 0 and labels[label, 0] == start and labels[label, 1] == end and labels[label, 2] > 0:
            found[label] = at
    # A token is open (1) if it may be part of an unlabelled name, and suspect (2) if it looks like one.
    state, outside = np.zeros(count, np.int64), np.ones(count, np.bool_)
    for token in range(count):
        start = bounds[token]
        label = max(label_at[start], label_at[bounds[token + 1] - 1])
        if label >= 0:
            outside[token] = found[label] < 0
            state[token] = 2 * (found[label] < 0 and labels[label, 2] != 0)
        elif loose[start]:
            foreign = word_script(codes[start]) in (KATAKANA, LOWER) or codes[start - 1] in (0x300C, 0x300E)
            state[token] = 1 + (foreign or tokens.roles[token] & analysis.HINT > 0)
    allowed = np.zeros(len(spans), np.int64)
    for at in range(len(spans)):
        least, most = 2, 2 * (spans[at, NAME] >= 0)
        for token in range(spans[at, BEGIN], spans[at, END]):
            least, most = min(least, state[token]), max(most, state[token])
        allowed[at] = ANY_GROUP * (least > 0 and most == 2)
    for label in range(len(labels)):
        if found[label] >= 0:
            allowed[found[label]] = labels[label, 2]
    return allowed, outside, found


def _group_bits(leaves: Mask | None) -> int:
    """The groups that a label allows: none for a common noun, and -1 if nothing is known."""
    return -1 if leaves is None else sum(1 << group for group in set(GROUP_OF[leaves].tolist())) & ANY_GROUP


def _prepare(examples: Sequence[Example], recogniser: LinearRecogniser) -> _Prepared:
    batch = analysis.join([example.text for example in examples])
    tokens, spans, log_odds, reading = recogniser.candidates(batch)
    labels = [
        (start, label)
        for start, example in zip(batch.starts, examples, strict=False)
        for label in example.labels
    ]
    rows = [(start + label.start, start + label.end, _group_bits(label.leaves)) for start, label in labels]
    lengths = np.diff([0, *batch.starts])
    loose = np.repeat([False, *(not example.complete for example in examples)], lengths)
    allowed, outside, found = _constrain(
        batch.codes, tokens, spans, np.array(rows, np.int64).reshape(-1, 3), loose
    )
    first_tokens = np.searchsorted(tokens.bounds, batch.starts)
    first_spans = np.searchsorted(spans[:, BEGIN], first_tokens)
    masked = np.repeat([example.masked for example in examples], np.diff(first_spans))
    masks = np.array([labels[at][1].leaves for at in np.flatnonzero(found >= 0)], bool).reshape(
        -1, len(GROUP_OF)
    )
    sentences = np.stack([first_tokens, first_spans], axis=1)
    labelled = found[found >= 0]
    leaf_scores = recogniser.network_scores(reading, spans[labelled])[1]
    return _Prepared(
        batch.codes,
        tokens,
        spans,
        log_odds,
        allowed,
        outside,
        sentences,
        masked,
        labelled,
        masks,
        leaf_scores,
    )


@kernel(fastmath=True)
def _step(weights: Floats, squares: Floats, slots: Ints32, gradient: Floats, rate: float) -> None:
    """One AdaGrad step for the weights at each of `slots`. Slot 0 stands for a dropped feature."""
    for column in range(len(gradient)):
        if abs(gradient[column]) > _NEGLIGIBLE:
            for slot in slots:
                if slot:
                    squares[slot + column] += gradient[column] ** 2
                    weights[slot + column] += rate * gradient[column] / np.sqrt(squares[slot + column])


@kernel()
def _learn_spans(
    weights: Floats, readable: Floats, squares: Floats, by_token: Ints32, by_span: Ints32, batch: _Prepared
) -> None:
    """A step for each sentence, towards the readings that its labels allow. `readable` views `weights`."""
    for sentence in range(len(batch.sentences) - 1):
        first, low = batch.sentences[sentence, 0], batch.sentences[sentence, 1]
        last, high = batch.sentences[sentence + 1, 0], batch.sentences[sentence + 1, 1]
        spans = batch.spans[low:high]
        scores = span_scores(readable, by_token[first:last], by_span[low:high], spans, first)
        scores += batch.log_odds[low:high]
        gradient = np.zeros((len(spans), GROUPS), np.float32)
        add_marginals(gradient, 1.0, scores, spans, batch.allowed[low:high], batch.outside[first:last], first)
        add_marginals(
            gradient,
            -1.0,
            scores,
            spans,
            np.full(len(spans), ANY_GROUP),
            np.ones(last - first, np.bool_),
            first,
        )
        of_tokens = np.zeros((last - first, TOKEN_WEIGHTS), np.float32)
        for at in range(len(spans)):
            _step(weights, squares, by_span[low + at], gradient[at], _RATE)
            begin, end = spans[at, BEGIN] - first, spans[at, END] - first
            for group in range(GROUPS):
                of_tokens[begin, group] += gradient[at, group]
                of_tokens[end - 1, 2 * GROUPS + group] += gradient[at, group]
                for token in range(begin, end):
                    of_tokens[token, GROUPS + group] += gradient[at, group]
        for token in range(last - first):
            _step(weights, squares, by_token[first + token], of_tokens[token], _RATE)


@kernel()
def _learn_leaves(weights: Floats, squares: Floats, by_span: Ints32, batch: _Prepared) -> None:
    """A step for each label, towards its leaves and away from the other leaves of their groups."""
    gradient, expected = np.empty(len(GROUP_OF), np.float32), np.empty(len(GROUP_OF), np.float32)
    for at, span in enumerate(batch.leaf_spans):
        if not batch.allowed[span]:
            continue
        for leaf in range(len(GROUP_OF)):
            score = batch.leaf_scores[at, leaf]
            for kind in range(LEAF_FEATURES):
                score += weights[by_span[span, kind] + leaf]
            gradient[leaf] = score if batch.leaf_masks[at, leaf] else -np.inf
            expected[leaf] = score if batch.allowed[span] >> GROUP_OF[leaf] & 1 else -np.inf
        softmax(gradient)
        softmax(expected)
        for leaf in range(len(GROUP_OF)):
            gradient[leaf] -= expected[leaf]
        _step(weights, squares, by_span[span, :LEAF_FEATURES], gradient, _LEAF_RATE)


@kernel()
def _mask_names(spans: Ints, shares: Doubles, salt: int) -> Ints:
    masked = spans.copy()
    for at in range(len(spans)):
        if pair(spans[at, KEY], salt) % 1000 < 1000 * shares[at]:
            masked[at, NAME] = -1
    return masked


def train(recogniser: LinearRecogniser, epochs: Iterable[Sequence[Example]]) -> LinearWeights:
    """Go through each epoch's examples in a shuffled order, from the recogniser's own weights."""
    random = np.random.default_rng(0)
    spans, leaves = np.array(recogniser.weights.spans), np.array(recogniser.weights.leaves)
    spans /= np.float32(1 - _DROPOUT)
    # Trained weights move less at first than empty ones.
    span_squares, leaf_squares = np.full((2, len(spans)), 0.3 if spans.any() else 0.05, np.float32)
    for examples in epochs:
        order = random.permutation(len(examples)).tolist()
        for at in range(0, len(order), _BATCH):
            batch = _prepare([examples[n] for n in order[at : at + _BATCH]], recogniser)
            visible = _mask_names(batch.spans, batch.masked, int(random.integers(1 << 30)))
            by_token, by_span = describe(recogniser.lexicon, batch.codes, batch.tokens, visible)
            _learn_leaves(leaves, leaf_squares, by_span, batch)
            by_span *= random.random(by_span.shape, np.float32) > _DROPOUT
            by_token *= random.random(by_token.shape, np.float32) > _DROPOUT
            _learn_spans(spans, frozen(spans), span_squares, by_token, by_span, batch)
    # Each weight was fitted with a share of the others missing.
    return recogniser.weights._replace(spans=frozen(spans * np.float32(1 - _DROPOUT)), leaves=frozen(leaves))
