"""What is expected of each class before a page is read."""

import numpy as np
from numpy.typing import NDArray

from enelink import data
from enelink.classify.linear import Floats
from enelink.classify.softmax import normalised
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES, at_level, leaves_under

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


def _confusion() -> Floats:
    def sharing(level: int) -> NDArray[np.bool_]:
        nodes = np.array([at_level(name, level) for name in CLASSES])
        return np.asarray(nodes[:, None] == nodes)

    others = normalised(np.sqrt(PRIOR) * (1 + 5 * sharing(2) + 30 * sharing(3)) * (1 - np.eye(len(CLASSES))))
    reliable = np.array([_ROWS[name][4] for name in CLASSES], np.float32)
    return np.asarray(np.diag(reliable) + (1 - reliable[:, None]) * others, np.float32)


# CONFUSION[a, b] is the chance that a page has class `b` when all the evidence says `a`.
CONFUSION = _confusion()
