"""The spans that might be names, and the features by which the recogniser judges them.

A feature is a hashed offset into a table of weights. The weights of its classes lie side by side there.
"""

from typing import NamedTuple

import numpy as np

from enelink.ene.hierarchy import CLASS_INDEX
from enelink.kb.index import find
from enelink.kb.names import EVERYDAY, Lexicon
from enelink.linking.groups import GROUP_OF, NONE
from enelink.linking.mentions.analysis import BREAK, FIRST, INSIDE, JOINS, LAST, Tokens
from enelink.linking.mentions.lexicon import may_begin
from enelink.text.arrays import Codes, Ints, Ints32, Mask
from enelink.text.codes import extend, pair, script, span_key
from enelink.text.kernels import as_int64, kernel
from enelink.text.keys import MAX_NAME
from enelink.text.scripts import HIRAGANA

SLOTS = 1 << 21
# The columns of a span: its tokens, its position in the lexicon or -1, and the key of its text.
BEGIN, END, NAME, KEY = range(4)
TOKEN_FEATURES, SPAN_FEATURES = 22, 22
LEAF_FEATURES = 10  # The first of a span's features also choose its leaf.
_PHRASE = 6  # Characters.
_OFFICE = CLASS_INDEX["Position_Vocation"]
_MOST_TOKENS, _MOST_QUOTED = 14, 30
_OPENING, _CLOSING = (0x300C, 0x300E, 0x201C), (0x300D, 0x300F, 0x201D)


class Features(NamedTuple):
    """A row of features for each token and for each span."""

    tokens: Ints32
    spans: Ints32


@kernel()
def possible_spans(lexicon: Lexicon, folding: Ints, codes: Codes, tokens: Tokens) -> Ints:
    """Runs of nouns, names in the lexicon and quoted text, in the order of their first token."""
    bounds, roles, prefixes = tokens.bounds, tokens.roles, lexicon.prefixes
    buckets, keys, grades = lexicon.buckets, lexicon.keys, lexicon.grades
    spans = np.empty((len(roles) * _MOST_QUOTED, 4), np.int64)
    count = 0
    for begin in range(2, len(roles)):
        nominal, listed = roles[begin] & FIRST > 0, tokens.words[begin] != 0
        quoted, key, joins, plain = codes[bounds[begin] - 1] in _OPENING, 0, 0, True
        for last in range(begin, min(begin + _MOST_QUOTED, len(roles))):
            if roles[last] & BREAK or bounds[last + 1] - bounds[begin] > MAX_NAME:
                break
            shorter = key
            for at in range(bounds[last], bounds[last + 1]):
                key = extend(folding, key, codes[at])
                plain = plain and script(codes[at]) == HIRAGANA and at - bounds[begin] < _PHRASE
            listed = listed and may_begin(prefixes, key)
            joiner = roles[last] & JOINS > 0 and codes[bounds[last]] in (0x306E, 0x2E, 0x21, 0x2D, 0x27)
            joins += joiner
            nominal = (
                nominal
                and last - begin < _MOST_TOKENS
                and (roles[last] & INSIDE > 0 or (joiner and joins < 3))
            )
            if not (nominal or listed or quoted):
                break
            name = find(buckets, keys, key) if listed and key != shorter else -1
            name = name if name >= 0 and grades[name] >= EVERYDAY else -1
            closed = quoted and codes[bounds[last + 1]] in _CLOSING
            # Outside quotes, a title such as それから is nearly always the everyday phrase.
            name = name if nominal or closed or not plain else -1
            if name >= 0 or closed or (nominal and roles[last] & LAST and key != shorter):
                spans[count, BEGIN], spans[count, END] = begin, last + 1
                spans[count, NAME], spans[count, KEY] = name, key
                count += 1
            quoted = quoted and not closed
    return spans[:count].copy()


@kernel()
def given_spans(lexicon: Lexicon, folding: Ints, codes: Codes, bounds: Ints, offsets: Ints) -> Ints:
    """Spans from rows of start and end, which are token bounds."""
    spans = np.empty((len(offsets), 4), np.int64)
    token_at = np.zeros(len(codes) + 1, np.int64)
    for token in range(len(bounds)):
        token_at[bounds[token]] = token
    for at in range(len(offsets)):
        start, end = offsets[at, 0], offsets[at, 1]
        key = span_key(folding, codes, start, min(end, start + 2 * MAX_NAME))
        name = find(lexicon.buckets, lexicon.keys, key)
        spans[at, BEGIN], spans[at, END], spans[at, KEY] = token_at[start], token_at[end], key
        spans[at, NAME] = name if name >= 0 and lexicon.grades[name] >= EVERYDAY else -1
    return spans


@kernel()
def _shapes(codes: Codes, bounds: Ints) -> Ints:
    """For each token, the scripts of its first and last character."""
    shapes = np.empty(len(bounds) - 1, np.int64)
    for token in range(len(shapes)):
        shapes[token] = 16 * script(codes[bounds[token]]) + script(codes[bounds[token + 1] - 1])
    return shapes


@kernel()
def _dictionary_marks(lexicon: Lexicon, spans: Ints, tokens: int) -> Ints:
    """For each token, the group, grade and end of the longest name that starts there, and of the
    longest that ends there with its start."""
    marks = np.zeros((tokens, 4), np.int64)
    for at in range(len(spans)):
        begin, end, name = spans[at, BEGIN], spans[at, END], spans[at, NAME]
        if name >= 0 and lexicon.grades[name] > EVERYDAY and GROUP_OF[lexicon.types[name]] != NONE:
            # An office follows a name more often than it ends one, unlike other common nouns.
            kind = NONE if lexicon.types[name] == _OFFICE else GROUP_OF[lexicon.types[name]]
            mark = 8 * kind + lexicon.grades[name]
            marks[begin, 0], marks[begin, 1] = mark, end
            if not marks[end - 1, 2]:
                marks[end - 1, 2], marks[end - 1, 3] = mark, begin
    return marks


@kernel()
def _token_features(codes: Codes, tokens: Tokens, shapes: Ints, marks: Ints, used: Mask) -> Ints32:
    bounds, words, tags = tokens.bounds, tokens.words, tokens.tags
    features = np.zeros((len(words), TOKEN_FEATURES), np.int32)
    for t in range(2, len(words) - 2):
        if not used[t]:
            continue
        start, end = bounds[t], bounds[t + 1]
        values = (
            words[t],
            words[t - 1],
            words[t + 1],
            words[t - 2],
            words[t + 2],
            tags[t],
            tags[t - 1],
            tags[t + 1],
            pair(tags[t - 1], tags[t]),
            pair(tags[t], tags[t + 1]),
            pair(words[t - 2], words[t - 1]),
            pair(words[t + 1], words[t + 2]),
            pair(words[t], tags[t - 1]),
            pair(tags[t], words[t + 1]),
            pair(tags[t + 1], tags[t + 2]),
            pair(tags[t], 8 * shapes[t] + min(end - start, 7)),
            (shapes[t - 1] << 16) + (shapes[t] << 8) + shapes[t + 1],
            as_int64(codes[start]),
            as_int64(codes[end - 1]),
            as_int64(codes[bounds[t + 2] - 1]),
            pair(tags[t], 2 * marks[t, 0] + (marks[t, 1] == t + 1)),
            2 * marks[t, 2] + (marks[t, 3] == t),
        )
        for kind in range(TOKEN_FEATURES):
            features[t, kind] = pair(values[kind], kind) & (SLOTS - 1)
    return features


@kernel()
def describe(lexicon: Lexicon, codes: Codes, tokens: Tokens, spans: Ints) -> Features:
    """The features of spans and of their tokens."""
    bounds, words, tags = tokens.bounds, tokens.words, tokens.tags
    shapes, marks = _shapes(codes, bounds), _dictionary_marks(lexicon, spans, len(words))
    features, used = np.empty((len(spans), SPAN_FEATURES), np.int32), np.zeros(len(words), np.bool_)
    for at in range(len(spans)):
        begin, last, name = spans[at, BEGIN], spans[at, END] - 1, spans[at, NAME]
        start, end = bounds[begin], bounds[last + 1]
        leaf, grade = (as_int64(lexicon.types[name]), as_int64(lexicon.grades[name])) if name >= 0 else (0, 0)
        shape = parts = 0
        for t in range(begin, last + 1):
            used[t] = True
            shape = shape if t > begin and shapes[t] == shapes[t - 1] else pair(shape, shapes[t])
            parts = pair(parts, tags[t])
        last_two = pair(as_int64(codes[end - 1]), as_int64(codes[end - 2]) * (end - start > 1))
        known = 8 * GROUP_OF[leaf] + grade
        # Whether a listed name starts or ends with the span, and is shorter than it, the same or longer.
        opens = 4 * marks[begin, 0] + (marks[begin, 1] > last) + (marks[begin, 1] > last + 1)
        closes = 4 * marks[last, 2] + (marks[last, 3] <= begin) + (marks[last, 3] < begin)
        values = (
            as_int64(codes[end - 1]),
            last_two,
            pair(last_two, as_int64(codes[end - 3]) * (end - start > 2)),
            pair(words[last], as_int64(last > begin)),
            pair(words[begin], as_int64(last > begin)),
            shape,
            parts,
            8 * leaf + grade,
            pair(words[last + 1], words[last + 2]),
            pair(words[begin - 1], words[begin - 2]),
            min(last - begin, 8),
            spans[at, KEY],
            pair(shape, min(end - start, 12)),
            pair(words[begin - 1], words[last + 1]),
            pair(words[last], tags[begin]),
            pair(shape, words[last + 1]),
            pair(tags[begin - 1], tags[last + 1]),
            pair(known, 16 * shapes[begin] + min(end - start, 5)),
            pair(known, tags[last + 1] if grade else 0),
            pair(known, parts if grade and last - begin < 2 else 0),
            1024 * opens + closes,
            pair(opens, as_int64(codes[end - 1])),
        )
        for kind in range(SPAN_FEATURES):
            features[at, kind] = pair(values[kind], TOKEN_FEATURES + kind) & (SLOTS - 1)
    return Features(_token_features(codes, tokens, shapes, marks, used), features)
