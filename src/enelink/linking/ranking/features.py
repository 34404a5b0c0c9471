"""The features by which the ranker compares a mention's candidates, NIL among them."""

import math
from collections import namedtuple
from typing import Any

import numpy as np

from enelink import data
from enelink.ene.hierarchy import CLASS_INDEX, CONCEPT, IGNORED
from enelink.kb.names import NO_ARTICLE, WHOLE, Source
from enelink.linking.candidates.sources import LINKS, ROW, SOURCES, VARIANT_LINKS, Mentions, pseudo_links
from enelink.linking.groups import COMMON, GROUP_OF, GROUPS, LOCATION, PERSON
from enelink.linking.ranking.context import Articles, Fit
from enelink.linking.ranking.cues import cue_score
from enelink.linking.ranking.likeness import (
    COMPARED,
    common_length,
    read_bare,
    same_but_for_width,
    same_start,
)
from enelink.text.arrays import Codes, Floats, Ints
from enelink.text.codes import script
from enelink.text.kernels import FALSE, as_int64, kernel
from enelink.text.scripts import KANJI

# Each source is a feature, and the others are those that the table lists. `F` gives each name its column.
_SOURCES = [source.name.lower() for source in Source]
FEATURE_NAMES = _SOURCES + [name for name, *_ in data.rows("linking/ranker.tsv") if name not in _SOURCES]
FEATURES = len(FEATURE_NAMES)
_Columns = namedtuple("_Columns", FEATURE_NAMES)  # type: ignore[misc]
F: Any = _Columns(*range(FEATURES))

_CONCEPT, _IGNORED = CLASS_INDEX[CONCEPT], CLASS_INDEX[IGNORED]
_NAMED = WHOLE | Source.LOOSE | Source.LISTED | Source.RESPELT
_PARTIAL = (
    Source.HEAD
    | Source.TAIL
    | Source.EDITION
    | Source.SAME_FIRST
    | Source.SAME_LAST
    | Source.STARTS_WITH
    | Source.ENDS_WITH
)
_ONE_CUE = 2.5  # One word of sport in a sentence does not make it a match report.
_FINE = 5  # A hint that allows at most so many leaves counts for more.
_COARSEST = 100  # A hint that allows so many leaves says less than the text does.


@kernel(forceinline=True)
def _damped(count: float) -> float:
    """The logarithm of one more than a count, which is mostly 0."""
    return math.log(1.0 + float(count)) if count else 0.0


@kernel(forceinline=True)
def _name_features(
    x: Floats, candidate: Ints, links: int, strength: float, named: bool, inlinks: int
) -> None:
    """How the candidate came by the mention's name. `links` and `strength` are the mention's totals."""
    sources, own = candidate[SOURCES], candidate[LINKS]
    short = sources & _NAMED == 0 and own == 0
    for bit in range(F.nil):
        x[bit] = sources >> bit & 1
    x[F.prior] = np.log((own + pseudo_links(sources)) / strength)
    x[F.link_share] = own / (links + 0.5)
    x[F.links] = _damped(own)
    x[F.linked] = own > 0
    x[F.links_go_elsewhere] = _damped(links) * (own == 0)
    x[F.variant_links] = _damped(candidate[VARIANT_LINKS]) * (own == 0)
    x[F.inlinks] = _damped(inlinks)
    x[F.short] = short
    x[F.inlinks_if_short] = x[F.inlinks] * short
    x[F.short_beside_named] = short & named
    x[F.partial] = short & (sources & ~_PARTIAL == 0)
    x[F.same_first_and_last] = x[F.same_first] * x[F.same_last]
    x[F.unnamed_follows] = x[F.antecedent] * (not named) * (1 - x[F.stem])


@kernel(forceinline=True)
def _spelling_features(x: Floats, folding: Ints, mention: Codes, title: Codes, titled: bool) -> None:
    """How alike the mention and the bare title are. The mention is `titled` if it is any page's title."""
    equal = same_but_for_width(folding, mention, title)
    shared = min(len(mention), len(title)) if equal else common_length(folding, mention, title)
    short = x[F.short]
    of_mention, of_title = shared / len(mention), shared / len(title)
    x[F.written_as_title] = equal
    x[F.written_as_whole_title] = equal * x[F.title]
    x[F.beside_title] = titled * (1 - max(x[F.title], x[F.redirect]))
    x[F.unlike_title] = (1 - of_mention) * (1 - short)
    x[F.mention_in_title], x[F.title_in_mention] = of_mention * short, of_title * short
    x[F.all_mention_in_title], x[F.all_title_in_mention] = (of_mention == 1) * short, (of_title == 1) * short
    x[F.likeness] = (of_mention * of_title) ** 2 * short
    x[F.mention_left_over] = _damped(len(mention) - shared) * short
    x[F.both_left_over] = _damped(min(len(mention), len(title)) - shared) * short
    x[F.same_ending] = (mention[-1] == title[-1]) * short
    x[F.same_beginning] = (same_start(mention, title) > 1) * short
    x[F.kanji_ending_lost] = (script(mention[-1]) == KANJI) * (mention[-1] != title[-1]) * short
    x[F.length] = np.log(len(mention))


@kernel(forceinline=True)
def _type_features(
    x: Floats, leaf: int, type_confidence: float, group_probabilities: Floats, cues: float, best_cues: float
) -> None:
    """How the candidate's type suits the mention's use. `best_cues` is the highest among its rivals."""
    group, person = GROUP_OF[leaf], group_probabilities[PERSON]
    x[F.group_fit] = (
        type_confidence * np.log(0.03 + (group_probabilities[group] if group < GROUPS else 1.0)) * (cues <= 0)
    )
    x[F.group_fit_if_short] = x[F.group_fit] * x[F.short]
    x[F.type_confidence] = type_confidence
    x[F.person] = group == PERSON
    x[F.place] = group == LOCATION
    x[F.common_noun] = group == COMMON
    x[F.concept] = leaf == _CONCEPT
    x[F.ignored] = leaf == _IGNORED
    x[F.outcued] = type_confidence**2 * max(best_cues - cues, 0)
    x[F.cued] = type_confidence**2 * min(max(cues, 0), 5) * x[F.stem] * x[F.short]
    x[F.team_in_report] = type_confidence**2 * min(max(cues - _ONE_CUE, 0), 5) * x[F.team]
    x[F.person_follows] = x[F.antecedent] * (group == PERSON) * min(1.0, 0.5 + 2 * person)
    x[F.address_ends_with] = x[F.ends_with] * (group == LOCATION) * group_probabilities[LOCATION]
    x[F.person_by_part] = person * x[F.short] * max(x[F.last], x[F.first], x[F.head], x[F.tail])


@kernel(forceinline=True)
def _hint_features(x: Floats, type_confidence: float, suits: bool, leaves: int, rival_suits: bool) -> None:
    """How the candidate's type suits a given mention's, which allows so many `leaves`."""
    x[F.hint_fits] = suits * type_confidence * x[F.short] * (1 - x[F.partial])
    x[F.hint_conflicts] = (not suits) * type_confidence**2 * (1 + (leaves <= _FINE))
    x[F.hint_prefers_rival] = (not suits) * type_confidence * rival_suits * (1 + 1.5 * (leaves <= _FINE))
    if suits and leaves < _COARSEST:
        x[F.group_fit] = x[F.group_fit_if_short] = x[F.outcued] = 0


@kernel(forceinline=True)
def _context_features(x: Floats, seen: Floats, year: int, narrow: bool, same_type: bool) -> None:
    """How the candidate fits the passage. It is `narrow` beside a common noun's own article."""
    terms, unseen = max(seen[Fit.TITLE_TERMS], 1.0), seen[Fit.TITLE_TERMS] - seen[Fit.TITLE_IN_PASSAGE]
    x[F.passage_terms] = _damped(seen[Fit.PASSAGE_TERMS])
    x[F.sentence_terms] = _damped(seen[Fit.SENTENCE_TERMS])
    x[F.title_in_passage] = seen[Fit.TITLE_IN_PASSAGE] / terms
    x[F.title_in_sentence] = seen[Fit.TITLE_IN_SENTENCE] / terms
    x[F.title_not_in_passage] = _damped(unseen) * (1 - x[F.linked])
    x[F.whole_title_in_passage] = (seen[Fit.TITLE_TERMS] > 0) & (unseen == 0)
    x[F.title_uses] = _damped(seen[Fit.TITLE_USES]) * x[F.whole_title_in_passage]
    x[F.links_to_entities] = _damped(seen[Fit.LINKS_OUT])
    x[F.linked_from_entities] = seen[Fit.LINKED_TO]
    x[F.named_elsewhere] = seen[Fit.ELSEWHERE]
    x[F.country_in_passage] = seen[Fit.COUNTRY_IN_PASSAGE]
    support = (
        seen[Fit.COUNTRY_IN_PASSAGE] + seen[Fit.LINKS_OUT] + x[F.antecedent] + x[F.dated] + x[F.of_topic]
    )
    x[F.beside_common_noun] = narrow & (support == 0)
    x[F.too_specific] = x[F.beside_common_noun] * seen[Fit.HAS_COUNTRY] * same_type
    x[F.specific_in_country] = (narrow & same_type) * seen[Fit.COUNTRY_IN_PASSAGE] * (1 - x[F.short])
    x[F.year_absent] = (year > 0) * (1 - seen[Fit.YEAR_IN_PASSAGE]) * (1 - x[F.written_as_title])
    dated = max(1 - x[F.partial], x[F.edition], x[F.tail])
    x[F.year_in_passage] = seen[Fit.YEAR_IN_PASSAGE] * dated
    x[F.year_nearest] = seen[Fit.YEAR_NEAREST] * dated
    x[F.year_in_sentence] = seen[Fit.YEAR_IN_SENTENCE] * dated


@kernel(forceinline=True)
def _nil_features(x: Floats, nil: Ints, links: int, person: float, length: int, weak_candidates: int) -> None:
    x[F.nil] = 1
    x[F.nil_link_share] = nil[LINKS] / (links + 0.5)
    x[F.nil_links] = _damped(nil[LINKS])
    x[F.nil_person] = person
    x[F.nil_antecedent] = person * (nil[SOURCES] & Source.NEAREST > 0)
    x[F.nil_abbreviates] = nil[SOURCES] & Source.ABBREVIATES > 0
    x[F.nil_known] = nil[SOURCES] & WHOLE > 0
    x[F.nil_length] = np.log(length)
    x[F.nil_many_weak_candidates] = _damped(weak_candidates)


@kernel()
def describe(
    articles: Articles,
    folding: Ints,
    codes: Codes,
    mentions: Mentions,
    candidates: Ints,
    candidate_starts: Ints,
    fits: Floats,
    cue_counts: Floats,
    cue_weights: Floats,
) -> Floats:
    """A row of features for each row of `context.fits`."""
    out, types = np.zeros((candidate_starts[-1], FEATURES), np.float32), articles.types
    title = np.empty(COMPARED, np.uint32)
    cues, suits = np.zeros(candidates.shape[1]), np.zeros(candidates.shape[1], np.bool_)
    for mention in range(len(candidates)):
        table, first, count = (
            candidates[mention],
            candidate_starts[mention],
            candidate_starts[mention + 1] - candidate_starts[mention],
        )
        start, end, group_probabilities = (
            mentions.offsets[mention, 0],
            mentions.offsets[mention, 1],
            mentions.group_probabilities[mention],
        )
        hint, hinted = mentions.hint_masks[mentions.hints[mention]], mentions.hints[mention] > 0
        links, strength, generic, named, titled = as_int64(0), 0.0, NO_ARTICLE, FALSE, FALSE
        best_cues, rival_suits, leaves = 0.0, FALSE, as_int64(np.count_nonzero(hint)) if hinted else 0
        for at in range(count):
            sources, row = table[at, SOURCES], table[at, ROW]
            links += table[at, LINKS] * (sources & Source.DATED == 0)
            strength += table[at, LINKS] + pseudo_links(sources)
            if at == 0:
                continue
            leaf, type_confidence = types[row, 0], articles.type_confidence[row, 0]
            cues[at] = cue_score(cue_counts[mention], cue_weights[leaf])
            suits[at] = hint[leaf] or (type_confidence < 0.7 and hint[types[row, 1]])
            whole = (sources & _NAMED > 0) | (table[at, LINKS] > 0)
            named, titled = named | whole, titled | (sources & (Source.TITLE | Source.REDIRECT) > 0)
            if whole or sources & (Source.STEM | Source.TEAM | Source.ANTECEDENT | Source.SHORTENED):
                best_cues, rival_suits = max(best_cues, cues[at] * type_confidence), rival_suits | suits[at]
            if sources & Source.TITLE and GROUP_OF[leaf] >= COMMON and type_confidence > 0.6:
                generic = row
        _nil_features(
            out[first], table[0], links, group_probabilities[PERSON], end - start, (count - 1) * (not named)
        )
        out[first, F.nil_titled], out[first, F.nil_named] = titled, named
        out[first, F.nil_known] *= not named
        out[first, F.nil_in_raw_text] = not (named or mentions.given)
        out[first, F.nil_antecedent] *= 1 - 0.5 * titled
        for at in range(1, count):
            x, row = out[first + at], table[at, ROW]
            leaf, type_confidence = types[row, 0], articles.type_confidence[row, 0]
            _name_features(x, table[at], links, strength, named, articles.inlinks[row])
            length = read_bare(
                title, articles.titles[articles.title_starts[row] : articles.title_starts[row + 1]]
            )
            _spelling_features(x, folding, codes[start : min(end, start + COMPARED)], title[:length], titled)
            x[F.in_gazetteer] = articles.in_gazetteer[row]
            x[F.in_gazetteer_if_short] = x[F.in_gazetteer] * x[F.short]
            _type_features(x, leaf, type_confidence, group_probabilities, cues[at], best_cues)
            if hinted:
                _hint_features(x, type_confidence, suits[at], leaves, rival_suits)
            narrow = (generic != NO_ARTICLE) & (generic != row)
            _context_features(x, fits[first + at], articles.years[row], narrow, leaf == types[generic, 0])
    return out
