"""From spans that may overlap, each with its probabilities, to a recogniser's mentions."""

import numpy as np

from enelink.linking.groups import GROUPS
from enelink.linking.mentions.recogniser import Recognised
from enelink.text.arrays import Floats, Ints
from enelink.text.kernels import kernel

# A span is kept from this probability on. F is highest where that is about half of F.
LEAST_PROBABILITY = 0.4


@kernel()
def _best_path(spans: Ints, gains: Floats, tokens: int) -> Ints:
    """The spans that do not overlap and together gain most. Both are in the order of the first token."""
    best, choice = np.zeros(tokens + 1), np.full(tokens + 1, -1)
    at = len(spans) - 1
    for token in range(tokens - 1, -1, -1):
        best[token] = best[token + 1]
        while at >= 0 and spans[at, 0] == token:
            if gains[at] + best[spans[at, 1]] > best[token]:
                best[token], choice[token] = gains[at] + best[spans[at, 1]], at
            at -= 1
    chosen = np.empty(tokens, np.int64)
    count = token = 0
    while token < tokens:
        chosen[count] = choice[token]
        count += choice[token] >= 0
        token = spans[choice[token], 1] if choice[token] >= 0 else token + 1
    return chosen[:count]


def choose(spans: Ints, group_probabilities: Floats, tokens: int) -> Ints:
    """Which spans are names. A row of `spans` starts with the first token and the one after the last."""
    return _best_path(spans, np.float32(1 - LEAST_PROBABILITY) - group_probabilities[:, GROUPS], tokens)


def names_at(bounds: Ints, spans: Ints, group_probabilities: Floats, leaf_scores: Floats) -> Recognised:
    """Spans of tokens as proper names."""
    probabilities = 1 - group_probabilities[:, GROUPS]
    return Recognised(bounds[spans[:, :2]], probabilities, group_probabilities, leaf_scores, bounds)
