"""The few kinds of name that the recogniser tells apart, and the leaves under each."""

from collections.abc import Iterable

import numpy as np

from enelink import data
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES, leaves_under, path
from enelink.text.codes import Array, frozen

_ROWS = data.rows("linking/groups.tsv")
_GROUP_OF_NODE = {node: group for group, (_, nodes) in enumerate(_ROWS) for node in nodes.split()}

GROUPS = 8  # Those of proper names. The two that follow are not the recogniser's.
PERSON, LOCATION, EVENT, COMMON, NONE = 0, 4, 7, 8, 9

GROUP_OF: Array = frozen(
    np.array(
        [
            next(_GROUP_OF_NODE[node] for node in path(leaf)[::-1] if node in _GROUP_OF_NODE)
            for leaf in CLASSES
        ],
        np.uint8,
    )
)


def leaf_mask(leaves: Iterable[str]) -> Array:
    """True at the position in `CLASSES` of each leaf."""
    mask = np.zeros(len(CLASSES), np.bool_)
    mask[[CLASS_INDEX[leaf] for leaf in leaves]] = True
    return mask


def mask_under(*nodes: str) -> Array:
    """`leaf_mask` of all the leaves under some nodes."""
    return leaf_mask(leaf for node in nodes for leaf in leaves_under(node))


# Time, numbers and addresses are typed and never linked.
UNLINKED = frozen(mask_under("Time_Top", "Numex", "Address"))
ERA = CLASS_INDEX["Era"]
