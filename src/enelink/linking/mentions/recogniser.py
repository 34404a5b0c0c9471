"""A semi-Markov model of names: each span gets a score for each group, and other tokens score 0."""

import numpy as np

from enelink.kb.names import KNOWN, LIKELY, Lexicon
from enelink.linking.groups import COMMON, EVENT, GROUP_OF, GROUPS
from enelink.linking.mentions.analysis import FIRST, HINT, LAST, Tokens
from enelink.linking.mentions.spans import (
    BEGIN,
    END,
    LEAF_FEATURES,
    NAME,
    SLOTS,
    Features,
    describe,
    possible_spans,
)
from enelink.text.codes import HIRAGANA, Array, script
from enelink.text.kernels import kernel, wide

# A token's feature has weights for the first token of a name, for any of its tokens, and for the last.
TOKEN_WEIGHTS = 3 * GROUPS
TABLE_SIZE = SLOTS + 256  # The last slot still has room for a weight for every leaf.
# A name that fills a gap scores this for its length squared: the longest wins, and yields to the model.
_GAP_SCORE = 1e-3


@kernel(fastmath=True)
def span_scores(
    weights: Array, token_features: Array, span_features: Array, spans: Array, first: int
) -> Array:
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
def softmax(scores: Array) -> float:
    """Turn scores into probabilities in place, and return the log of their normaliser."""
    top, total = -np.inf, 0.0
    for score in scores:
        top = max(top, score)
    for at in range(len(scores)):
        scores[at] = np.exp(scores[at] - top)
        total += scores[at]
    for at in range(len(scores)):
        scores[at] /= total
    return top + np.log(total)  # type: ignore[no-any-return]


@kernel()
def _best_path(spans: Array, gains: Array, tokens: int) -> Array:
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
    spans: Array, features: Array, scores: Array, chosen: Array, bounds: Array
) -> tuple[Array, Array, Array]:
    offsets, uses = np.empty((len(chosen), 2), np.int64), np.zeros((len(chosen), GROUPS + 1), np.float32)
    leaf_features = np.empty((len(chosen), LEAF_FEATURES), np.int32)
    for at, span in enumerate(chosen):
        offsets[at, 0], offsets[at, 1] = bounds[spans[span, BEGIN]], bounds[spans[span, END]]
        for kind in range(LEAF_FEATURES):
            leaf_features[at, kind] = features[span, kind]
        for group in range(GROUPS):
            uses[at, group] = scores[span, group]
        softmax(uses[at])
    return offsets, uses, leaf_features


@kernel()
def _fills_a_gap(lexicon: Lexicon, codes: Array, tokens: Tokens, span: Array) -> bool:
    """Whether a name in the lexicon is a mention wherever the model finds none.

    Those are the typed common nouns, events named like them (知事選), and the sure names that the analyser
    also takes for proper nouns.
    """
    first, last = tokens.roles[span[BEGIN]], tokens.roles[span[END] - 1]
    start, end = tokens.bounds[span[BEGIN]], tokens.bounds[span[END]]
    group, grade = wide(GROUP_OF[lexicon.types[span[NAME]]]), lexicon.grades[span[NAME]]
    if not (first & FIRST and last & LAST) or end - start <= (2 if script(codes[start]) == HIRAGANA else 1):
        return False
    return bool(
        grade >= LIKELY if group in (COMMON, EVENT) else grade == KNOWN and group < GROUPS and last & HINT
    )


@kernel()
def recognise(
    weights: Array, lexicon: Lexicon, folding: Array, codes: Array, tokens: Tokens
) -> tuple[Array, Array, Array]:
    """The mentions: rows of start and end, of `uses`, and of the features that choose a leaf.

    A row of `uses` holds the probability of each group and, last, that the span is no proper name.
    """
    spans = possible_spans(lexicon, folding, codes, tokens)
    features = describe(lexicon, codes, tokens, spans)
    scores = span_scores(weights, features.tokens, features.spans, spans, wide(0))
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
def read_given(weights: Array, spans: Array, features: Features, bounds: Array) -> tuple[Array, Array, Array]:
    """What `recognise` returns, for spans that are given."""
    scores = span_scores(weights, features.tokens, features.spans, spans, wide(0))
    return _select(spans, features.spans, scores, np.arange(len(spans)), bounds)


@kernel()
def leaf_scores(weights: Array, features: Array, allowed: Array) -> Array:
    """A span's score for each leaf, or minus infinity where it is not allowed."""
    scores = np.full(len(allowed), -np.inf, np.float32)
    for leaf in range(len(allowed)):
        if allowed[leaf]:
            scores[leaf] = 0
            for kind in range(LEAF_FEATURES):
                scores[leaf] += weights[features[kind] + leaf]
    return scores
