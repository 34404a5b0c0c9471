"""The few kinds of name that the recogniser tells apart, and the leaves under each."""

from collections.abc import Iterable

import numpy as np

from enelink import data
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES, NEVER_LINKED, leaves_under, path
from enelink.text.arrays import Bytes, Mask
from enelink.text.codes import frozen

_ROWS = data.rows("linking/groups.tsv")
_GROUP_OF_NODE = {node: group for group, (_, nodes) in enumerate(_ROWS) for node in nodes.split()}

GROUPS = 8  # Those of proper names. The two that follow are not the recogniser's.
PERSON, CORPORATION, POLITICAL, ORGANIZATION, LOCATION, FACILITY, PRODUCT, EVENT, COMMON, NONE = range(10)

GROUP_OF: Bytes = frozen(
    np.array(
        [
            next(_GROUP_OF_NODE[node] for node in path(leaf)[::-1] if node in _GROUP_OF_NODE)
            for leaf in CLASSES
        ],
        np.uint8,
    )
)


def leaf_mask(leaves: Iterable[str]) -> Mask:
    """True at the position in `CLASSES` of each leaf."""
    mask = np.zeros(len(CLASSES), np.bool_)
    mask[[CLASS_INDEX[leaf] for leaf in leaves]] = True
    return mask


def mask_under(*nodes: str) -> Mask:
    """`leaf_mask` of all the leaves under some nodes."""
    return leaf_mask(leaf for node in nodes for leaf in leaves_under(node))


UNLINKED = frozen(leaf_mask(NEVER_LINKED))
# Those of them that have articles. A given span with no type keeps its link, which is all that was asked for.
LINKED_IF_GIVEN = frozen(mask_under("Era", "Title_Other", "Facility_Part"))
# Works and the like, whose titles are often everyday words or phrases.
WORKS = frozen(mask_under("Art", "Magazine", "Product_Other"))
