"""Words around a mention that show what kind of thing it stands for: a team, a station, a private person."""

from typing import NamedTuple

import numpy as np

from enelink import data
from enelink.kb.index import find
from enelink.kb.names import Lexicon
from enelink.linking.candidates.sources import Mentions
from enelink.linking.groups import mask_under
from enelink.linking.mentions.lexicon import may_begin, small_lexicon
from enelink.text.arrays import Codes, Floats, Ints, Mask
from enelink.text.codes import extend, frozen
from enelink.text.kernels import kernel

ADJACENT, IN_SENTENCE = range(2)
_AFTER, _BEFORE, _SENTENCE = range(3)
_PLACES = {"after": _AFTER, "before": _BEFORE, "sentence": _SENTENCE}
_REACH = 80  # Characters of a sentence that count on either side.
_LONGEST = 12
# What may stand between a cue and the name after it, and between a name and the cue after that.
_LEADING, _TRAILING = tuple(map(ord, "の、・ 　『「")), tuple(map(ord, "』」 　"))

TABLE = data.rows("ja/linking/cues.tsv")
KINDS = list(dict.fromkeys(kind for kind, *_ in TABLE))


class Cues(NamedTuple):
    """The rows of `cues.tsv`."""

    lexicon: Lexicon
    kinds: Ints  # By word and place, a bit for each kind that lists the word there.
    leaves: Mask  # By leaf and kind, whether it speaks for the leaf. A last row: whether it does for any.


def load_cues(folding: Ints) -> Cues:
    """The shipped cues, which are Japanese."""
    listed = [
        (word, _PLACES[place], 1 << KINDS.index(kind))
        for kind, _, place, words in TABLE
        for word in words.split()
    ]
    words, places, bits = zip(*listed, strict=True)
    lexicon, positions = small_lexicon(words, folding)
    kinds = np.zeros((len(lexicon.keys), len(_PLACES)), np.int64)
    np.bitwise_or.at(kinds, (positions, places), bits)
    nodes = {kind: nodes.split("|") for kind, nodes, *_ in reversed(TABLE) if nodes}
    leaves = np.stack([mask_under(*nodes.get(kind, ())) for kind in KINDS], axis=1)
    return Cues(lexicon, frozen(kinds), frozen(np.vstack([leaves, leaves.any(axis=0)])))


@kernel()
def sentence_bounds(codes: Codes) -> Ints:
    """For each character, the offsets at which its sentence starts and ends."""
    bounds, start = np.empty((len(codes), 2), np.int64), 0
    for at in range(len(codes)):
        if codes[at] in (0x0A, 0x3002) or at == len(codes) - 1:
            for inside in range(start, at + 1):
                bounds[inside, 0], bounds[inside, 1] = start, at + 1
            start = at + 1
    return bounds


@kernel()
def _marks(cues: Cues, folding: Ints, codes: Codes, bounds: Ints) -> Ints:
    """By offset and place, the bits of the cues that start there; for `before` cues, that end there."""
    buckets, keys, prefixes = cues.lexicon.buckets, cues.lexicon.keys, cues.lexicon.prefixes
    marks = np.zeros((len(codes) + 1, 3), np.int64)
    for start in bounds:
        key = 0
        for at in range(start, min(start + _LONGEST, len(codes))):
            shorter, key = key, extend(folding, key, codes[at])
            if key == shorter or not may_begin(prefixes, key):
                break
            word = find(buckets, keys, key)
            if word >= 0:
                marks[start, _AFTER] |= cues.kinds[word, _AFTER]
                marks[start, _SENTENCE] |= cues.kinds[word, _SENTENCE]
                marks[at + 1, _BEFORE] |= cues.kinds[word, _BEFORE]
    return marks


@kernel()
def count_cues(cues: Cues, folding: Ints, mentions: Mentions) -> Floats:
    """By mention, `ADJACENT` or `IN_SENTENCE`, and kind: how strongly those cues fire, from 0 to 1.5."""
    codes, offsets, kinds = mentions.codes, mentions.offsets, cues.leaves.shape[1]
    marks = _marks(cues, folding, codes, mentions.token_bounds)
    counts = np.zeros((len(offsets), 2, kinds), np.float32)
    for mention in range(len(offsets)):
        start, end = offsets[mention, 0], offsets[mention, 1]
        adjacent = marks[start, _BEFORE] | marks[start - (codes[start - 1] in _LEADING), _BEFORE]
        adjacent |= marks[end, _AFTER] | marks[end + (codes[end] in _TRAILING), _AFTER]
        if codes[start - 1] in _LEADING and codes[start - 2] in _LEADING:
            adjacent |= marks[start - 2, _BEFORE]
        for kind in range(kinds if adjacent else 0):
            counts[mention, ADJACENT, kind] = adjacent >> kind & 1
        low, high = mentions.sentences[start, 0], mentions.sentences[start, 1]
        for at in range(max(low, start - _REACH), min(high, end + _REACH)):
            for kind in range(kinds if marks[at, _SENTENCE] and not start <= at < end else 0):
                if marks[at, _SENTENCE] >> kind & 1:
                    counts[mention, IN_SENTENCE, kind] = min(counts[mention, IN_SENTENCE, kind] + 0.5, 1.5)
    return counts
