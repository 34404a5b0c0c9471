"""A semi-Markov model of names: each span gets a score for each group, and other tokens score 0."""

from typing import NamedTuple

import numpy as np

from enelink.kb.names import KNOWN, LIKELY, Lexicon
from enelink.linking.groups import COMMON, EVENT, GROUP_OF, GROUPS
from enelink.linking.mentions.analysis import FIRST, HINT, LAST, Batch, Tokens, tokenize
from enelink.linking.mentions.recogniser import Recognised
from enelink.linking.mentions.spans import (
    BEGIN,
    END,
    LEAF_FEATURES,
    NAME,
    SLOTS,
    Features,
    describe,
    given_spans,
    possible_spans,
)
from enelink.linking.softmax import softmax
from enelink.text.arrays import Codes, Doubles, Floats, Ints, Ints32, Mask
from enelink.text.codes import script
from enelink.text.kernels import as_int64, kernel
from enelink.text.language import Language
from enelink.text.scripts import HIRAGANA

# A token's feature has weights for the first token of a name, for any of its tokens, and for the last.
TOKEN_WEIGHTS = 3 * GROUPS
TABLE_SIZE = SLOTS + 256  # The last slot still has room for a weight for every leaf.
# A name that fills a gap scores this for its length squared: the longest wins, and yields to the model.
_GAP_SCORE = 1e-3
_NO_CUTS = np.zeros(0, np.int64)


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
def _best_path(spans: Ints, gains: Doubles, tokens: int) -> Ints:
    """The spans that do not overlap and together gain most, in order."""
    best, choice = np.zeros(tokens + 1), np.full(tokens + 1, -1)
    at = len(spans) - 1
    for token in range(tokens - 1, -1, -1):
        best[token] = best[token + 1]
        while at >= 0 and spans[at, BEGIN] == token:
            if gains[at] + best[spans[at, END]] > best[token]:
                best[token], choice[token] = gains[at] + best[spans[at, END]], at
            at -= 1
    chosen = np.empty(tokens, np.int64)
    count = token = 0
    while token < tokens:
        chosen[count] = choice[token]
        count += choice[token] >= 0
        token = spans[choice[token], END] if choice[token] >= 0 else token + 1
    return chosen[:count]


@kernel()
def _select(
    spans: Ints, features: Ints32, scores: Floats, chosen: Ints, bounds: Ints
) -> tuple[Ints, Floats, Ints32]:
    offsets, group_probabilities = (
        np.empty((len(chosen), 2), np.int64),
        np.zeros((len(chosen), GROUPS + 1), np.float32),
    )
    leaf_features = np.empty((len(chosen), LEAF_FEATURES), np.int32)
    for at, span in enumerate(chosen):
        offsets[at, 0], offsets[at, 1] = bounds[spans[span, BEGIN]], bounds[spans[span, END]]
        for kind in range(LEAF_FEATURES):
            leaf_features[at, kind] = features[span, kind]
        for group in range(GROUPS):
            group_probabilities[at, group] = scores[span, group]
        softmax(group_probabilities[at])
    return offsets, group_probabilities, leaf_features


@kernel()
def _fills_a_gap(lexicon: Lexicon, codes: Codes, tokens: Tokens, span: Ints) -> bool:
    """Whether a name in the lexicon is a mention wherever the model finds none.

    Those are the typed common nouns, events named like them (知事選), and the sure names that the analyser
    also takes for proper nouns.
    """
    first, last = tokens.roles[span[BEGIN]], tokens.roles[span[END] - 1]
    start, end = tokens.bounds[span[BEGIN]], tokens.bounds[span[END]]
    group, grade = as_int64(GROUP_OF[lexicon.types[span[NAME]]]), lexicon.grades[span[NAME]]
    if not (first & FIRST and last & LAST) or end - start <= (2 if script(codes[start]) == HIRAGANA else 1):
        return False
    return bool(
        grade >= LIKELY if group in (COMMON, EVENT) else grade == KNOWN and group < GROUPS and last & HINT
    )


@kernel()
def _recognise(
    weights: Floats, lexicon: Lexicon, folding: Ints, codes: Codes, tokens: Tokens
) -> tuple[Ints, Floats, Ints32]:
    """The mentions' offsets and group probabilities, and the features that choose their leaves."""
    spans = possible_spans(lexicon, folding, codes, tokens)
    features = describe(lexicon, codes, tokens, spans)
    scores = span_scores(weights, features.tokens, features.spans, spans, as_int64(0))
    gains, scratch = np.full(len(spans), -1.0), np.empty(GROUPS, np.float32)
    for at in range(len(spans)):
        top = -np.inf
        for group in range(GROUPS):
            scratch[group] = scores[at, group]
            top = max(top, scratch[group])
        if top > -2:
            gains[at] = softmax(scratch)
        if spans[at, NAME] >= 0 and _fills_a_gap(lexicon, codes, tokens, spans[at]):
            length = tokens.bounds[spans[at, END]] - tokens.bounds[spans[at, BEGIN]]
            gains[at] = max(gains[at], _GAP_SCORE * length**2)
    return _select(spans, features.spans, scores, _best_path(spans, gains, len(tokens.words)), tokens.bounds)


@kernel()
def _read_given(
    weights: Floats, spans: Ints, features: Features, bounds: Ints
) -> tuple[Ints, Floats, Ints32]:
    """What `_recognise` returns, for spans that are given."""
    scores = span_scores(weights, features.tokens, features.spans, spans, as_int64(0))
    return _select(spans, features.spans, scores, np.arange(len(spans)), bounds)


@kernel()
def leaf_scores(weights: Floats, features: Ints32, allowed: Mask) -> Floats:
    """A span's score for each leaf, or minus infinity where it is not allowed."""
    scores = np.full(len(allowed), -np.inf, np.float32)
    for leaf in range(len(allowed)):
        if allowed[leaf]:
            scores[leaf] = 0
            for kind in range(LEAF_FEATURES):
                scores[leaf] += weights[features[kind] + leaf]
    return scores


@kernel(fastmath=True)
def _all_leaf_scores(weights: Floats, features: Ints32) -> Floats:
    scores = np.zeros((len(features), len(GROUP_OF)), np.float32)
    for span in range(len(features)):
        for kind in range(LEAF_FEATURES):
            slot = np.uint64(features[span, kind])
            for leaf in range(len(GROUP_OF)):
                scores[span, leaf] += weights[slot + np.uint64(leaf)]
    return scores


class LinearRecogniser(NamedTuple):
    """A `Recogniser` with two tables of weights: for the groups of spans, and for their leaves."""

    language: Language
    lexicon: Lexicon
    folding: Ints
    spans: Floats
    leaves: Floats

    def find(self, batch: Batch) -> Recognised:
        tokens = tokenize(batch, self.language, self.folding, _NO_CUTS)
        offsets, groups, features = _recognise(self.spans, self.lexicon, self.folding, batch.codes, tokens)
        return Recognised(offsets, groups, _all_leaf_scores(self.leaves, features), tokens.bounds)

    def classify(self, batch: Batch, offsets: Ints) -> Recognised:
        tokens = tokenize(batch, self.language, self.folding, np.unique(offsets))
        given = given_spans(self.lexicon, self.folding, batch.codes, tokens.bounds, offsets)
        described = describe(self.lexicon, batch.codes, tokens, given)
        offsets, groups, features = _read_given(self.spans, given, described, tokens.bounds)
        return Recognised(offsets, groups, _all_leaf_scores(self.leaves, features), tokens.bounds)
