"""A mention's type, decided together with its article."""

import numpy as np

from enelink.kb.names import NO_ARTICLE
from enelink.linking.articles import CONFIDENT, Articles
from enelink.linking.groups import (
    COMMON,
    CORPORATION,
    FACILITY,
    GROUP_OF,
    GROUPS,
    LINKED_IF_GIVEN,
    ORGANIZATION,
    POLITICAL,
    UNLINKED,
)
from enelink.linking.mentions.given import Hints
from enelink.text.arrays import Floats, Ints, Mask
from enelink.text.kernels import as_int64, kernel

_TRUST = 15  # How many times likelier another use must be to outweigh the confident type of an article.
# One institution may be used as any of these: a university is an employer, a team and a campus.
_INSTITUTIONS = (CORPORATION, POLITICAL, ORGANIZATION, FACILITY)


@kernel()
def _by_use(allowed: Mask, groups: Floats, scores: Floats) -> int:
    """The best leaf of the likeliest group that a hint allows."""
    best, likeliest = -1, -2.0
    for leaf in range(len(allowed)):
        if allowed[leaf]:
            probability = groups[GROUP_OF[leaf]] if GROUP_OF[leaf] < GROUPS else -1.0
            if probability > likeliest or (probability == likeliest and scores[leaf] > scores[best]):
                best, likeliest = leaf, probability
    return best


@kernel()
def choose_types(
    articles: Articles, rows: Ints, group_probabilities: Floats, leaf_scores: Floats, hints: Hints
) -> Ints:
    """Each mention's leaf: its article's, unless its hint forbids that or the article's type is doubtful.

    A mention whose type is never linked loses its article in `rows`.
    """
    leaves = np.empty(len(rows), np.int64)
    for mention, row in enumerate(rows):
        allowed, groups = hints.masks[hints.rows[mention]], group_probabilities[mention]
        leaf = _by_use(allowed, groups, leaf_scores[mention])
        used, proper = as_int64(GROUP_OF[leaf]), GROUP_OF[leaf] < COMMON
        if row != NO_ARTICLE and allowed[articles.types[row, 0]]:
            own, confidence = as_int64(articles.types[row, 0]), articles.type_confidence[row, 0]
            group = as_int64(GROUP_OF[own])
            no_name = 1.0 if hints.given else groups[GROUPS]  # A given span may as well be a common noun.
            support = (groups[group] if group < GROUPS else no_name) * (1 + _TRUST * confidence**4)
            settles = confidence >= CONFIDENT and not (group in _INSTITUTIONS and used in _INSTITUTIONS)
            if settles or (confidence > 0.4 and (not proper or support >= groups[used] or no_name > 0.5)):
                leaf = own
        leaves[mention] = leaf
        if UNLINKED[leaf] and not (hints.given and LINKED_IF_GIVEN[leaf] and proper):
            rows[mention] = NO_ARTICLE
    return leaves
