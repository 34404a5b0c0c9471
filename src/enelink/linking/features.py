"""The features by which the ranker compares a mention's candidates, NIL among them."""

from collections import namedtuple
from typing import Any

import numpy as np
from numba import njit

from enelink import data
from enelink.ene.hierarchy import CLASS_INDEX, CONCEPT, IGNORED
from enelink.kb import names as by
from enelink.kb.names import NO_ARTICLE
from enelink.linking import candidates as via
from enelink.linking import context as fit
from enelink.linking.candidates import LINKS, ROW, SOURCES, VARIANT_LINKS, Mentions, pseudo_links
from enelink.linking.context import Articles
from enelink.linking.cues import cue_score
from enelink.linking.groups import COMMON, GROUP_OF, GROUPS, LOCATION, PERSON
from enelink.text.codes import Array, extend

# The table starts with a feature for each bit of a candidate's sources. `F` gives each name its column.
TABLE = data.rows("linking/ranker.tsv")
FEATURES = len(TABLE)
_Columns = namedtuple("_Columns", [name for name, _, _ in TABLE])  # type: ignore[misc]
F: Any = _Columns(*range(FEATURES))

_CONCEPT, _IGNORED = CLASS_INDEX[CONCEPT], CLASS_INDEX[IGNORED]
_NAMED = by.WHOLE | by.LOOSE | by.LISTED | via.RESPELT
_PARTIAL = by.HEAD | by.TAIL | by.EDITION | via.SAME_FIRST | via.SAME_LAST | via.STARTS_WITH | via.ENDS_WITH
_COMPARED = 40  # Characters of a mention and of a title.


@njit(cache=True)
def _likeness(folding: Array, codes: Array, start: int, end: int, utf8: Array) -> tuple[float, float, bool]:
    """The shares of a mention and of a bare title that they have in common, and whether they are equal."""
    end, at, length = min(end, start + _COMPARED), 0, 0
    equal, common = True, (1 << (end - start)) - 1  # Its zero bits count the longest common subsequence.
    while (
        at < len(utf8)
        and length < _COMPARED
        and not (utf8[at] == 32 and utf8[min(at + 1, len(utf8) - 1)] == 40)
    ):
        size = 1 + (utf8[at] >= 0xC0) + (utf8[at] >= 0xE0) + (utf8[at] >= 0xF0)
        code = np.int64(utf8[at]) & (0xFF >> (size + (size > 1)))
        for following in range(at + 1, at + size):
            code = code << 6 | utf8[following] & 0x3F
        equal = equal and start + length < end and codes[start + length] == code
        matches, folded = 0, extend(folding, 0, code)
        for place in range(start, end):
            matches |= np.int64(extend(folding, 0, codes[place]) == folded) << (place - start)
        common = (common + (common & matches)) | (common & ~matches)
        at, length = at + size, length + 1
    shared = 0
    for place in range(end - start):
        shared += 1 - (common >> place & 1)
    return shared / (end - start), shared / max(length, 1), equal and length == end - start


@njit(cache=True)
def _name_features(
    x: Array, candidate: Array, links: int, strength: float, named: bool, inlinks: int
) -> None:
    """How the candidate came by the mention's name. `links` and `strength` are the mention's totals."""
    sources, own = candidate[SOURCES], candidate[LINKS]
    short = sources & _NAMED == 0 and own == 0
    for bit in range(F.nil):
        x[bit] = sources >> bit & 1
    x[F.prior] = np.log((own + pseudo_links(sources)) / strength)
    x[F.link_share] = own / (links + 0.5)
    x[F.links] = np.log1p(own)
    x[F.linked] = own > 0
    x[F.variant_links] = np.log1p(candidate[VARIANT_LINKS]) * (own == 0)
    x[F.inlinks] = np.log1p(inlinks)
    x[F.short] = short
    x[F.inlinks_if_short] = x[F.inlinks] * short
    x[F.short_beside_named] = short & named
    x[F.partial] = short & (sources & ~_PARTIAL == 0)
    x[F.same_first_and_last] = x[F.same_first] * x[F.same_last]
    x[F.unnamed_follows] = x[F.antecedent] * (not named)


@njit(cache=True)
def _type_features(
    x: Array, types: Array, sure: float, uses: Array, hint: Array, hinted: bool, cues: float
) -> None:
    """How the candidate's two likeliest `types` suit the mention's use and its hint."""
    group, person = GROUP_OF[types[0]], uses[PERSON]
    use = sure * np.log(0.03 + (uses[group] if group < GROUPS else 1.0)) * (cues <= 0)
    suits = hint[types[0]] or (sure < 0.6 and hint[types[1]])
    x[F.use] = use * (not hinted)
    x[F.use_if_short] = use * x[F.short]
    x[F.common_noun] = group == COMMON
    x[F.concept] = types[0] == _CONCEPT
    x[F.ignored] = types[0] == _IGNORED
    x[F.hint_fits] = hinted & suits
    x[F.hint_conflicts] = sure * (hinted & (not suits))
    x[F.cues] = cues * (1 - x[F.partial]) * suits
    x[F.person_follows] = x[F.antecedent] * (group == PERSON) * min(1.0, 0.5 + 2 * person)
    x[F.address_ends_with] = x[F.ends_with] * (group == LOCATION) * uses[LOCATION]
    x[F.person_by_part] = person * x[F.short] * max(x[F.last_part], x[F.first_part], x[F.head], x[F.tail])


@njit(cache=True)
def _context_features(x: Array, seen: Array, year: int, narrow: bool, same_type: bool) -> None:
    """How the candidate fits the passage. It is `narrow` if the mention is a common noun with its own article."""
    terms, unseen = max(seen[fit.TITLE_TERMS], 1.0), seen[fit.TITLE_TERMS] - seen[fit.TITLE_IN_PASSAGE]
    x[F.passage_terms] = np.log1p(seen[fit.PASSAGE_TERMS])
    x[F.sentence_terms] = np.log1p(seen[fit.SENTENCE_TERMS])
    x[F.title_in_passage] = seen[fit.TITLE_IN_PASSAGE] / terms
    x[F.title_in_sentence] = seen[fit.TITLE_IN_SENTENCE] / terms
    x[F.title_not_in_passage] = np.log1p(unseen) * (1 - x[F.linked])
    x[F.whole_title_in_passage] = (seen[fit.TITLE_TERMS] > 0) & (unseen == 0)
    x[F.links_to_entities] = np.log1p(seen[fit.LINKS_OUT])
    x[F.linked_from_entities] = seen[fit.LINKED_TO]
    x[F.named_elsewhere] = seen[fit.ELSEWHERE]
    x[F.home_in_view] = seen[fit.HOME_IN_VIEW]
    support = seen[fit.HOME_IN_VIEW] + seen[fit.LINKS_OUT] + x[F.antecedent] + x[F.dated_edition]
    x[F.too_specific] = narrow & (support == 0)
    x[F.specific_and_at_home] = (narrow & same_type) * seen[fit.HOME_IN_VIEW] * (1 - x[F.short])
    x[F.year_absent] = (year > 0) * (1 - seen[fit.YEAR_IN_PASSAGE]) * (1 - x[F.written_as_title])
    x[F.year_in_passage] = seen[fit.YEAR_IN_PASSAGE]
    x[F.year_nearest] = seen[fit.YEAR_NEAREST]
    x[F.year_in_sentence] = seen[fit.YEAR_IN_SENTENCE]


@njit(cache=True)
def _nil_features(x: Array, nil: Array, links: int, person: float, length: int, weak_candidates: int) -> None:
    x[F.nil] = 1
    x[F.nil_link_share] = nil[LINKS] / (links + 0.5)
    x[F.nil_links] = np.log1p(nil[LINKS])
    x[F.nil_person] = person
    x[F.nil_antecedent] = person * (nil[SOURCES] & via.NEAREST > 0)
    x[F.nil_abbreviates] = nil[SOURCES] & via.ABBREVIATES > 0
    x[F.nil_length] = np.log(length)
    x[F.nil_many_weak_candidates] = np.log1p(weak_candidates)


@njit(cache=True)
def describe(
    articles: Articles,
    folding: Array,
    codes: Array,
    mentions: Mentions,
    tables: Array,
    firsts: Array,
    fits: Array,
    cue_counts: Array,
    cue_weights: Array,
) -> Array:
    """A row of features for each row of `context.fits`."""
    out, types = np.zeros((firsts[-1], FEATURES), np.float32), articles.types
    for mention in range(len(tables)):
        table, first, count = tables[mention], firsts[mention], firsts[mention + 1] - firsts[mention]
        start, end, uses = mentions.offsets[mention, 0], mentions.offsets[mention, 1], mentions.uses[mention]
        hint, hinted = mentions.hint_masks[mentions.hints[mention]], mentions.hints[mention] > 0
        links, strength, generic, named = np.int64(0), 0.0, NO_ARTICLE, count < 0
        for at in range(count):
            sources, row = table[at, SOURCES], table[at, ROW]
            links += table[at, LINKS] * (sources & via.DATED == 0)
            strength += table[at, LINKS] + pseudo_links(sources)
            named |= (at > 0) & ((sources & _NAMED > 0) | (table[at, LINKS] > 0))
            if at and sources & by.TITLE and GROUP_OF[types[row, 0]] >= COMMON:
                generic = row
        _nil_features(out[first], table[0], links, uses[PERSON], end - start, (count - 1) * (not named))
        for at in range(1, count):
            x, row = out[first + at], table[at, ROW]
            _name_features(x, table[at], links, strength, named, articles.inlinks[row])
            title = articles.titles[articles.title_starts[row] : articles.title_starts[row + 1]]
            of_mention, of_title, x[F.written_as_title] = _likeness(folding, codes, start, end, title)
            x[F.mention_in_title], x[F.title_in_mention] = of_mention * x[F.short], of_title * x[F.short]
            x[F.nearly_title] = (min(of_mention, of_title) >= 0.75) * x[F.short]
            x[F.famous] = articles.famous[row]
            cues = cue_score(cue_counts[mention], cue_weights[types[row, 0]])
            _type_features(x, types[row], articles.confidence[row, 0], uses, hint, hinted, cues)
            narrow = (generic != NO_ARTICLE) & (generic != row)
            _context_features(
                x, fits[first + at], articles.years[row], narrow, types[row, 0] == types[generic, 0]
            )
    return out
