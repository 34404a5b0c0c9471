"""Within a passage, a short form or a bracketed abbreviation follows the full name."""

import numpy as np

from enelink.kb.names import NO_ARTICLE, Source
from enelink.linking.candidates.sources import LINKS, ROW, SOURCES, Mentions, add, count_of, strength_of
from enelink.linking.groups import LOCATION, PERSON
from enelink.text.arrays import Codes, Doubles, Ints, Ints32
from enelink.text.codes import script
from enelink.text.kernels import as_int64, kernel
from enelink.text.scripts import LOWER, SPACE, UPPER

_OPENING, _CLOSING = (0x28, 0xFF08), (0x29, 0xFF09)
_IN_BRACKETS = 120  # Characters.
_LOOK_BACK = 2000  # Mentions.
_LEAST_STRENGTH = 0.15
_FOLLOWING = Source.NEAREST | Source.ABBREVIATES | Source.DEFINED


@kernel()
def _first_guess(table: Ints, inlinks: Ints32) -> int:
    """The article that a mention means going by its name alone, or `NO_ARTICLE` if none is likely."""
    best, strongest = NO_ARTICLE, max(_LEAST_STRENGTH, table[0, LINKS])
    for at in range(1, count_of(table)):
        strength = strength_of(table[at], inlinks) + 1e6 * (table[at, SOURCES] & Source.DEFINED > 0)
        strength += _LEAST_STRENGTH * (table[at, SOURCES] & (Source.ABBREVIATES | Source.AFTER_PLACE) > 0)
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
    """Whether a mention may be another name for the span `long`, given in the brackets that follow that.

    Brackets hold much else, such as a person's employer, so a mention that is `named` in the knowledge
    base must look like an abbreviation.
    """
    bracket = long[1] + (script(codes[long[1]]) == SPACE)
    if codes[bracket] not in _OPENING or start <= bracket:
        return False
    capitals = letters = 0
    for at in range(bracket, end):
        if (at < start and codes[at] in _CLOSING) or codes[at] == 0x0A:
            return False
        capitals += at >= start and script(codes[at]) == UPPER
        letters += at >= start and script(codes[at]) == LOWER
    alone = start - bracket == 1 and codes[end] in _CLOSING
    if 2 * (capitals + letters) > end - start and not named:
        return letters > 0 or (not person_or_place and end - start <= long[1] - long[0])
    matched = start
    for at in range(long[0], long[1]):
        matched += matched < end and codes[at] == codes[matched]
    contracts = matched == end and not _same(codes, long[0], start, end - start)
    return alone and not person_or_place and (contracts or 2 * capitals > end - start)


@kernel()
def follow_antecedents(
    candidates: Ints, mentions: Mentions, defined_by: Ints, inlinks: Ints32
) -> tuple[Ints, Ints]:
    """Add the articles of earlier mentions that a mention is short for.

    Returns each mention's first guess, and its antecedent or -1: the mention that it abbreviates, or the
    last person's name that it shortens or repeats.
    """
    codes, offsets, groups, none = mentions.codes, mentions.offsets, mentions.group_probabilities, as_int64(0)
    guesses, antecedents = np.full(len(candidates), NO_ARTICLE), defined_by.copy()
    abbreviated, cuts = np.zeros(len(candidates), np.bool_), np.zeros(len(codes) + 1, np.bool_)
    for bound in mentions.token_bounds:
        cuts[bound] = True
    for passage in range(len(mentions.passages) - 1):
        first = mentions.passages[passage]
        for mention in range(first, mentions.passages[passage + 1]):
            table, start, end = candidates[mention], offsets[mention, 0], offsets[mention, 1]
            length, nearest = end - start, as_int64(Source.NEAREST)
            named, oldest = _first_guess(table, inlinks) != NO_ARTICLE, max(first, mention - _LOOK_BACK)
            if defined_by[mention] >= 0:
                add(table, guesses[defined_by[mention]], none, as_int64(Source.DEFINED), none)
                oldest = mention
            for earlier in range(mention - 1, oldest - 1, -1):
                low, high, person = offsets[earlier, 0], offsets[earlier, 1], groups[earlier, PERSON] > 0.5
                repeats = high - low == length and _same(codes, low, start, length)
                abbreviated[mention] = repeats and abbreviated[earlier]
                if start - high < _IN_BRACKETS and not abbreviated[mention]:
                    plain = groups[earlier, PERSON] + groups[earlier, LOCATION] > 0.5
                    abbreviated[mention] = _renames(codes, offsets[earlier], start, end, named, plain)
                if abbreviated[mention]:
                    add(table, guesses[earlier], none, as_int64(Source.ABBREVIATES), none)
                    antecedents[mention] = earlier
                    break
                if repeats and person and antecedents[mention] < 0 and groups[mention, PERSON] > 0.5:
                    antecedents[mention] = earlier
                if high - low <= length:
                    continue
                # Only a person's name may be cut inside a word: 京都 is not short for 東京都.
                begins = _same(codes, low, start, length) and (person or cuts[low + length])
                ends = _same(codes, high - length, start, length) and (person or cuts[high - length])
                if (begins or ends) and (person or guesses[earlier] != NO_ARTICLE):
                    add(table, guesses[earlier], none, Source.ANTECEDENT | nearest, none)
                    antecedents[mention] = earlier if nearest and person else antecedents[mention]
                    nearest = none
            guesses[mention] = _first_guess(table, inlinks)
    return guesses, antecedents


@kernel()
def agree_with_antecedents(
    candidates: Ints, guesses: Ints, antecedents: Ints, rows: Ints, confidence: Doubles
) -> None:
    """Where the ranker overruled a first guess, let the mentions that followed it follow the answer.

    So 松井さん is NIL after a 松井秀喜さん who turned out to be a private person.
    """
    for mention, earlier in enumerate(antecedents):
        if (
            earlier >= 0
            and rows[mention] == guesses[earlier] != rows[earlier]
            and rows[mention] != NO_ARTICLE
        ):
            follows = rows[earlier] == NO_ARTICLE and confidence[earlier] > 0.5
            for candidate in candidates[mention]:
                follows |= candidate[ROW] == rows[mention] and candidate[SOURCES] & _FOLLOWING > 0
            if follows:
                rows[mention], confidence[mention] = rows[earlier], confidence[earlier]
