"""What is expected of each class before a page is read."""

import numpy as np

from enelink import data
from enelink.classify.linear import Floats
from enelink.classify.softmax import normalised
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES, leaves_under

# The share of all articles that are about general nouns.
_GENERAL_SHARE = 0.15
_ROWS = {leaf: row for row in data.rows("classify/classes.tsv") for leaf in leaves_under(row[0])}

NAMED, GENERAL = normalised(np.array([_ROWS[name][1:3] for name in CLASSES], np.float32).T)
PRIOR: Floats = (1 - _GENERAL_SHARE) * NAMED + _GENERAL_SHARE * GENERAL
# The classes whose members are single named things, as opposed to species, dishes or occupations.
INDIVIDUAL = frozenset(name for name in CLASSES if _ROWS[name][3] != "=")


def _kinds() -> Floats:
    kinds = np.zeros((len(CLASSES), len(CLASSES)), np.float32)
    for row, name in enumerate(CLASSES):
        for place, kind in enumerate(_ROWS[name][3].split("|") if name in INDIVIDUAL else [name]):
            kinds[row, CLASS_INDEX[kind]] = 0.3**place
    return normalised(kinds)


# KINDS[a, b] is the chance that a general noun defined as a kind of `a` has class `b`.
KINDS = _kinds()
