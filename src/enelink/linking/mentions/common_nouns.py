"""The common nouns that the hierarchy covers, such as jobs, foods and species. Only the lexicon finds
them."""

from functools import cache

import numpy as np

from enelink import data
from enelink.ene.hierarchy import CLASSES
from enelink.kb.names import LIKELY
from enelink.linking.groups import COMMON, GROUP_OF, GROUPS
from enelink.linking.mentions.analysis import BREAK, FIRST, HINT, INSIDE, LAST, Tokens
from enelink.linking.mentions.network_features import BEGIN, END, GRADE, LEAF
from enelink.linking.mentions.recogniser import Recognised
from enelink.text.arrays import Codes, Floats, Ints
from enelink.text.codes import extend, frozen, script, span_key
from enelink.text.kernels import kernel
from enelink.text.language import Language
from enelink.text.scripts import HIRAGANA, KATAKANA
from enelink.text.word_vectors import NO_VECTOR, WordVectors, vector_rows, word_vectors

WEIGHTS = data.FOLDER / "ja" / "common-nouns.npz"
SENSE_FEATURES, _SHORT_KANA = 13, -1
_TO_HIRAGANA = 0x60
_LEAST_PROBABILITY = 0.65  # Higher than for proper names: a missed common noun is a small loss.
_LEAST_FOR_SHORT_KANA = 0.93  # Idioms and puns use those: 耳にタコ, カモしれない.
_CONTEXT = 10  # Tokens on either side.
# Without word vectors nothing tells a word's senses apart, so no match counts as sure.
_WITHOUT_VECTORS = 0.7


@kernel()
def between_names(names: Ints, codes: Codes, tokens: Tokens, matches: Ints) -> Ints:
    """The longest matches of typed common nouns, from left to right, outside the offsets `names`."""
    bounds, roles, taken = tokens.bounds, tokens.roles, np.zeros(len(codes), np.bool_)
    for at in range(len(names)):
        taken[names[at, 0] : names[at, 1]] = True
    kept, count = np.empty_like(matches), 0
    for at in range(len(matches)):
        begin, after = matches[at, BEGIN], matches[at, END]
        start, end = bounds[begin], bounds[after]
        if (
            GROUP_OF[matches[at, LEAF]] != COMMON
            or matches[at, GRADE] < LIKELY
            or not (roles[begin] & FIRST and roles[after - 1] & LAST)
            or end - start <= (2 if script(codes[start]) == HIRAGANA else 1)
            or taken[start:end].any()
        ):
            continue
        count -= count > 0 and kept[count - 1, BEGIN] == begin
        if count == 0 or kept[count - 1, END] <= begin:
            for column in range(matches.shape[1]):
                kept[count, column] = matches[at, column]
            count += 1
    return kept[:count]


@kernel(fastmath=True)
def _likeness(vectors: WordVectors, row: int, centre: Floats) -> float:
    total = 0.0
    for dimension in range(len(centre) if row != NO_VECTOR else 0):
        total += vectors.vectors[row, dimension] * centre[dimension]
    return total


@kernel()
def sense_features(
    vectors: WordVectors, centres: Floats, folding: Ints, codes: Codes, tokens: Tokens, nouns: Ints
) -> Floats:
    """What shows whether a word means what its entry does. 最中 is a sweet, but mostly "in the midst of".

    `centres` has a vector for each leaf, whose product with a word's is their cosine.
    """
    bounds, roles = tokens.bounds, tokens.roles
    features, keys = np.zeros((len(nouns), SENSE_FEATURES), np.float32), np.empty(len(nouns), np.int64)
    for at in range(len(nouns)):
        keys[at] = span_key(folding, codes, bounds[nouns[at, BEGIN]], bounds[nouns[at, END]])
    own_rows = vector_rows(vectors, keys)
    for at in range(len(nouns)):
        if own_rows[at] != NO_VECTOR:
            continue
        keys[at] = 0  # Katakana may only stress a word: ナシ for なし.
        for code in codes[bounds[nouns[at, BEGIN]] : bounds[nouns[at, END]]]:
            keys[at] = extend(folding, keys[at], code - _TO_HIRAGANA * (0x30A1 <= code <= 0x30F6))
        own_rows[at] = vector_rows(vectors, keys[at : at + 1])[0]
    for at in range(len(nouns)):
        begin, after, centre = nouns[at, BEGIN], nouns[at, END], centres[nouns[at, LEAF]]
        low, high, nearest = begin, after, 0.0
        while begin - low < _CONTEXT and not roles[low - 1] & BREAK:
            low -= 1
        while high - after < _CONTEXT and not roles[high] & BREAK:
            high += 1
        for token, row in enumerate(vector_rows(vectors, tokens.words[low:high]), low):
            if not begin <= token < after:
                nearest = max(nearest, _likeness(vectors, row, centre))
        own, length = _likeness(vectors, own_rows[at], centre), bounds[after] - bounds[begin]
        values = (
            own,
            min(own, 0.4),
            1.0 * (own_rows[at] == NO_VECTOR),
            nearest,
            1.0 * (length <= 2),
            1.0 * min(length, 6),
            1.0 * (script(codes[bounds[begin]]) == KATAKANA),
            1.0 * (script(codes[bounds[begin]]) == HIRAGANA),
            1.0 * (roles[begin - 1] & INSIDE > 0),
            1.0 * (roles[after] & INSIDE > 0),
            1.0 * (roles[begin] & HINT > 0),
            1.0 * (after - begin > 1),
            1.0 * (length <= 3 and script(codes[bounds[begin]]) in (HIRAGANA, KATAKANA)),
        )
        for kind in range(SENSE_FEATURES):
            features[at, kind] = values[kind]
    return features


@cache
def _sense_model() -> tuple[Floats, Floats, Floats]:
    """A centre and a bias for each leaf, and the weights of the features. `train/common_nouns.py` fits
    them."""
    with np.load(WEIGHTS) as stored:
        order = [stored["leaves"].tolist().index(leaf) for leaf in CLASSES]
        return frozen(stored["centres"][order]), stored["biases"][order], stored["weights"]


def add_common_nouns(
    names: Recognised, language: Language, folding: Ints, codes: Codes, tokens: Tokens, matches: Ints
) -> Recognised:
    """The proper names, and the common nouns between them."""
    nouns = between_names(names.offsets, codes, tokens, matches)
    if not len(nouns):
        return names
    probabilities = np.full(len(nouns), _WITHOUT_VECTORS, np.float32)
    if language.has_data:
        centres, biases, weights = _sense_model()
        features = sense_features(word_vectors(), centres, folding, codes, tokens, nouns)
        probabilities = 1 / (1 + np.exp(-features @ weights - biases[nouns[:, LEAF]]))
        likely = probabilities >= np.where(
            features[:, _SHORT_KANA], _LEAST_FOR_SHORT_KANA, _LEAST_PROBABILITY
        )
        nouns, probabilities = nouns[likely], probabilities[likely]
    groups = np.zeros((len(nouns), GROUPS + 1), np.float32)
    leaves = np.zeros((len(nouns), len(CLASSES)), np.float32)
    groups[:, GROUPS] = leaves[np.arange(len(nouns)), nouns[:, LEAF]] = 1
    both = Recognised(
        np.concatenate([names.offsets, tokens.bounds[nouns[:, :2]]]),
        np.concatenate([names.span_probabilities, probabilities]),
        np.concatenate([names.group_probabilities, groups]),
        np.concatenate([names.leaf_scores, leaves]),
        names.token_bounds,
    )
    return both.only(both.offsets[:, 0].argsort())
