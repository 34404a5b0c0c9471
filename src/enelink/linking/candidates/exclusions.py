"""Candidates that cannot be right, whatever the ranker would make of them."""

import numpy as np

from enelink.kb.names import WHOLE, Source
from enelink.linking.articles import CONFIDENT, Articles, read_title
from enelink.linking.candidates.connectives import characters
from enelink.linking.candidates.places import TITLE_ROOM
from enelink.linking.candidates.sources import LINKS, ROW, SOURCES, Mentions, count_of
from enelink.linking.groups import COMMON, GROUP_OF, LOCATION, mask_under
from enelink.text.arrays import Codes, Ints, Mask
from enelink.text.codes import frozen
from enelink.text.kernels import kernel

_UNITS = characters("units")
_PEOPLE = frozen(mask_under("Person", "God", "Character", "Name_Other"))
_FIRM = WHOLE | Source.QUALIFIED | Source.OF_PLACE | Source.DEFINED


@kernel()
def _is_other_unit(articles: Articles, candidate: Ints, ending: int, title: Codes) -> bool:
    """Whether a candidate is another kind of administrative unit than the mention: 三島市 for 三島町."""
    if (
        GROUP_OF[articles.types[candidate[ROW], 0]] != LOCATION
        or candidate[SOURCES] & _FIRM
        or candidate[LINKS]
    ):
        return False
    other = title[read_title(title, articles, candidate[ROW])[0] - 1]
    return bool(other != ending and other in _UNITS)


@kernel()
def _mark_against_hint(wrong: Mask, articles: Articles, table: Ints, allowed: Mask) -> None:
    """Mark a person where the hint allows none, anything else where it allows only people, and a common
    noun where the mention's stem has the hinted type: ドイツ人 as a place is ドイツ."""
    person = other = stem_fits = False
    for leaf in range(len(allowed)):
        person, other = (
            person | (allowed[leaf] & _PEOPLE[leaf]),
            other | (allowed[leaf] & (not _PEOPLE[leaf])),
        )
    for candidate in table[1:]:
        if candidate[SOURCES] & Source.SHORTENED and articles.type_confidence[candidate[ROW], 0] >= CONFIDENT:
            stem_fits |= allowed[articles.types[candidate[ROW], 0]]
    for at in range(1, len(table)):
        leaf = articles.types[table[at, ROW], 0]
        if not allowed[leaf] and articles.type_confidence[table[at, ROW], 0] >= CONFIDENT:
            wrong[at] |= not (person if _PEOPLE[leaf] else other) or (stem_fits and GROUP_OF[leaf] == COMMON)


@kernel()
def exclude(candidates: Ints, articles: Articles, mentions: Mentions) -> None:
    """Take those candidates out of each mention's table."""
    title, wrong = np.empty(TITLE_ROOM, np.uint32), np.empty(candidates.shape[1], np.bool_)
    for mention in range(len(candidates)):
        table, count = candidates[mention], count_of(candidates[mention])
        start, end = mentions.offsets[mention, 0], mentions.offsets[mention, 1]
        ending, kept = mentions.codes[end - 1], 1
        for at in range(1, count):
            wrong[at] = (
                ending in _UNITS and end - start > 2 and _is_other_unit(articles, table[at], ending, title)
            )
        if mentions.hints[mention]:
            _mark_against_hint(wrong, articles, table[:count], mentions.hint_masks[mentions.hints[mention]])
        for at in range(1, count):
            for column in range(table.shape[1]):
                value, table[at, column] = table[at, column], 0
                table[kept, column] = 0 if wrong[at] else value
            kept += not wrong[at]
