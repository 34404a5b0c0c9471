"""A semi-Markov model of names over hashed features, which `build` can train without PyTorch.

It is the whole recogniser of a wiki in another language. For Japanese it is a layer whose scores are added to
the network's, and holds what a dump or a user's corpus has taught.
"""

from typing import NamedTuple

import numpy as np

from enelink.kb.names import Lexicon
from enelink.linking.groups import GROUP_OF, GROUPS
from enelink.linking.mentions.analysis import NO_CUTS, Batch, Tokens, tokenize
from enelink.linking.mentions.common_nouns import add_common_nouns
from enelink.linking.mentions.network_features import lexicon_matches
from enelink.linking.mentions.neural import NeuralRecogniser, Reading
from enelink.linking.mentions.recogniser import Recognised
from enelink.linking.mentions.selection import choose, names_at
from enelink.linking.mentions.spans import (
    BEGIN,
    END,
    LEAF_FEATURES,
    SLOTS,
    describe,
    given_spans,
    possible_spans,
)
from enelink.linking.softmax import softmax
from enelink.text.arrays import Floats, Ints, Ints32, Mask
from enelink.text.codes import frozen
from enelink.text.kernels import as_int64, kernel
from enelink.text.language import Language

# A token's feature has weights for the first token of a name, for any of its tokens, and for the last.
TOKEN_WEIGHTS = 3 * GROUPS
TABLE_SIZE = SLOTS + 256  # The last slot still has room for a weight for every leaf.
ANY_GROUP = (1 << GROUPS) - 1
# The network's log odds count up to this, so that a few examples can overrule it.
_MOST_LOG_ODDS = 8.0
_HOPELESS = -6.0
UNCALIBRATED = frozen(np.array([1, 0, 1], np.float32))


@kernel(fastmath=True)
def span_scores(
    weights: Floats, token_features: Ints32, span_features: Ints32, spans: Ints, first: int
) -> Floats:
    """The score of each span for each group. Row 0 of `token_features` is that of token `first`."""
    by_token = np.zeros((len(token_features), TOKEN_WEIGHTS), np.float32)
    for token in range(len(token_features)):
        if token_features[token, 0] or token_features[token, 1]:
            for kind in range(token_features.shape[1]):
                slot = np.uint64(token_features[token, kind])
                for column in range(TOKEN_WEIGHTS):
                    by_token[token, column] += weights[slot + np.uint64(column)]
    scores = np.empty((len(spans), GROUPS), np.float32)
    for at in range(len(spans)):
        begin, last = spans[at, BEGIN] - first, spans[at, END] - 1 - first
        for group in range(GROUPS):
            scores[at, group] = by_token[begin, group] + by_token[last, 2 * GROUPS + group]
        for token in range(begin, last + 1):
            for group in range(GROUPS):
                scores[at, group] += by_token[token, GROUPS + group]
        for kind in range(span_features.shape[1]):
            slot = np.uint64(span_features[at, kind])
            for group in range(GROUPS):
                scores[at, group] += weights[slot + np.uint64(group)]
    return scores


@kernel()
def add_marginals(
    out: Floats, sign: float, scores: Floats, spans: Ints, allowed: Ints, outside: Mask, first: int
) -> None:
    """Add to `out` each span's probability for each group, over the readings that the constraints allow."""
    count = len(outside)
    shares, totals = np.empty((len(spans), GROUPS), np.float32), np.full(len(spans), -np.inf)
    for at in range(len(spans)):
        if allowed[at]:
            for group in range(GROUPS):
                shares[at, group] = scores[at, group] if allowed[at] >> group & 1 else -np.inf
            totals[at] = softmax(shares[at])
    before, after = np.full(count + 1, -1e30), np.full(count + 1, -1e30)
    before[0] = after[count] = at = 0
    for token in range(count):
        if outside[token]:
            before[token + 1] = np.logaddexp(before[token + 1], before[token])
        while at < len(spans) and spans[at, BEGIN] - first == token:
            end = spans[at, END] - first
            before[end] = np.logaddexp(before[end], before[token] + totals[at])
            at += 1
    for token in range(count - 1, -1, -1):
        after[token] = after[token + 1] if outside[token] else -1e30
        while at > 0 and spans[at - 1, BEGIN] - first == token:
            at -= 1
            rest = totals[at] + after[spans[at, END] - first]
            after[token] = np.logaddexp(after[token], rest)
            if allowed[at]:
                share = sign * np.exp(before[token] + rest - before[count])
                for group in range(GROUPS):
                    out[at, group] += share * shares[at, group]


@kernel(fastmath=True)
def leaf_scores(weights: Floats, features: Ints32) -> Floats:
    """Each span's score for each leaf."""
    scores = np.zeros((len(features), len(GROUP_OF)), np.float32)
    for span in range(len(features)):
        for kind in range(LEAF_FEATURES):
            slot = np.uint64(features[span, kind])
            for leaf in range(len(GROUP_OF)):
                scores[span, leaf] += weights[slot + np.uint64(leaf)]
    return scores


@kernel()
def calibrated(group_probabilities: Floats, calibration: Floats) -> Floats:
    """The same after Platt scaling: a slope and an offset for being a name, and a slope among the groups."""
    out = np.empty_like(group_probabilities)
    for at in range(len(out)):
        name = total = 1e-30
        for group in range(GROUPS):
            name += float(group_probabilities[at, group])
            out[at, group] = (group_probabilities[at, group] + 1e-9) ** calibration[2]
            total += out[at, group]
        odds = (name / (group_probabilities[at, GROUPS] + 1e-6)) ** calibration[0] * np.exp(calibration[1])
        for group in range(GROUPS):
            out[at, group] *= odds / (1 + odds) / total
        out[at, GROUPS] = 1 / (1 + odds)
    return out


class LinearWeights(NamedTuple):
    """What a knowledge base stores of its own recogniser."""

    spans: Floats
    leaves: Floats
    calibration: Floats  # See `calibrated`.
    network_share: Floats  # One number, by which the network's scores are multiplied.


class Candidates(NamedTuple):
    """The spans to score, and the network's log odds for their groups. Without a network, those are 0."""

    tokens: Tokens
    spans: Ints
    log_odds: Floats
    reading: Reading | None


def _log_odds(group_probabilities: Floats) -> Floats:
    logs = np.log(group_probabilities + np.float32(1e-12))
    odds = logs[:, :GROUPS] - logs[:, GROUPS:]
    odds -= np.maximum(odds.max(axis=1, keepdims=True) - _MOST_LOG_ODDS, 0)
    return np.maximum(odds, -_MOST_LOG_ODDS)  # type: ignore[no-any-return]


class LinearRecogniser(NamedTuple):
    """A `Recogniser` with two tables of weights: for the groups of spans, and for their leaves."""

    language: Language
    lexicon: Lexicon
    folding: Ints
    weights: LinearWeights
    base: NeuralRecogniser | None

    def candidates(self, batch: Batch) -> Candidates:
        """Runs of nouns, names in the lexicon, quoted text, and what the network proposes."""
        tokens = tokenize(batch, self.language, self.folding, NO_CUTS)
        spans = possible_spans(self.lexicon, self.folding, batch.codes, tokens)
        if not self.base:
            return Candidates(tokens, spans, np.zeros((len(spans), GROUPS), np.float32), None)
        reading = self.base.read(batch.codes, tokens)
        proposed, groups, _ = self.base.propose(reading)
        given = given_spans(self.lexicon, self.folding, batch.codes, tokens.bounds, tokens.bounds[proposed])
        log_odds = np.vstack([_log_odds(groups), np.full((len(spans), GROUPS), -_MOST_LOG_ODDS, np.float32)])
        spans = np.vstack([given, spans])
        once = np.unique(spans[:, BEGIN] * len(tokens.bounds) + spans[:, END], return_index=True)[1]
        return Candidates(tokens, spans[once], self.weights.network_share * log_odds[once], reading)

    def network_scores(self, reading: Reading | None, spans: Ints) -> tuple[Floats, Floats]:
        """What the network adds to the scores of chosen or given spans, for groups and for leaves."""
        if not (self.base and reading):
            return np.zeros((len(spans), GROUPS), np.float32), np.zeros(
                (len(spans), len(GROUP_OF)), np.float32
            )
        groups, leaves = self.base.describe(reading, spans)
        leaves = np.maximum(leaves - leaves.max(axis=1, keepdims=True), -2 * _MOST_LOG_ODDS)
        return self.weights.network_share * _log_odds(groups), self.weights.network_share * leaves

    def find(self, batch: Batch) -> Recognised:
        tokens, spans, log_odds, reading = self.candidates(batch)
        by_token, by_span = describe(self.lexicon, batch.codes, tokens, spans)
        scores = log_odds + span_scores(self.weights.spans, by_token, by_span, spans, as_int64(0))
        hopeful = scores.max(axis=1) > _HOPELESS
        spans, by_span, scores = spans[hopeful], by_span[hopeful], scores[hopeful]
        marginals, anywhere = np.zeros_like(scores), np.ones(len(tokens.words), np.bool_)
        add_marginals(marginals, 1.0, scores, spans, np.full(len(spans), ANY_GROUP), anywhere, as_int64(0))
        groups = np.column_stack([marginals, np.maximum(1 - marginals.sum(axis=1), 0)])
        groups = calibrated(groups, self.weights.calibration)
        chosen = choose(np.ascontiguousarray(spans[:, :2]), groups, len(tokens.words))
        leaves = self.network_scores(reading, spans[chosen])[1] + leaf_scores(
            self.weights.leaves, by_span[chosen]
        )
        names = names_at(tokens.bounds, spans[chosen], groups[chosen], leaves)
        matches = (
            reading.matches if reading else lexicon_matches(self.lexicon, self.folding, batch.codes, tokens)
        )
        return add_common_nouns(names, self.language, self.folding, batch.codes, tokens, matches)

    def classify(self, batch: Batch, offsets: Ints) -> Recognised:
        tokens = tokenize(batch, self.language, self.folding, np.unique(offsets))
        spans = given_spans(self.lexicon, self.folding, batch.codes, tokens.bounds, offsets)
        by_token, by_span = describe(self.lexicon, batch.codes, tokens, spans)
        scores, leaves = self.network_scores(self.base and self.base.read(batch.codes, tokens), spans)
        scores += span_scores(self.weights.spans, by_token, by_span, spans, as_int64(0))
        odds = np.exp(np.column_stack([scores, np.zeros(len(spans), np.float32)]).clip(-40, 40))
        groups = calibrated(odds / odds.sum(axis=1, keepdims=True), self.weights.calibration)
        return names_at(tokens.bounds, spans, groups, leaves + leaf_scores(self.weights.leaves, by_span))
