"""Within a passage, a short form or a bracketed abbreviation follows the full name."""

import numpy as np

from enelink.kb.names import NO_ARTICLE, Source
from enelink.linking.candidates.sources import (
    LINKS,
    ROW,
    SOURCES,
    Mentions,
    add,
    count_of,
    pseudo_links,
)
from enelink.linking.groups import LOCATION, PERSON
from enelink.text.arrays import Codes, Ints, Ints32
from enelink.text.codes import script
from enelink.text.kernels import as_int64, kernel
from enelink.text.scripts import LOWER, SPACE, UPPER

_OPENING, _CLOSING = (0x28, 0xFF08), (0x29, 0xFF09)
_LEAD_INS = (ord("以"), ord("略"), ord("通"))  # 以下, 略称, 通称
_IN_BRACKETS = 120  # Characters.
_LOOK_BACK = 2000  # Mentions.
_LEAST_STRENGTH = 0.15


@kernel()
def _first_guess(table: Ints, inlinks: Ints32) -> int:
    """The article that a mention means going by its name alone, or `NO_ARTICLE` if none is likely."""
    best, strongest = NO_ARTICLE, max(_LEAST_STRENGTH, table[0, LINKS])
    for at in range(1, count_of(table)):
        sources = table[at, SOURCES]
        strength = table[at, LINKS] + pseudo_links(sources) + 1e6 * (sources & Source.ABBREVIATES > 0)
        strength *= 1 + 0.01 * np.log1p(inlinks[table[at, ROW]])
        if strength > strongest:
            best, strongest = table[at, ROW], strength
    return best


@kernel(forceinline=True)
def _same(codes: Codes, first: int, second: int, length: int) -> bool:
    at = 0
    while at < length and codes[first + at] == codes[second + at]:
        at += 1
    return at == length


@kernel()
def _renames(codes: Codes, long: Ints, start: int, end: int, named: bool, person_or_place: bool) -> bool:
    """Whether a mention is another name for the span `long`, given in the brackets that follow that.

    Brackets hold much else, such as a person's employer, so a mention that is `named` in the knowledge
    base must look like an abbreviation.
    """
    bracket = long[1] + (script(codes[long[1]]) == SPACE)
    if codes[bracket] not in _OPENING or start <= bracket:
        return False
    capitals = letters = 0
    for at in range(bracket, end):
        if at < start and codes[at] in _CLOSING:
            return False
        capitals += at >= start and script(codes[at]) == UPPER
        letters += at >= start and script(codes[at]) == LOWER
    if codes[bracket + 1] in _LEAD_INS and start - bracket <= 6:
        return True
    if 2 * (capitals + letters) > end - start and not named:
        return not person_or_place or letters > 0
    matched = start
    for at in range(long[0], long[1]):
        matched += matched < end and codes[at] == codes[matched]
    alone = start - bracket == 1 and codes[end] in _CLOSING
    contracts = matched == end and not _same(codes, long[0], start, end - start)
    return alone and not person_or_place and (contracts or 2 * capitals > end - start)


@kernel()
def follow_antecedents(
    candidates: Ints, mentions: Mentions, codes: Codes, bounds: Ints, inlinks: Ints32
) -> Ints:
    """Add the articles of earlier mentions that a mention is short for. Returns each one's first guess."""
    offsets, group_probabilities, none = mentions.offsets, mentions.group_probabilities, as_int64(0)
    guesses, defined = np.empty(len(candidates), np.int64), np.zeros(len(candidates), np.bool_)
    cuts = np.zeros(len(codes) + 1, np.bool_)
    for bound in bounds:
        cuts[bound] = True
    for passage in range(len(mentions.passages) - 1):
        first = mentions.passages[passage]
        for mention in range(first, mentions.passages[passage + 1]):
            table, start, end = candidates[mention], offsets[mention, 0], offsets[mention, 1]
            length, nearest = end - start, as_int64(Source.NEAREST)
            named = _first_guess(table, inlinks) != NO_ARTICLE
            for earlier in range(mention - 1, max(first, mention - _LOOK_BACK) - 1, -1):
                low, high = offsets[earlier, 0], offsets[earlier, 1]
                defined[mention] = (
                    defined[earlier] and high - low == length and _same(codes, low, start, length)
                )
                if start - high < _IN_BRACKETS and not defined[mention]:
                    plain = (
                        group_probabilities[earlier, PERSON] + group_probabilities[earlier, LOCATION] > 0.5
                    )
                    defined[mention] = _renames(codes, offsets[earlier], start, end, named, plain)
                if defined[mention]:
                    add(table, guesses[earlier], none, as_int64(Source.ABBREVIATES), none)
                    break
                if high - low <= length:
                    continue
                # Only a person's name may be cut inside a word: 京都 is not short for 東京都.
                person = group_probabilities[earlier, PERSON] > 0.5
                begins = _same(codes, low, start, length) and (person or cuts[low + length])
                ends = _same(codes, high - length, start, length) and (person or cuts[high - length])
                if (begins or ends) and (person or guesses[earlier] != NO_ARTICLE):
                    add(table, guesses[earlier], none, Source.ANTECEDENT | nearest, none)
                    nearest = none
            guesses[mention] = _first_guess(table, inlinks)
    return guesses
