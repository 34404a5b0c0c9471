"""The articles that each mention may mean."""

from typing import NamedTuple

import numpy as np

from enelink.kb import names as by
from enelink.kb.index import find
from enelink.kb.names import NO_ARTICLE, Names
from enelink.linking.mentions.lexicon import MAX_NAME
from enelink.linking.options import ALL_CANDIDATES
from enelink.text.codes import Array, pair, span_key
from enelink.text.kernels import kernel, wide

# Each mention has a table of candidates with these columns. Its row 0 is NIL, and unused rows are 0.
ROW, LINKS, SOURCES, VARIANT_LINKS = range(4)
MAX_CANDIDATES = ALL_CANDIDATES

# Sources that come from the mention or its document. They follow the stored ones of `kb.names`.
RESPELT = 1 << 16  # Another spelling of the mention is a name of the article.
SHORTENED = 1 << 17  # So is the mention without a suffix or middle name.
SAME_LAST = 1 << 18  # The last part of the mention is that of the article's name.
SAME_FIRST = 1 << 19
STARTS_WITH = 1 << 20  # The mention begins with a name of the article.
ENDS_WITH = 1 << 21
ANTECEDENT = 1 << 22  # The mention is part of a longer one that means the article.
NEAREST = 1 << 23  # That longer one is the last such.
ABBREVIATES = 1 << 24  # The mention was given in brackets after one that means the article.
DATED = 1 << 25  # The edition of another candidate that a nearby year points to.
OF_TOPIC = 1 << 26  # The place that the passage is about and the mention make a name of the article.

_WEAK = by.STEM | by.LOOSE | by.LISTED | by.ENDS
_SPELT, _EVERY = by.WHOLE | by.LOOSE, -1
_BY_PART = 6
# After its first few, the candidates of a well-linked name need a share of the likeliest one's prior, or a
# firm source.
_WELL_LINKED = 30
_ALWAYS, _HOPELESS, _FIRM = 5, 0.02, by.WHOLE | by.STEM | by.TEAM
_YEAR_REACH = 300  # Characters.


class Mentions(NamedTuple):
    """A batch's mentions in text order. Passage `p` has those from `passages[p]` to `passages[p + 1]`."""

    offsets: Array
    passages: Array
    uses: Array  # See `recogniser.recognise`.
    hints: Array  # For each mention, its row in `hint_masks`. Row 0 says that nothing is known.
    hint_masks: Array
    years: Array  # Rows of the offset and the value of each year that the batch names.
    given: bool


@kernel()
def pseudo_links(sources: int) -> float:
    """How many links it is worth that an article has a name from these sources."""
    return (
        2.0 * (sources & (by.TITLE | by.REDIRECT) > 0)
        + 3.0 * (sources & by.ALIAS > 0)
        + 0.5 * (sources & (by.BARE | by.OPENING | RESPELT) > 0)
        + 0.2 * (sources & (_WEAK | SHORTENED) > 0)
        + 0.05 * (sources & (by.TEAM | by.LAST) > 0)
        + 0.01 * (sources > 0)
    )


@kernel()
def add(table: Array, row: int, links: int, sources: int, variant_links: int) -> None:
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
def add_named(table: Array, names: Names, key: int, search: tuple[int, int, int, int]) -> int:
    """Add the articles of a variant of the mention, and return how many there were.

    The search is (found_by, wanted, kept, most). Articles that have the variant from a `wanted` source get
    the source `found_by`. The others count only with a `kept` source.
    """
    found_by, wanted, kept, most = search
    name, added = find(names.buckets, names.keys, key), 0
    if name >= 0:
        for at in range(names.starts[name], names.starts[name + 1]):
            row, stored, links = (
                wide(names.rows[at]),
                wide(names.sources[at]),
                wide(names.counts[at]),
            )
            sources = found_by if stored & wanted or (links and wanted & by.LOOSE) else stored & kept
            if sources and row != NO_ARTICLE and added < most:
                add(table, row, wide(0), sources, links + int(pseudo_links(stored)))
                added += 1
    return added


@kernel()
def _add_by_parts(table: Array, names: Names, folding: Array, codes: Array, bounds: Array) -> None:
    """Add the articles whose names are, or share, the longest runs of a mention's last and first tokens."""
    for side in range(2):
        found_by, shared = (ENDS_WITH, by.TAIL) if side else (STARTS_WITH, by.HEAD)
        added = 0
        for dropped in range(1, len(bounds) - 1):
            start, end = (bounds[dropped], bounds[-1]) if side else (bounds[0], bounds[-1 - dropped])
            if end - start > 1 and added < _BY_PART:
                key = span_key(folding, codes, start, end)
                added += add_named(table, names, key, (found_by, _SPELT | shared, 0, _BY_PART))


@kernel()
def count_of(table: Array) -> int:
    """How many rows of a table are in use, NIL's included."""
    count = 1
    while count < MAX_CANDIDATES and (table[count, SOURCES] or table[count, LINKS]):
        count += 1
    return count


@kernel()
def gather(names: Names, folding: Array, codes: Array, offsets: Array, variants: Array) -> Array:
    """Each mention's table of candidates, from its text and its row of `variants.mention_variants`."""
    tables = np.zeros((len(offsets), MAX_CANDIDATES, 4), np.int64)
    for mention in range(len(offsets)):
        table, start, end = tables[mention], offsets[mention, 0], offsets[mention, 1]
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
                if names.sources[at] & _SPELT == by.LOOSE:  # The mention is itself the loose form.
                    table[here, SOURCES] |= RESPELT
                place += here > 0
        for at in range(0, variants.shape[1], 2):
            kind, variant = variants[mention, at], variants[mention, at + 1]
            if kind == by.LOOSE and variant != key:
                add_named(table, names, variant, (RESPELT, _SPELT, _EVERY, 12))
            elif kind in (by.STEM, by.ENDS):
                add_named(table, names, variant, (SHORTENED, _SPELT | by.STEM | by.ENDS, 0, 4))
    return tables


@kernel()
def widen(
    tables: Array, names: Names, folding: Array, codes: Array, bounds: Array, offsets: Array, variants: Array
) -> None:
    """For each mention that is no article's name, add the articles that share a part of it."""
    for mention in range(len(tables)):
        table, start, end = tables[mention], offsets[mention, 0], offsets[mention, 1]
        settled = end - start > MAX_NAME
        for at in range(1, count_of(table)):
            settled |= (table[at, SOURCES] & (by.WHOLE | RESPELT) > 0) | (table[at, LINKS] > 1)
        if settled:
            continue
        for at in range(0, variants.shape[1], 2):
            if variants[mention, at] == by.LAST:
                add_named(table, names, variants[mention, at + 1], (SAME_LAST, by.LAST, 0, 8))
            elif variants[mention, at] == by.FIRST:
                add_named(table, names, variants[mention, at + 1], (SAME_FIRST, by.FIRST, 0, 8))
        first, last = np.searchsorted(bounds, start), np.searchsorted(bounds, end)
        _add_by_parts(table, names, folding, codes, bounds[first : last + 1])


@kernel()
def nearest_year(years: Array, start: int, end: int, low: int, high: int) -> int:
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
def add_editions(tables: Array, mentions: Mentions, starts: Array, names: Names, series_keys: Array) -> None:
    """Add the editions of the first candidates that the nearest year points to, with their evidence."""
    for passage in range(len(mentions.passages) - 1):
        for mention in range(mentions.passages[passage], mentions.passages[passage + 1]):
            table, start, end = tables[mention], mentions.offsets[mention, 0], mentions.offsets[mention, 1]
            year = nearest_year(mentions.years, start, end, starts[passage], starts[passage + 1])
            for at in range(1, min(count_of(table), 5) if year else 0):
                name = find(names.buckets, names.keys, pair(series_keys[table[at, ROW]], year))
                if name >= 0 and names.rows[names.starts[name]] != table[at, ROW]:
                    edition = wide(names.rows[names.starts[name]])
                    add(
                        table, edition, table[at, LINKS], table[at, SOURCES] | DATED, table[at, VARIANT_LINKS]
                    )
