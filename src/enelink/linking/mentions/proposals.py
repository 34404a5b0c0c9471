"""From the tagger's scores for tokens to the spans that are worth a second look."""

import numpy as np

from enelink.linking.groups import GROUPS
from enelink.linking.softmax import softmax
from enelink.text.arrays import Floats, Ints, Mask
from enelink.text.kernels import kernel

# A token has a score for each group and for "no name", then the log odds that a name begins and ends there.
BEGINS, ENDS, TAGGER_OUTPUTS = GROUPS + 1, GROUPS + 2, GROUPS + 3
LEAST_PROPOSED = 0.03  # The probability from which a span is proposed.
RANGES, RANGES_INSIDE = 6, 3  # See `pooling_ranges`.
_MOST_TOKENS = 30
_MOST_FROM_A_TOKEN = 3  # The likeliest. Otherwise a long run of doubtful tokens would give 30 each.
_CONTEXT = 12  # Tokens on either side that make a span's topic.


@kernel()
def tag_probabilities(scores: Floats) -> Floats:
    """The tagger's scores as probabilities, in the same columns."""
    tags = scores.copy()
    for token in range(len(tags)):
        softmax(tags[token, :BEGINS])
        for edge in (BEGINS, ENDS):
            tags[token, edge] = 1 / (1 + np.exp(min(-tags[token, edge], 30)))
    return tags


@kernel()
def propose(tags: Floats, breaks: Mask, least: float) -> tuple[Ints, Floats]:
    """Rows of the first token and the one after the last, with the probability that each is a whole name.

    The tagger's doubts about neighbouring tokens go together, so the weakest token and the weakest joint
    stand for all. No span holds a line break.
    """
    most = _MOST_FROM_A_TOKEN * len(tags)
    spans, chances, count = np.empty((most, 2), np.int64), np.empty(most, np.float32), 0
    for begin in range(len(tags)):
        first, inside, joined = count, 1.0, 1.0
        for last in range(begin, min(begin + _MOST_TOKENS, len(tags))):
            inside = min(inside, 1 - tags[last, GROUPS])
            if last > begin:
                joined = min(joined, 1 - (tags[last - 1, ENDS] + tags[last, BEGINS]) / 2)
            opened = tags[begin, BEGINS] * inside * joined
            if opened < least or breaks[last]:
                break
            chance, full = opened * tags[last, ENDS], count - first == _MOST_FROM_A_TOKEN
            at = first + int(np.argmin(chances[first:count])) if full else count
            if chance >= (chances[at] if full else least):
                spans[at, 0], spans[at, 1], chances[at] = begin, last + 1, chance
                count += not full
    return spans[:count].copy(), chances[:count]


@kernel()
def pooling_ranges(spans: Ints, breaks: Mask) -> Ints:
    """The runs of tokens by which each span is judged: its first token, its last and all of them; the words
    around it in its line; and those just before and just after, which tell its leaf: 映画『…』を観た."""
    ranges = np.empty((len(spans), RANGES, 2), np.int64)
    for at in range(len(spans)):
        low = begin = spans[at, 0]
        high = after = spans[at, 1]
        while begin - low < _CONTEXT and not breaks[low - 1]:
            low -= 1
        while high - after < _CONTEXT and not breaks[high]:
            high += 1
        starts = (begin, after - 1, begin, low, max(begin - 2, low - 1), after)
        ends = (begin + 1, after, after, high, begin, min(after + 4, high + 1))
        for kind in range(RANGES):
            ranges[at, kind, 0], ranges[at, kind, 1] = starts[kind], ends[kind]
    return ranges
