"""Choosing among overlapping spans from the recogniser, the rules and the user's own entities."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from enelink.kb.index import find
from enelink.kb.names import DOUBTFUL, Lexicon
from enelink.linking.mentions.quantity_tables import Quantity
from enelink.linking.mentions.recogniser import Recognised
from enelink.text.arrays import Ints, Mask
from enelink.text.kernels import kernel
from enelink.text.keys import name_key

_ALWAYS_EXACT = ("Phone_Number", "Email", "URL")
_DAY_OR_TIME = re.compile(r"\d[月日時]|\d[-/.:／：]\d")


@kernel()
def keep_longest(offsets: Ints, characters: int) -> Mask:
    """Which spans stay when the longer of two that overlap wins, and on a tie the earlier in the list."""
    taken, kept = np.zeros(characters, np.bool_), np.zeros(len(offsets), np.bool_)
    for span in np.argsort(offsets[:, 0] - offsets[:, 1], kind="mergesort"):
        if not taken[offsets[span, 0] : offsets[span, 1]].any():
            taken[offsets[span, 0] : offsets[span, 1]] = kept[span] = True
    return kept


def without_swallowers(
    found: Recognised, quantities: Sequence[Quantity], text: str, lexicon: Lexicon
) -> Recognised:
    """Drop the names that overlap a day, a time, a phone number or an address on the net, unless they
    are known.

    A year alone may be part of a guessed name, as in 2012年ロンドン五輪.
    """
    exact = [
        (start, end)
        for start, end, type_, *_ in quantities
        if type_ in _ALWAYS_EXACT or (type_ in ("Date", "Time") and _DAY_OR_TIME.search(text, start, end))
    ]
    if not exact:
        return found
    starts, ends = np.array(exact).T
    kept = ends.searchsorted(found.offsets[:, 0], "right") == starts.searchsorted(found.offsets[:, 1])
    for at in np.flatnonzero(~kept).tolist():
        name = find(lexicon.buckets, lexicon.keys, name_key(text[slice(*found.offsets[at])]))
        kept[at] = name >= 0 and lexicon.grades[name] >= DOUBTFUL
    return found.only(kept)


def merged(found: Recognised, extra: Recognised) -> Recognised:
    """The spans of `extra`, which are apart and in order, and those of `found` that overlap none of them."""
    starts, ends = extra.offsets.T
    found = found.only(
        ends.searchsorted(found.offsets[:, 0], "right") == starts.searchsorted(found.offsets[:, 1])
    )
    both = Recognised._make(
        np.concatenate([one, other]) for one, other in zip(list[Any](found), extra, strict=True)
    )
    return both.only(both.offsets[:, 0].argsort())._replace(token_bounds=np.unique(both.token_bounds))
