"""The articles that each mention may mean."""

from typing import NamedTuple

import numpy as np

from enelink.kb.index import find
from enelink.kb.names import DERIVED, LIKELY, NO_ARTICLE, WHOLE, Lexicon, Names, Source
from enelink.linking.groups import COMMON, CORPORATION, FACILITY, GROUP_OF
from enelink.linking.options import ALL_CANDIDATES
from enelink.text.arrays import Codes, Floats, Ints, Ints32, Mask
from enelink.text.codes import pair, span_key
from enelink.text.kernels import as_int64, kernel
from enelink.text.keys import MAX_NAME

# Each mention has a table of candidates with these columns. Its row 0 is NIL, and unused rows are 0.
ROW, LINKS, SOURCES, VARIANT_LINKS = range(4)
MAX_CANDIDATES = ALL_CANDIDATES
# The sources by which the mention, as it stands or with its place, is a name of the article.
NAMED = WHOLE | Source.LOOSE | Source.LISTED | Source.RESPELT | Source.QUALIFIED | Source.OF_PLACE

_WEAK = Source.STEM | Source.LOOSE | Source.LISTED | Source.ENDS
_SPELT, _EVERY = WHOLE | Source.LOOSE, -1
_BY_PART = 6
_DISTINCTIVE = 4  # Characters. Two names that share a shorter part, such as 地方, have nothing in common.
# After its first few, the candidates of a well-linked name need a share of the likeliest one's prior, or a
# firm source.
_WELL_LINKED = 30
_ALWAYS, _HOPELESS, _FIRM = 5, 0.02, WHOLE | Source.STEM | Source.TEAM
_YEAR_REACH = 300  # Characters.


class Mentions(NamedTuple):
    """A batch's mentions in text order. Passage `p` has those from `passages[p]` to `passages[p + 1]`."""

    codes: Codes  # The batch's text.
    passage_starts: Ints
    token_bounds: Ints
    sentences: Ints  # For each character, the offsets at which its sentence starts and ends.
    offsets: Ints
    passages: Ints
    group_probabilities: Floats  # This and the next are as in `Recognised`.
    leaf_scores: Floats
    hints: Ints  # For each mention, its row in `hint_masks`. Row 0 says that nothing is known.
    hint_masks: Mask
    years: Ints  # Rows of the offset and the value of each year that the batch names.
    given: bool


@kernel()
def pseudo_links(sources: int) -> float:
    """How many links it is worth that an article has a name from these sources."""
    return (
        2.0 * (sources & (Source.TITLE | Source.REDIRECT) > 0)
        + 3.0 * (sources & Source.ALIAS > 0)
        + 0.5 * (sources & (Source.BARE | Source.OPENING | Source.RESPELT) > 0)
        + 0.2 * (sources & (_WEAK | Source.SHORTENED) > 0)
        + 3.0 * (sources & (Source.QUALIFIED | Source.OF_PLACE) > 0)
        + 0.05 * (sources & (Source.TEAM | Source.LAST) > 0)
        + 0.01 * (sources > 0)
    )


@kernel()
def add(table: Ints, row: int, links: int, sources: int, variant_links: int) -> None:
    """Add evidence for an article. When the table is full, it takes the last place."""
    at = 0
    while (
        at < MAX_CANDIDATES - 1
        and table[at, ROW] != row
        and (at == 0 or table[at, SOURCES] or table[at, LINKS])
    ):
        at += 1
    if table[at, ROW] != row:
        table[at, ROW], table[at, LINKS], table[at, SOURCES], table[at, VARIANT_LINKS] = row, 0, 0, 0
    table[at, LINKS] += links
    table[at, SOURCES] |= sources
    table[at, VARIANT_LINKS] = max(table[at, VARIANT_LINKS], variant_links)


@kernel()
def add_named(table: Ints, names: Names, key: int, search: tuple[int, int, int, int]) -> int:
    """Add the articles of a variant of the mention, and return how many there were.

    The search is (found_by, wanted, kept, most). Articles that have the variant from a `wanted` source get
    the source `found_by`. The others count only with a `kept` source.
    """
    found_by, wanted, kept, most = search
    name, added = find(names.buckets, names.keys, key), 0
    if name >= 0:
        for at in range(names.starts[name], names.starts[name + 1]):
            row, stored, links = (
                as_int64(names.rows[at]),
                as_int64(names.sources[at]),
                as_int64(names.counts[at]),
            )
            sources = found_by if stored & wanted or (links and wanted & Source.LOOSE) else stored & kept
            if sources and row != NO_ARTICLE and added < most:
                add(table, row, as_int64(0), sources, links + int(pseudo_links(stored)))
                added += 1
    return added


@kernel()
def _is_owner(names: Names, lexicon: Lexicon, key: int) -> bool:
    """Whether this is the name of an organisation, a place or a facility, which other names may follow."""
    name = find(names.buckets, names.keys, key)
    if name < 0 or lexicon.grades[name] < DERIVED:
        return False
    return bool(CORPORATION <= GROUP_OF[lexicon.types[name]] <= FACILITY)


@kernel()
def _add_by_parts(
    table: Ints, names: Names, lexicon: Lexicon, folding: Ints, codes: Codes, bounds: Ints
) -> None:
    """Add the articles whose names are, or share, the longest runs of a mention's last and first tokens."""
    for side in range(2):
        found_by, shared = (Source.ENDS_WITH, Source.TAIL) if side else (Source.STARTS_WITH, Source.HEAD)
        added = 0
        for dropped in range(1, len(bounds) - 1):
            start, end = (bounds[dropped], bounds[-1]) if side else (bounds[0], bounds[-1 - dropped])
            if end - start > 1 and added < _BY_PART:
                key = span_key(folding, codes, start, end)
                name = find(names.buckets, names.keys, key)
                if name >= 0 and not (
                    lexicon.grades[name] >= LIKELY and GROUP_OF[lexicon.types[name]] >= COMMON
                ):
                    wanted = _SPELT | as_int64(shared) * (end - start >= _DISTINCTIVE)
                    added += add_named(table, names, key, (as_int64(found_by), wanted, 0, _BY_PART))
                    if side and _is_owner(names, lexicon, span_key(folding, codes, bounds[0], start)):
                        add_named(table, names, key, (as_int64(Source.AFTER_OWNER), _SPELT, 0, _BY_PART))


@kernel()
def count_of(table: Ints) -> int:
    """How many rows of a table are in use, NIL's included."""
    count = 1
    while count < MAX_CANDIDATES and (table[count, SOURCES] or table[count, LINKS]):
        count += 1
    return count


@kernel()
def number(candidates: Ints, inlinks: Ints32) -> tuple[Ints, Ints]:
    """Where each mention's candidates start in one list of them all, and the count of links to each."""
    starts = np.zeros(len(candidates) + 1, np.int64)
    for mention in range(len(candidates)):
        starts[mention + 1] = starts[mention] + count_of(candidates[mention])
    counts = np.zeros(starts[-1], np.int64)
    for mention in range(len(candidates)):
        for at in range(1, starts[mention + 1] - starts[mention]):
            counts[starts[mention] + at] = inlinks[candidates[mention, at, ROW]]
    return starts, counts


@kernel()
def strength_of(candidate: Ints, inlinks: Ints32) -> float:
    """A candidate's links, real or pseudo, with its popularity to break ties."""
    links = candidate[LINKS] + pseudo_links(candidate[SOURCES])
    return float(links * (1 + 0.01 * np.log1p(inlinks[candidate[ROW]])))


@kernel()
def gather(names: Names, folding: Ints, codes: Codes, offsets: Ints, variants: Ints) -> Ints:
    """Each mention's table of candidates, from its text and its row of `variants.mention_variants`."""
    candidates = np.zeros((len(offsets), MAX_CANDIDATES, 4), np.int64)
    for mention in range(len(offsets)):
        table, start, end = candidates[mention], offsets[mention, 0], offsets[mention, 1]
        table[0, ROW] = NO_ARTICLE
        key = span_key(folding, codes, start, min(end, start + 2 * MAX_NAME))
        name, place = find(names.buckets, names.keys, key), 1
        if name >= 0:
            first = names.starts[name]
            least = _HOPELESS * names.priors[first] * (names.counts[first] >= _WELL_LINKED)
            for at in range(names.starts[name], names.starts[name + 1]):
                if place > _ALWAYS and names.priors[at] < least and not names.sources[at] & _FIRM:
                    continue
                here = place * (names.rows[at] != NO_ARTICLE)
                table[here, ROW], table[here, LINKS] = names.rows[at], names.counts[at]
                table[here, SOURCES] = names.sources[at]
                if names.sources[at] & _SPELT == Source.LOOSE:  # The mention is itself the loose form.
                    table[here, SOURCES] |= Source.RESPELT
                place += here > 0
        for at in range(0, variants.shape[1], 2):
            kind, variant = variants[mention, at], variants[mention, at + 1]
            if kind == Source.LOOSE and variant != key:
                add_named(table, names, variant, (as_int64(Source.RESPELT), _SPELT, _EVERY, 12))
            elif kind in (Source.STEM, Source.ENDS):
                add_named(
                    table,
                    names,
                    variant,
                    (as_int64(Source.SHORTENED), _SPELT | Source.STEM | Source.ENDS, 0, 4),
                )
    return candidates


@kernel()
def add_partial_matches(
    candidates: Ints, names: Names, lexicon: Lexicon, folding: Ints, mentions: Mentions, variants: Ints
) -> None:
    """For each mention that is no article's name, add the articles that share a part of it."""
    codes, bounds, offsets = mentions.codes, mentions.token_bounds, mentions.offsets
    for mention in range(len(candidates)):
        table, start, end = candidates[mention], offsets[mention, 0], offsets[mention, 1]
        settled = end - start > MAX_NAME
        for at in range(1, count_of(table)):
            settled |= (table[at, SOURCES] & (WHOLE | Source.RESPELT) > 0) | (table[at, LINKS] > 1)
        if settled:
            continue
        for at in range(0, variants.shape[1], 2):
            part = variants[mention, at]
            if part in (Source.LAST, Source.FIRST):
                found_by = as_int64(Source.SAME_LAST if part == Source.LAST else Source.SAME_FIRST)
                add_named(table, names, variants[mention, at + 1], (found_by, part, 0, 8))
        first, last = np.searchsorted(bounds, start), np.searchsorted(bounds, end)
        _add_by_parts(table, names, lexicon, folding, codes, bounds[first : last + 1])


@kernel()
def nearest_year(years: Ints, start: int, end: int, low: int, high: int) -> int:
    """The year between the offsets `low` and `high` that is named closest to a span, or 0."""
    after = np.searchsorted(years[:, 0], start)
    year, gap = 0, _YEAR_REACH
    if after > 0 and years[after - 1, 0] >= max(low, start - gap):
        year, gap = years[after - 1, 1], start - years[after - 1, 0]
    # A year usually comes before the event that it dates.
    if after < len(years) and years[after, 0] < high and 3 * (years[after, 0] - end) < gap:
        year = years[after, 1]
    return year


@kernel()
def add_editions(candidates: Ints, mentions: Mentions, names: Names, series_keys: Ints) -> None:
    """Add the editions of the first candidates that the nearest year points to, with their evidence."""
    starts = mentions.passage_starts
    for passage in range(len(mentions.passages) - 1):
        for mention in range(mentions.passages[passage], mentions.passages[passage + 1]):
            table, start, end = (
                candidates[mention],
                mentions.offsets[mention, 0],
                mentions.offsets[mention, 1],
            )
            year = nearest_year(mentions.years, start, end, starts[passage], starts[passage + 1])
            for at in range(1, min(count_of(table), 5) if year else 0):
                name = find(names.buckets, names.keys, pair(series_keys[table[at, ROW]], year))
                if name >= 0 and names.rows[names.starts[name]] != table[at, ROW]:
                    edition = as_int64(names.rows[names.starts[name]])
                    add(
                        table,
                        edition,
                        table[at, LINKS],
                        table[at, SOURCES] | Source.DATED,
                        table[at, VARIANT_LINKS],
                    )
