"""Spans that the user gives, and their types as hints."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from enelink.ene.hierarchy import CLASSES, known_leaves
from enelink.kb.catalogue import Catalogue
from enelink.kb.names import WHOLE
from enelink.linking.groups import leaf_mask
from enelink.text.arrays import Ints, Mask
from enelink.text.codes import frozen

_ANY_LEAF = frozen(np.ones((1, len(CLASSES)), np.bool_))
_PADDING = ' \u3000\r\n「」『』“”"の'


class Hints(NamedTuple):
    """Mention `m` may have the leaves in `masks[rows[m]]`. Row 0 allows them all."""

    rows: Ints
    masks: Mask
    given: bool  # Whether the spans are the user's, with a type or without.


@lru_cache(maxsize=1024)
def _allowed_leaves(label: str | None) -> Mask | None:
    leaves = [leaf for part in (label or "").split("|") for leaf in known_leaves(part)]
    return leaf_mask(leaves) if leaves else None


def no_hints(mentions: int) -> Hints:
    """For mentions that were found in raw text."""
    return Hints(np.zeros(mentions, np.int64), _ANY_LEAF, given=False)


def hints_of(labels: Sequence[str | None]) -> Hints:
    """From the types of given spans. `A|B` allows either, and a label that is no type says nothing."""
    masks = {label: mask for label in dict.fromkeys(labels) if (mask := _allowed_leaves(label)) is not None}
    places = {label: place for place, label in enumerate(masks, 1)}
    rows = np.array([places.get(label, 0) for label in labels], np.int64)
    return Hints(rows, frozen(np.vstack([_ANY_LEAF, *masks.values()])), given=True)


def trimmed(catalogue: Catalogue, text: str, start: int, end: int) -> tuple[int, int]:
    """A given span without the quotes or particle that came with it, unless they belong to a name."""
    span = text[start:end]
    name = span.strip(_PADDING)
    if name == span or not name or catalogue.rows_named(span, WHOLE):
        return start, end
    return start + span.index(name), start + span.index(name) + len(name)
