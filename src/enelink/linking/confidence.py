"""A found mention's confidence: the probability that its span, its broad type and its link are all right."""

import numpy as np

from enelink.linking.answers import Decisions
from enelink.linking.groups import GROUP_OF, GROUPS
from enelink.linking.mentions.recogniser import Recognised

# A NIL whose span and broad type are less likely than this is only a guess.
_LEAST_UNLINKED = 0.3


def as_a_whole(decisions: Decisions, found: Recognised) -> Decisions:
    """Decisions whose confidence is that of the link alone, with the recogniser's doubts added.

    Guesses are dropped, and with them the common nouns that have lost their article.
    """
    groups = np.minimum(GROUP_OF[decisions.leaves], GROUPS)
    of_group = found.group_probabilities[np.arange(len(groups)), groups]
    of_type = np.where(groups < GROUPS, of_group, of_group * found.span_probabilities)
    # An article that fits the name and the text speaks for its own type too.
    vouched = found.span_probabilities * decisions.confidence * (decisions.rows >= 0)
    of_type = np.maximum(of_type, np.sqrt(of_type * vouched))
    kept = (of_type >= _LEAST_UNLINKED) | (decisions.rows >= 0)
    scored = [own for own, stays in zip(decisions.scored, kept.tolist(), strict=False) if stays]
    confidence = decisions.confidence * of_type
    return Decisions(
        decisions.offsets[kept], decisions.leaves[kept], decisions.rows[kept], confidence[kept], scored
    )
