"""How a candidate's type suits the mention's use, its hint and the cue words around it."""

from enum import auto

import numpy as np

from enelink.ene.hierarchy import CLASS_INDEX, CONCEPT, IGNORED
from enelink.kb.names import Source
from enelink.linking.articles import Articles
from enelink.linking.candidates.sources import ROW, SOURCES, Mentions
from enelink.linking.groups import (
    COMMON,
    CORPORATION,
    EVENT,
    FACILITY,
    GROUP_OF,
    GROUPS,
    LOCATION,
    ORGANIZATION,
    PERSON,
    POLITICAL,
    PRODUCT,
    WORKS,
    mask_under,
)
from enelink.linking.ranking.cues import ADJACENT, IN_SENTENCE
from enelink.linking.ranking.name_features import is_named
from enelink.text.arrays import Columns, Floats, Ints, Mask
from enelink.text.codes import frozen
from enelink.text.kernels import as_int64, kernel


class F(Columns):
    """What depends on the article's type is scaled by the confidence of that type."""

    type_confidence = auto()
    group_fit = auto()  # The log of the recogniser's probability for the article's group.
    group_fit_if_short = auto()
    group_probability = auto()
    leaf_fit = auto()  # How far the article's leaf is behind the best of its group.
    person_mismatch = auto()  # One of the two is a person, and the other is not.
    person = auto()
    corporation = auto()
    political = auto()
    organization = auto()
    place = auto()
    facility = auto()
    product = auto()
    event = auto()
    common_noun = auto()
    concept = auto()
    ignored = auto()
    country = auto()
    province = auto()
    city = auto()
    station = auto()
    sports_team = auto()
    work = auto()
    character = auto()
    people_or_language = auto()
    person_follows = auto()
    person_by_part = auto()
    hint_fits = auto()
    fine_hint_fits = auto()
    hint_conflicts = auto()
    fine_hint_conflicts = auto()
    hint_prefers_rival = auto()
    adjacent_cue = auto()  # A cue that touches the mention is one for the article's type.
    adjacent_cue_for_other = auto()
    adjacent_cue_for_rival = auto()
    sentence_cues = auto()
    sentence_cues_for_other = auto()
    sentence_cues_for_rival = auto()


_CONCEPT, _IGNORED, _COUNTRY, _PROVINCE, _CITY, _STATION, _CHARACTER = (
    CLASS_INDEX[leaf] for leaf in (CONCEPT, IGNORED, "Country", "Province", "City", "Station", "Character")
)
_TEAMS = frozen(mask_under("Sports_Organization"))
_PEOPLES = frozen(mask_under("Ethnic_Group", "Language"))
_BY_PART = Source.LAST | Source.FIRST | Source.HEAD | Source.TAIL
_SHORT_FORMS = Source.STEM | Source.TEAM | Source.LAST | Source.ANTECEDENT | Source.SHORTENED
_FINE = 5  # A hint that allows at most so many leaves is a fine one.


@kernel()
def _use_features(x: Floats, leaf: int, confidence: float, groups: Floats, candidate: Ints) -> None:
    group, short = GROUP_OF[leaf], not is_named(candidate)
    probability = groups[min(group, GROUPS)]
    x[F.type_confidence], x[F.group_probability] = confidence, confidence * probability
    x[F.group_fit] = confidence * np.log(0.02 + probability) / 2
    x[F.group_fit_if_short] = x[F.group_fit] * short
    x[F.person_mismatch] = confidence * abs((group == PERSON) - groups[PERSON]) * (leaf != _CHARACTER)
    x[F.person], x[F.corporation] = confidence * (group == PERSON), confidence * (group == CORPORATION)
    x[F.political], x[F.organization] = (
        confidence * (group == POLITICAL),
        confidence * (group == ORGANIZATION),
    )
    x[F.place], x[F.facility] = confidence * (group == LOCATION), confidence * (group == FACILITY)
    x[F.product], x[F.event] = confidence * (group == PRODUCT), confidence * (group == EVENT)
    x[F.common_noun], x[F.concept] = confidence * (group == COMMON), confidence * (leaf == _CONCEPT)
    x[F.ignored], x[F.country] = confidence * (leaf == _IGNORED), confidence * (leaf == _COUNTRY)
    x[F.province], x[F.city] = confidence * (leaf == _PROVINCE), confidence * (leaf == _CITY)
    x[F.station], x[F.sports_team] = confidence * (leaf == _STATION), confidence * _TEAMS[leaf]
    x[F.work], x[F.character] = confidence * WORKS[leaf], confidence * (leaf == _CHARACTER)
    x[F.people_or_language] = confidence * _PEOPLES[leaf]
    x[F.person_follows] = (group == PERSON) * (candidate[SOURCES] & Source.ANTECEDENT > 0)
    x[F.person_by_part] = groups[PERSON] * short * (candidate[SOURCES] & _BY_PART > 0)


@kernel()
def _cue_features(x: Floats, confidence: float, counts: Floats, suits: Mask, typed: Mask) -> None:
    """`suits` marks the kinds of cue that speak for the article's leaf, and `typed` those for any leaf."""
    for kind in range(len(suits)):
        adjacent, in_sentence = confidence * counts[ADJACENT, kind], confidence * counts[IN_SENTENCE, kind]
        if suits[kind]:
            x[F.adjacent_cue] = max(x[F.adjacent_cue], adjacent)
            x[F.sentence_cues] = max(x[F.sentence_cues], in_sentence)
        elif typed[kind]:
            x[F.adjacent_cue_for_other] = max(x[F.adjacent_cue_for_other], adjacent)
            x[F.sentence_cues_for_other] = max(x[F.sentence_cues_for_other], in_sentence)
    x[F.adjacent_cue_for_other] *= x[F.adjacent_cue] == 0


@kernel()
def describe(
    out: Floats,
    articles: Articles,
    mentions: Mentions,
    candidates: Ints,
    starts: Ints,
    cue_counts: Floats,
    cue_leaves: Mask,
) -> None:
    """Fill in the row of each candidate. `cue_leaves` is `Cues.leaves`."""
    types, best_scores = articles.types, np.empty(GROUPS + 2, np.float32)
    for mention in range(len(candidates)):
        table, first, count = candidates[mention], starts[mention], starts[mention + 1] - starts[mention]
        if count == 1:
            continue
        hint, scores = mentions.hint_masks[mentions.hints[mention]], mentions.leaf_scores[mention]
        hinted, allowed = mentions.hints[mention] > 0, 0
        for group in range(len(best_scores)):
            best_scores[group] = -np.inf
        for leaf in range(len(scores)):
            best_scores[GROUP_OF[leaf]] = max(best_scores[GROUP_OF[leaf]], scores[leaf])
            allowed += hint[leaf]
        best_hint = best_adjacent = best_in_sentence = 0.0
        for at in range(1, count):
            x, row = out[first + at], table[at, ROW]
            leaf, confidence = as_int64(types[row, 0]), articles.type_confidence[row, 0]
            _use_features(x, leaf, confidence, mentions.group_probabilities[mention], table[at])
            _cue_features(x, confidence, cue_counts[mention], cue_leaves[leaf], cue_leaves[-1])
            if GROUP_OF[leaf] < GROUPS:
                x[F.leaf_fit] = confidence * max(scores[leaf] - best_scores[GROUP_OF[leaf]], -6) / 3
            if hinted:
                fits = confidence * hint[leaf] + articles.type_confidence[row, 1] * hint[types[row, 1]]
                x[F.hint_fits], x[F.hint_conflicts] = fits, confidence**2 * (not hint[leaf])
                x[F.fine_hint_fits] = x[F.hint_fits] * (allowed <= _FINE)
                x[F.fine_hint_conflicts] = x[F.hint_conflicts] * (allowed <= _FINE)
            if is_named(table[at]) or table[at, SOURCES] & _SHORT_FORMS:
                best_hint, best_adjacent = (
                    max(best_hint, x[F.hint_fits]),
                    max(best_adjacent, x[F.adjacent_cue]),
                )
                best_in_sentence = max(best_in_sentence, x[F.sentence_cues])
        for at in range(first + 1, first + count):
            x = out[at]
            x[F.hint_prefers_rival] = x[F.hint_conflicts] * best_hint
            x[F.adjacent_cue_for_rival] = x[F.type_confidence] * max(best_adjacent - x[F.adjacent_cue], 0)
            x[F.sentence_cues_for_rival] = x[F.type_confidence] * max(
                best_in_sentence - x[F.sentence_cues], 0
            )
