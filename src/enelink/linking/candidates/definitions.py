"""Short forms that a text defines for itself: 青葉電気鉄道株式会社（以下「青鉄」）."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

import numpy as np

from enelink.linking.candidates.connectives import CONNECTIVES
from enelink.linking.mentions.analysis import Batch
from enelink.linking.mentions.overlaps import keep_longest, merged
from enelink.linking.mentions.recogniser import Recognised
from enelink.text.arrays import Ints

_DEFINITION = re.compile(
    r"[(（](?:{defines})(?:[、,，:：・ 　]+[「『]?|[「『]|は[「『]?|(?![ぁ-ん]))"
    r"(?P<short>[^「」『』()（）、。\n]{{1,20}}?)[」』]?"
    r"(?:{after_definition})?[)）]".format_map({role: "|".join(words) for role, words in CONNECTIVES.items()})
)
_GAP = 5  # Characters between a name and its brackets, such as a legal form.
_MOST_DEFINITIONS = 200  # In one passage. Each is looked for in the rest of it.


def _uses(batch: Batch, offsets: Ints) -> Iterator[tuple[int, int, int]]:
    """The start and end of each use of a defined short form, and the mention that it is short for."""
    definitions = list(_DEFINITION.finditer(batch.text))
    by_end = offsets[:, 1].argsort(kind="stable").tolist() if definitions else []
    counts: dict[int, int] = {}
    for definition in definitions:
        short, at = definition["short"], definition.start("short")
        before = bisect_right(by_end, definition.start(), key=lambda mention: offsets[mention, 1]) - 1
        passage = bisect_left(batch.starts, at)
        counts[passage] = counts.get(passage, 0) + 1
        if before < 0 or counts[passage] > _MOST_DEFINITIONS:
            continue
        if offsets[by_end[before], 1] >= max(definition.start() - _GAP, batch.starts[passage - 1]):
            while at >= 0:
                yield at, at + len(short), by_end[before]
                at = batch.text.find(short, at + len(short), batch.starts[passage])


def defined_by(batch: Batch, offsets: Ints) -> Ints:
    """For each mention, the earlier one that it is defined as short for, or -1."""
    long = {(start, end): mention for start, end, mention in _uses(batch, offsets)}
    if not long:
        return np.full(len(offsets), -1)
    return np.array([long.get((start, end), -1) for start, end in offsets.tolist()], np.int64)


def with_defined_mentions(batch: Batch, found: Recognised) -> Recognised:
    """Add the uses of short forms that the recogniser missed or cut short. They get the long form's types."""
    uses = [
        (start, end, long)
        for start, end, long in _uses(batch, found.offsets)
        if end - start > 1 and batch.text[start] not in CONNECTIVES["refers"]
    ]
    if not uses:
        return found
    table = np.array(sorted(uses))
    table = table[np.isin(table[:, :2], found.token_bounds).all(axis=1)]
    table = table[keep_longest(np.concatenate([table[:, :2], found.offsets]), len(batch.text))[: len(table)]]
    return merged(found, found.only(table[:, 2])._replace(offsets=table[:, :2]))
