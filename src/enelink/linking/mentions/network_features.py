"""What the network reads: rows of its one table of embeddings, for each token and each candidate span.

The shipped weights were trained on exactly these. After a change, train them again (see `train/`).
"""

import numpy as np

from enelink.kb.index import find
from enelink.kb.names import EVERYDAY, Lexicon
from enelink.linking.groups import GROUP_OF
from enelink.linking.mentions.analysis import BREAK, Tokens
from enelink.linking.mentions.lexicon import may_begin
from enelink.text.arrays import Codes, Ints, Ints32
from enelink.text.codes import extend, pair, script, span_key
from enelink.text.kernels import as_int64, kernel
from enelink.text.keys import MAX_NAME
from enelink.text.word_vectors import NO_VECTOR, WordVectors, vector_rows

# The table's parts. Features with few values have their own, so that no rare word shares a row with one.
_CLOSED, _OPEN = 1 << 13, 1 << 17
FIRST_VECTOR = _CLOSED + _OPEN  # From here on, a row for each word vector, after one for words without.
# The columns of a match: its tokens, and the leaf and grade of its name in the lexicon.
BEGIN, END, LEAF, GRADE = range(4)
TOKEN_FEATURES, SPAN_FEATURES = 11, 10
WORD_FEATURE, VECTOR_FEATURE = 0, 1  # Of a token and of a span: its whole text, and that text's vector.


@kernel()
def lexicon_matches(lexicon: Lexicon, folding: Ints, codes: Codes, tokens: Tokens) -> Ints:
    """Every run of tokens that is a name in the lexicon, in the order of first and last token."""
    bounds, words, roles = tokens.bounds, tokens.words, tokens.roles
    buckets, keys, prefixes, grades = lexicon.buckets, lexicon.keys, lexicon.prefixes, lexicon.grades
    matches, count = np.empty((len(words), 4), np.int64), 0
    for begin in range(len(words)):
        key = 0
        for last in range(begin, len(words) if words[begin] else 0):
            if roles[last] & BREAK or bounds[last + 1] - bounds[begin] > MAX_NAME:
                break
            for at in range(bounds[last], bounds[last + 1]):
                key = extend(folding, key, codes[at])
            if not may_begin(prefixes, key):
                break
            name = find(buckets, keys, key) if words[last] else -1
            if name >= 0 and grades[name] >= EVERYDAY:
                if count == len(matches):
                    matches = np.concatenate((matches, matches))
                matches[count, BEGIN], matches[count, END] = begin, last + 1
                matches[count, LEAF], matches[count, GRADE] = lexicon.types[name], grades[name]
                count += 1
    return matches[:count]


@kernel(forceinline=True)
def _closed(kind: int, value: int) -> int:
    return pair(value, kind) % _CLOSED


@kernel(forceinline=True)
def _open(kind: int, value: int) -> int:
    return _CLOSED + pair(value, kind) % _OPEN


@kernel()
def _marks(matches: Ints, tokens: int) -> Ints:
    """For each token, the longest match that begins there, that ends there, and that goes through it."""
    marks = np.zeros((tokens, 4), np.int64)
    for at in range(len(matches)):
        begin, end, leaf = matches[at, BEGIN], matches[at, END], matches[at, LEAF]
        kind = 8 * as_int64(GROUP_OF[leaf]) + matches[at, GRADE]
        marks[begin, 0] = 4 * kind + min(end - begin, 3)
        if not marks[end - 1, 1]:
            marks[end - 1, 1], marks[end - 1, 2] = 4 * kind + min(end - begin, 3), 1 + leaf
        for token in range(begin + 1, end):
            marks[token, 3] = marks[token, 3] or kind
    return marks


@kernel()
def token_features(
    vectors: WordVectors, folding: Ints, codes: Codes, tokens: Tokens, matches: Ints
) -> Ints32:
    """The word, its vector, part of speech, shape and outer characters, and the matches around it."""
    bounds, words, tags = tokens.bounds, tokens.words, tokens.tags
    marks, rows = _marks(matches, len(words)), vector_rows(vectors, words)
    features = np.empty((len(words), TOKEN_FEATURES), np.int32)
    for token in range(len(words)):
        start, end = bounds[token], bounds[token + 1]
        first, last = extend(folding, 0, codes[start]), extend(folding, 0, codes[end - 1])
        shape = 16 * (16 * script(codes[start]) + script(codes[end - 1])) + min(end - start, 9)
        values = (
            _open(as_int64(0), words[token]),
            FIRST_VECTOR + rows[token] - NO_VECTOR,
            _closed(as_int64(1), tags[token]),
            _closed(as_int64(2), shape),
            _open(as_int64(3), first),
            _open(as_int64(4), last),
            _open(as_int64(5), extend(folding, last, codes[end - 2]) if end - start > 2 else 0),
            _closed(as_int64(6), marks[token, 0]),
            _closed(as_int64(7), marks[token, 1]),
            _closed(as_int64(8), marks[token, 2]),
            _closed(as_int64(9), marks[token, 3]),
        )
        for kind in range(TOKEN_FEATURES):
            features[token, kind] = values[kind]
    return features


@kernel()
def span_features(
    vectors: WordVectors, folding: Ints, codes: Codes, bounds: Ints, matches: Ints, spans: Ints
) -> Ints32:
    """The span's text, its vector, ending and shape, and how the lexicon's names lie in and across it.

    `spans` are rows of the first token and the one after the last, in the order of the first.
    """
    keys, features = np.empty(len(spans), np.int64), np.empty((len(spans), SPAN_FEATURES), np.int32)
    nearby = 0
    for span in range(len(spans)):
        begin, after = spans[span, BEGIN], spans[span, END]
        start, end = bounds[begin], bounds[after]
        keys[span] = span_key(folding, codes, start, min(end, start + MAX_NAME))
        while nearby < len(matches) and bounds[matches[nearby, BEGIN]] < start - MAX_NAME:
            nearby += 1
        leaf = grade = tail = around = shape = as_int64(0)
        for at in range(nearby, len(matches)):
            low, high = matches[at, BEGIN], matches[at, END]
            if low >= after:
                break
            if low == begin and high == after:
                leaf, grade = 1 + matches[at, LEAF], matches[at, GRADE]
            elif low > begin and high == after:
                tail = tail or 1 + matches[at, LEAF]
            elif high > begin and (low < begin or high > after):
                around = around or 1 + as_int64(GROUP_OF[matches[at, LEAF]])
        for at in range(start, min(end, start + MAX_NAME)):
            if at == start or script(codes[at]) != script(codes[at - 1]):
                shape = (16 * shape + 1 + script(codes[at])) % 4096
        values = (
            _open(as_int64(10), keys[span]),
            as_int64(0),  # The vector, below.
            _open(as_int64(11), span_key(folding, codes, end - 1, end)),
            _open(as_int64(12), span_key(folding, codes, max(start, end - 2), end)),
            _closed(as_int64(13), leaf),
            _closed(as_int64(14), 8 * grade + min(end - start, 7)),
            _closed(as_int64(15), tail),
            _closed(as_int64(16), 8 * around + min(after - begin, 7)),
            _closed(as_int64(17), shape),
            _closed(as_int64(18), 8 * as_int64(GROUP_OF[leaf - 1]) + grade if grade else 0),
        )
        for kind in range(SPAN_FEATURES):
            features[span, kind] = values[kind]
    rows = vector_rows(vectors, keys)
    for span in range(len(spans)):
        features[span, VECTOR_FEATURE] = FIRST_VECTOR + rows[span] - NO_VECTOR
    return features
