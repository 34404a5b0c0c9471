"""A mention's type, from its article, its hint and its use in the text."""

import numpy as np

from enelink.kb.names import NO_ARTICLE
from enelink.linking.candidates.sources import Mentions
from enelink.linking.groups import COMMON, GROUP_OF, GROUPS, LINKED_IF_GIVEN, UNLINKED
from enelink.linking.ranking.context import Articles
from enelink.linking.ranking.cues import cue_score
from enelink.text.arrays import Floats, Ints
from enelink.text.kernels import as_int64, kernel

_TRUST = 15  # How many times likelier another use must be to outweigh the sure type of an article.


@kernel()
def choose_types(
    articles: Articles,
    mentions: Mentions,
    rows: Ints,
    leaf_scores: Floats,
    cue_counts: Floats,
    cue_weights: Floats,
) -> Ints:
    """Each mention's type: its article's, unless its hint or its use in the text says otherwise.

    A mention whose type is never linked loses its article in `rows`.
    """
    given = mentions.given
    leaves = np.empty(len(rows), np.int64)
    for mention, row in enumerate(rows):
        hint, group_probabilities = (
            mentions.hint_masks[mentions.hints[mention]],
            mentions.group_probabilities[mention],
        )
        group, strongest = COMMON, -1.0
        for leaf in range(len(hint)):
            if hint[leaf] and GROUP_OF[leaf] < GROUPS and group_probabilities[GROUP_OF[leaf]] > strongest:
                group, strongest = as_int64(GROUP_OF[leaf]), group_probabilities[GROUP_OF[leaf]]
        leaves[mention] = -1
        if row != NO_ARTICLE and hint[articles.types[row, 0]]:
            own, type_confidence = articles.types[row, 0], articles.type_confidence[row, 0]
            # A given span may as well be a common noun.
            no_name = 1.0 if given else group_probabilities[GROUPS]
            support = (group_probabilities[GROUP_OF[own]] if GROUP_OF[own] < GROUPS else no_name) * (
                1 + _TRUST * type_confidence**4
            )
            cued = cue_score(cue_counts[mention], cue_weights[own]) > 1
            if type_confidence > 0.4 and (cued or support >= strongest or no_name > 0.5):
                leaves[mention] = own
        if leaves[mention] < 0:
            best = -np.inf
            for leaf in range(len(hint)):
                if (
                    hint[leaf]
                    and (GROUP_OF[leaf] == group or strongest < 0)
                    and leaf_scores[mention, leaf] > best
                ):
                    leaves[mention], best = leaf, leaf_scores[mention, leaf]
        if UNLINKED[leaves[mention]] and not (given and LINKED_IF_GIVEN[leaves[mention]] and strongest >= 0):
            rows[mention] = NO_ARTICLE
    return leaves
