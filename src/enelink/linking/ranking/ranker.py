"""The choice among a mention's candidates and NIL, and the type that follows from it."""

from typing import NamedTuple

import numpy as np

from enelink.kb.names import NO_ARTICLE
from enelink.linking.candidates.sources import ROW, Mentions
from enelink.linking.groups import COMMON, ERA, GROUP_OF, GROUPS, UNLINKED
from enelink.linking.mentions.recogniser import leaf_scores, softmax
from enelink.linking.ranking.context import Articles
from enelink.linking.ranking.cues import cue_score
from enelink.text.codes import Array
from enelink.text.kernels import kernel, wide

HIDDEN = 32
_TRUST = 15  # How many times likelier another use must be to outweigh the sure type of an article.


class RankerWeights(NamedTuple):
    """A weight for each feature, and those into and out of a hidden layer of rectified units."""

    linear: Array
    into_hidden: Array
    out_of_hidden: Array


@kernel(fastmath=True)
def probabilities(features: Array, firsts: Array, weights: RankerWeights) -> Array:
    """Each candidate's probability among those of its mention."""
    linear, into, out = weights
    scores, hidden = np.zeros(len(features)), np.zeros(HIDDEN, np.float32)
    for at in range(len(features)):
        for feature in range(len(linear)):
            value = features[at, feature]
            if value:
                scores[at] += value * linear[feature]
                for unit in range(HIDDEN):
                    hidden[unit] += value * into[feature, unit]
        for unit in range(HIDDEN):
            scores[at] += max(hidden[unit], 0) * out[unit]
            hidden[unit] = 0
    for mention in range(len(firsts) - 1):
        softmax(scores[firsts[mention] : firsts[mention + 1]])
    return scores


@kernel()
def likeliest(tables: Array, firsts: Array, chances: Array) -> tuple[Array, Array]:
    """The row of each mention's answer, and its probability."""
    rows, confidence = np.empty(len(tables), np.int64), np.empty(len(tables))
    for mention in range(len(tables)):
        best = np.argmax(chances[firsts[mention] : firsts[mention + 1]])
        rows[mention], confidence[mention] = tables[mention, best, ROW], chances[firsts[mention] + best]
    return rows, confidence


@kernel()
def settle_types(
    articles: Articles,
    mentions: Mentions,
    rows: Array,
    leaf_features: Array,
    leaf_weights: Array,
    cue_counts: Array,
    cue_weights: Array,
) -> Array:
    """Each mention's type: its article's, unless its hint or its use in the text says otherwise.

    A mention that turns out to be a time or a number loses its article in `rows`. Only a given span
    that may be anything keeps the article of a named era, since its link is all that was asked for.
    """
    given = mentions.given
    leaves, allowed = np.empty(len(rows), np.int64), np.empty(len(GROUP_OF), np.bool_)
    for mention, row in enumerate(rows):
        hint, uses = mentions.hint_masks[mentions.hints[mention]], mentions.uses[mention]
        group, strongest = COMMON, -1.0
        for leaf in range(len(hint)):
            if hint[leaf] and GROUP_OF[leaf] < GROUPS and uses[GROUP_OF[leaf]] > strongest:
                group, strongest = wide(GROUP_OF[leaf]), uses[GROUP_OF[leaf]]
        leaves[mention] = -1
        if row != NO_ARTICLE and hint[articles.types[row, 0]]:
            own, sure = articles.types[row, 0], articles.confidence[row, 0]
            support = uses[min(GROUP_OF[own], GROUPS)] * (1 + _TRUST * sure**4)
            cued = cue_score(cue_counts[mention], cue_weights[own]) > 1
            if sure > 0.4 and (cued or support >= strongest or uses[GROUPS] > 0.5):
                leaves[mention] = own
        if leaves[mention] < 0:
            for leaf in range(len(hint)):
                allowed[leaf] = hint[leaf] and (GROUP_OF[leaf] == group or strongest < 0)
            leaves[mention] = np.argmax(leaf_scores(leaf_weights, leaf_features[mention], allowed))
        if UNLINKED[leaves[mention]] and not (given and leaves[mention] == ERA and strongest >= 0):
            rows[mention] = NO_ARTICLE
    return leaves
