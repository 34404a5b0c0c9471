"""What contains a place, and the candidates that a place in or before a mention points to.

The containers of an article are an array of rows by level, from its country to its ward, with -1 where
nothing is known. They come from the title's qualifier and from the article's first links, which a build
completes with the places that its categories name. So they are worked out when needed, and not stored.
"""

import numpy as np

from enelink.ene.hierarchy import CLASS_INDEX
from enelink.kb.index import find
from enelink.kb.names import NO_ARTICLE, WHOLE, Names, Source
from enelink.linking.articles import Articles, read_title
from enelink.linking.candidates.connectives import characters
from enelink.linking.candidates.sources import ROW, SOURCES, Mentions, add_named, count_of, strength_of
from enelink.text.arrays import Codes, Ints, Mask
from enelink.text.codes import extend, span_key
from enelink.text.kernels import FALSE, as_int64, kernel

COUNTRY, PROVINCE, COUNTY, CITY, WARD, LEVELS = range(6)
_COUNTRY, _PROVINCE, _COUNTY, _CITY = (
    CLASS_INDEX[leaf] for leaf in ("Country", "Province", "County", "City")
)
_JOINS, _UNITS, _WARD = (*characters("joins"), ord(" "), 0x3000), characters("units"), characters("ward")
_COUNTY_UNIT = characters("county")
_OF = characters("joins")[0]
TITLE_ROOM = 40  # Characters of a title that are read.
_OPENING_LINKS = 8
_LONGEST_PLACE, _LONGEST_ADDRESS = 12, 40  # Characters.
_NEARBY = 4  # Mentions.
_TITLED = Source.TITLE | Source.REDIRECT


@kernel()
def level_of(articles: Articles, row: int, title: Codes) -> int:
    """An administrative area's level, or `LEVELS` for any other article. `title` is scratch space."""
    leaf = articles.types[row, 0]
    if articles.type_confidence[row, 0] < 0.5:
        return LEVELS
    if leaf == _CITY:
        return WARD if title[read_title(title, articles, row)[0] - 1] in _WARD else CITY
    return (
        COUNTRY
        if leaf == _COUNTRY
        else PROVINCE
        if leaf == _PROVINCE
        else COUNTY
        if leaf == _COUNTY
        else LEVELS
    )


@kernel()
def _area_named(articles: Articles, names: Names, key: int, title: Codes) -> int:
    """The administrative area that a name most likely means, or `NO_ARTICLE`."""
    name = find(names.buckets, names.keys, key)
    if name >= 0:
        for at in range(names.starts[name], min(names.starts[name + 1], names.starts[name] + 3)):
            row = as_int64(names.rows[at])
            named = names.sources[at] & (WHOLE | Source.STEM) or names.counts[at] > 1
            if row != NO_ARTICLE and named and level_of(articles, row, title) < LEVELS:
                return row
    return NO_ARTICLE


@kernel()
def _qualifying_area(articles: Articles, names: Names, folding: Ints, row: int, title: Codes) -> int:
    """The area that a title's qualifier names, or begins with: 東京都 for 王子 (東京都北区)."""
    bare, length = read_title(title, articles, row)
    whole = first = as_int64(0)
    for at in range(bare + 2, length - 1):
        whole = extend(folding, whole, title[at])
        first = whole if not first and at > bare + 3 and title[at] in _UNITS else first
    area = _area_named(articles, names, whole, title) if whole else NO_ARTICLE
    return _area_named(articles, names, first, title) if area == NO_ARTICLE and first else area


@kernel()
def fill_containers(
    out: Ints, articles: Articles, names: Names, folding: Ints, row: int, title: Codes
) -> None:
    """Fill `out` with an article's containers. An area contains itself."""
    for level in range(LEVELS):
        out[level] = NO_ARTICLE
    level = level_of(articles, row, title)
    while row != NO_ARTICLE:
        if level < LEVELS:
            out[level] = row
        first, last = articles.link_starts[row], articles.link_starts[row + 1]
        for at in range(first - 1, min(last, first + _OPENING_LINKS) if level > COUNTRY else 0):
            area = (
                _qualifying_area(articles, names, folding, row, title) if at < first else articles.links[at]
            )
            above = level_of(articles, as_int64(area), title) if area != NO_ARTICLE else LEVELS
            if above < level and out[above] == NO_ARTICLE:
                out[above] = area
        row = as_int64(NO_ARTICLE)
        while row == NO_ARTICLE and level > COUNTRY:
            level -= 1
            row = out[level]


@kernel()
def _extended(folding: Ints, key: int, codes: Codes, start: int, end: int) -> int:
    for at in range(start, end):
        key = extend(folding, key, codes[at])
    return key


@kernel()
def _add_with_place(
    table: Ints, names: Names, folding: Ints, name: Codes, place: Codes, source: int, joined: bool
) -> int:
    """Add the article `name (place)` and, if `joined`, those named `placeのname` and `placename`."""
    zero, search = as_int64(0), (source, as_int64(_TITLED), 0, 1)
    key = extend(folding, _extended(folding, zero, name, zero, len(name)), ord("("))
    added = add_named(
        table, names, extend(folding, _extended(folding, key, place, zero, len(place)), ord(")")), search
    )
    if joined:
        key = _extended(folding, zero, place, zero, len(place))
        for start in (key, extend(folding, key, _OF)):
            added += add_named(
                table, names, _extended(folding, start, name, zero, len(name)), (source, WHOLE, 0, 1)
            )
    return added


@kernel()
def _add_with_containers(
    table: Ints, articles: Articles, names: Names, folding: Ints, name: Codes, containers: Ints, source: int
) -> None:
    """Try each container as the name's place, alone and after the one above it: 本町 (東京都渋谷区)."""
    text, above, innermost = np.empty(2 * TITLE_ROOM, np.uint32), 0, 0
    for level in range(LEVELS):
        innermost = level if containers[level] != NO_ARTICLE else innermost
    for level in range(LEVELS):
        if containers[level] != NO_ARTICLE:
            # 青葉市議会 is not the assembly of the prefecture around 青葉市.
            joined = source == Source.OF_PLACE and level == innermost
            length = read_title(text[above : above + TITLE_ROOM], articles, containers[level])[0]
            _add_with_place(table, names, folding, name, text[above : above + length], source, joined)
            if above:
                _add_with_place(table, names, folding, name, text[: above + length], source, FALSE)
            for at in range(length):
                text[at] = text[above + at]
            above = length * (level > COUNTRY)


@kernel()
def _add_qualified(
    table: Ints, names: Names, folding: Ints, codes: Codes, cuts: Mask, start: int, end: int
) -> None:
    """Add the article whose qualifier is the words before a name. Any number of namesakes may share that."""
    if find(names.buckets, names.keys, span_key(folding, codes, start, end)) >= 0:
        last, source = start - (codes[start - 1] in _JOINS), as_int64(Source.QUALIFIED)
        for first in range(max(last - _LONGEST_PLACE, 0), last - 1):
            starts_a_word = (cuts[first] or codes[first - 1] in _UNITS) and codes[last - 1] != 0x0A
            if starts_a_word and _add_with_place(
                table, names, folding, codes[start:end], codes[first:last], source, FALSE
            ):
                return


@kernel()
def _read_address(
    out: Ints,
    articles: Articles,
    names: Names,
    folding: Ints,
    codes: Codes,
    cuts: Mask,
    span: tuple[int, int],
) -> int:
    """Put into `out` the areas that a mention begins with, and return where its rest starts."""
    (rest, end), title, containers = span, np.empty(TITLE_ROOM, np.uint32), np.empty(LEVELS, np.int64)
    deepest = -1
    while True:
        area = as_int64(NO_ARTICLE)
        for cut in range(min(end - 2, rest + _LONGEST_PLACE), rest, -1):
            if (
                area == NO_ARTICLE
                and (cuts[cut] or codes[cut - 1] in _UNITS)
                and codes[cut - 1] not in _JOINS
            ):
                area, following = (
                    _area_named(articles, names, span_key(folding, codes, rest, cut), title),
                    cut,
                )
        for cut in range(rest + 2, end - 1 if area == NO_ARTICLE and deepest == PROVINCE else 0):
            if codes[cut - 1] in _COUNTY_UNIT:  # Few knowledge bases have every county.
                return cut
        if area == NO_ARTICLE or level_of(articles, area, title) <= deepest:
            return rest
        fill_containers(containers, articles, names, folding, area, title)
        agrees = True
        for level in range(LEVELS):
            agrees &= out[level] == NO_ARTICLE or containers[level] in (NO_ARTICLE, out[level])
        for level in range(LEVELS if agrees else 0):  # Otherwise it is a namesake of the area that is meant.
            out[level] = max(out[level], containers[level])
        rest, deepest = following + (codes[following] in _JOINS), level_of(articles, area, title)


@kernel()
def _likeliest_area(table: Ints, articles: Articles, title: Codes) -> int:
    """A mention's strongest candidate if that is an area, or else `NO_ARTICLE`."""
    best, strongest = as_int64(NO_ARTICLE), 0.0
    for at in range(1, count_of(table)):
        strength = strength_of(table[at], articles.inlinks) + 0.2 * (
            table[at, SOURCES] & Source.AFTER_PLACE > 0
        )
        if strength > max(strongest, 0.15):
            best, strongest = table[at, ROW], strength
    return best if best != NO_ARTICLE and level_of(articles, best, title) < LEVELS else NO_ARTICLE


@kernel()
def add_by_places(
    candidates: Ints, articles: Articles, names: Names, folding: Ints, mentions: Mentions
) -> tuple[Ints, Ints]:
    """Add the candidates that places point to.

    Returns two rows of containers for each mention: of the place in or just before it, and of itself if it
    is an area.
    """
    codes, offsets, title = mentions.codes, mentions.offsets, np.empty(TITLE_ROOM, np.uint32)
    addresses, areas = (
        np.full((len(offsets), LEVELS), NO_ARTICLE),
        np.full((len(offsets), LEVELS), NO_ARTICLE),
    )
    cuts = np.zeros(len(codes) + 1, np.bool_)
    for bound in mentions.token_bounds:
        cuts[bound] = True
    of_place, of_nearby = as_int64(Source.OF_PLACE), as_int64(Source.OF_NEARBY_PLACE)
    for passage in range(len(mentions.passages) - 1):
        first, last = mentions.passages[passage], mentions.passages[passage + 1]
        for mention in range(first, last):
            table, start, end = candidates[mention], offsets[mention, 0], offsets[mention, 1]
            if end - start > _LONGEST_ADDRESS:
                continue
            rest, whole = start, False
            for at in range(1, count_of(table)):
                whole |= table[at, SOURCES] & (WHOLE | Source.RESPELT) > 0
            for cut in range(start, start + 1 if whole else end - 1):
                if cuts[cut] or codes[cut - 1] in _UNITS:
                    _add_qualified(table, names, folding, codes, cuts, cut, end)
            if not whole:
                rest = _read_address(addresses[mention], articles, names, folding, codes, cuts, (start, end))
            if rest > start:
                search = (as_int64(Source.AFTER_PLACE), WHOLE | Source.STEM, 0, 10)
                add_named(table, names, span_key(folding, codes, rest, end), search)
            elif mention > first and offsets[mention - 1, 1] == start - (codes[start - 1] in _JOINS):
                for level in range(LEVELS):
                    addresses[mention, level] = max(areas[mention - 1, level], addresses[mention - 1, level])
            _add_with_containers(
                table, articles, names, folding, codes[rest:end], addresses[mention], of_place
            )
            area = _likeliest_area(table, articles, title)
            if area != NO_ARTICLE:
                fill_containers(areas[mention], articles, names, folding, area, title)
        for mention in range(first, last):
            table, name = candidates[mention], codes[offsets[mention, 0] : offsets[mention, 1]]
            namesakes = 0
            for at in range(1, count_of(table)):
                namesakes += table[at, SOURCES] & Source.BARE > 0
            for other in range(max(first, mention - _NEARBY), min(last, mention + 2) if namesakes else 0):
                if other != mention and areas[other].max() != NO_ARTICLE:
                    _add_with_containers(table, articles, names, folding, name, areas[other], of_nearby)
    return addresses, areas
