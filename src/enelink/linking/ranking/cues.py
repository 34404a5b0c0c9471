"""Words around a mention that show what kind of thing it stands for: a team, a station, a language."""

from typing import NamedTuple

import numpy as np

from enelink import data
from enelink.kb.names import KNOWN, Lexicon
from enelink.linking.groups import mask_under
from enelink.linking.mentions.lexicon import longest_matches, small_lexicon
from enelink.text.arrays import Codes, Floats, Ints
from enelink.text.codes import frozen
from enelink.text.kernels import as_int64, kernel

_AFTER, _BEFORE, _SENTENCE = range(3)
_PLACES = {"after": _AFTER, "before": _BEFORE, "sentence": _SENTENCE}
_REACH = 80  # Characters of a sentence that count on either side.


class Cues(NamedTuple):
    """The rows of `cues.tsv`."""

    lexicon: Lexicon
    rows: Ints  # For each word, a bit for each row that lists it.
    places: Ints
    weights: Floats  # By leaf and row.


def load_cues(folding: Ints) -> Cues:
    """The shipped cues, which are Japanese."""
    table = data.rows("ja/linking/cues.tsv")
    listed = [(word, 1 << row) for row, (*_, words) in enumerate(table) for word in words.split()]
    lexicon, positions = small_lexicon([word for word, _ in listed], folding)
    rows = np.zeros(len(lexicon.keys), np.int64)
    np.bitwise_or.at(rows, positions, [bit for _, bit in listed])
    weights = np.stack(
        [mask_under(*nodes.split("|")) * np.float32(weight) for nodes, _, weight, _ in table], axis=1
    )
    return Cues(lexicon, frozen(rows), frozen(np.array([_PLACES[row[1]] for row in table])), frozen(weights))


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
def count_cues(cues: Cues, folding: Ints, codes: Codes, sentences: Ints, offsets: Ints) -> Floats:
    """How often each row of cues fires for each mention."""
    matches = longest_matches(
        cues.lexicon, folding, codes, as_int64(KNOWN), np.ones(len(codes) + 1, np.bool_)
    )
    counts, first = np.zeros((len(offsets), len(cues.places)), np.float32), 0
    for mention in range(len(offsets)):
        start, end = offsets[mention, 0], offsets[mention, 1]
        low, high = max(sentences[start, 0], start - _REACH), min(sentences[start, 1], end + _REACH)
        while first < len(matches) and matches[first, 0] < low:
            first += 1
        for at in range(first, len(matches)):
            if matches[at, 0] >= high:
                break
            fires = (
                matches[at, 0] == end,
                matches[at, 1] == start,
                matches[at, 1] <= start or matches[at, 0] >= end,
            )
            for row in range(len(cues.places)):
                if cues.rows[matches[at, 2]] >> row & 1 and fires[cues.places[row]]:
                    counts[mention, row] = min(counts[mention, row] + 1, 3)
    return counts


@kernel(forceinline=True, fastmath=True)
def cue_score(counts: Floats, weights: Floats) -> float:
    """What a mention's cues say for a leaf, given its rows of `count_cues` and of `Cues.weights`."""
    score = np.float32(0)
    for row in range(len(counts)):
        score += counts[row] * weights[row]
    return float(score)
