"""How a candidate came by the mention's name, how often it has that name, and how alike the two are."""

from enum import auto

import numpy as np

from enelink.kb.names import Source
from enelink.linking.articles import Articles, read_title
from enelink.linking.candidates.connectives import characters
from enelink.linking.candidates.sources import (
    LINKS,
    NAMED,
    ROW,
    SOURCES,
    VARIANT_LINKS,
    Mentions,
    pseudo_links,
)
from enelink.linking.groups import GROUP_OF
from enelink.linking.ranking.likeness import COMPARED, common_length, damped, same_but_for_width, same_start
from enelink.text.arrays import Codes, Columns, Floats, Ints
from enelink.text.codes import script
from enelink.text.kernels import kernel
from enelink.text.scripts import KANJI


class F(Columns):
    """A candidate is `short` if the mention is only a shorter form or a part of its name."""

    prior = auto()
    link_share = auto()
    links = auto()
    linked = auto()
    most_linked = auto()
    links_go_elsewhere = auto()
    variant_links = auto()
    inlinks = auto()
    inlinks_if_short = auto()
    inlinks_behind = auto()  # How far behind the most popular rival of its group it is.
    inlinks_ahead = auto()
    rivals = auto()  # Those of its group that are as short as it is.
    in_gazetteer = auto()
    in_gazetteer_if_short = auto()
    short = auto()
    short_beside_named = auto()
    only_named = auto()
    partial = auto()  # Each of the two names has a part that the other lacks.
    same_first_and_last = auto()
    unnamed_follows = auto()
    rival_follows = auto()  # An earlier mention points to another candidate, or to NIL.
    rival_placed = auto()  # A place or qualifier does.
    beside_title = auto()  # The mention is another article's title.
    has_qualifier = auto()
    ward_by_stem = auto()  # A ward seldom goes without its suffix, as a city does.
    written_as_title = auto()
    written_as_whole_title = auto()
    unlike_title = auto()
    mention_in_title = auto()
    title_in_mention = auto()
    all_mention_in_title = auto()
    all_title_in_mention = auto()
    likeness = auto()
    mention_left_over = auto()
    title_left_over = auto()
    both_left_over = auto()
    same_ending = auto()
    same_beginning = auto()
    kanji_ending_lost = auto()


_PARTIAL = (Source.HEAD | Source.TAIL | Source.EDITION | Source.SAME_FIRST | Source.SAME_LAST) | (
    Source.STARTS_WITH | Source.ENDS_WITH
)
_FOLLOWS = Source.NEAREST | Source.DEFINED
_WARD = characters("ward")
_PLACED = Source.QUALIFIED | Source.OF_PLACE
_TITLED = Source.TITLE | Source.REDIRECT
_SAME_ENDS = Source.SAME_FIRST | Source.SAME_LAST


@kernel(forceinline=True)
def is_named(candidate: Ints) -> bool:
    """Whether the whole mention is a name of a candidate, or the text of a link to it."""
    return bool((candidate[SOURCES] & NAMED > 0) | (candidate[LINKS] > 0))


@kernel()
def _spelling_features(x: Floats, folding: Ints, mention: Codes, title: Codes) -> None:
    equal, short = same_but_for_width(folding, mention, title), x[F.short]
    shared = min(len(mention), len(title)) if equal else common_length(folding, mention, title)
    of_mention, of_title = shared / len(mention), shared / len(title)
    x[F.written_as_title] = equal
    x[F.unlike_title] = (1 - of_mention) * (1 - short)
    x[F.mention_in_title], x[F.title_in_mention] = of_mention * short, of_title * short
    x[F.all_mention_in_title], x[F.all_title_in_mention] = (of_mention == 1) * short, (of_title == 1) * short
    x[F.likeness] = (of_mention * of_title) ** 2 * short
    x[F.mention_left_over] = damped(len(mention) - shared) * short
    x[F.title_left_over] = damped(len(title) - shared)
    x[F.both_left_over] = damped(min(len(mention), len(title)) - shared) * short
    x[F.same_ending] = (mention[-1] == title[-1]) * short
    x[F.same_beginning] = (same_start(mention, title) > 1) * short
    x[F.kanji_ending_lost] = (script(mention[-1]) == KANJI) * (mention[-1] != title[-1]) * short


@kernel()
def _rival_features(rows: Floats, articles: Articles, table: Ints) -> None:
    """Compare each of a mention's candidates with the others, once `rows` have their `inlinks`."""
    for at in range(1, len(rows)):
        group, rivals, most = GROUP_OF[articles.types[table[at, ROW], 0]], 0, 0.0
        for other in range(1, len(rows)):
            alike = (
                rows[other, F.short] == rows[at, F.short] and rows[other, F.partial] == rows[at, F.partial]
            )
            if other != at and alike and GROUP_OF[articles.types[table[other, ROW], 0]] == group:
                rivals, most = rivals + 1, max(most, rows[other, F.inlinks])
        rows[at, F.rivals] = damped(rivals)
        rows[at, F.inlinks_behind] = max(most - rows[at, F.inlinks], 0)
        rows[at, F.inlinks_ahead] = max(rows[at, F.inlinks] - most, 0) * (rivals > 0)


@kernel()
def describe(
    out: Floats,
    articles: Articles,
    folding: Ints,
    mentions: Mentions,
    candidates: Ints,
    starts: Ints,
    inlinks: Ints,
) -> None:
    """Fill in the row of each candidate. `inlinks` has a count for each of those rows."""
    title = np.empty(COMPARED, np.uint32)
    for mention in range(len(candidates)):
        table, first, count = candidates[mention], starts[mention], starts[mention + 1] - starts[mention]
        start, end = mentions.offsets[mention, 0], mentions.offsets[mention, 1]
        links = most_links = named = any_sources = 0
        strength = 0.0
        for at in range(count):
            links += table[at, LINKS] * (table[at, SOURCES] & Source.DATED == 0)
            strength += table[at, LINKS] + pseudo_links(table[at, SOURCES])
            most_links, any_sources = max(most_links, table[at, LINKS]), any_sources | table[at, SOURCES]
            named += at > 0 and is_named(table[at])
        for at in range(1, count):
            x, row, sources, own = out[first + at], table[at, ROW], table[at, SOURCES], table[at, LINKS]
            short = not is_named(table[at])
            x[F.prior] = np.log((own + pseudo_links(sources)) / strength) / 2
            x[F.link_share], x[F.links], x[F.linked] = own / (links + 0.5), damped(own) / 2, own > 0
            x[F.most_linked] = 0 < own == most_links
            x[F.links_go_elsewhere] = damped(links) * (own == 0) / 2
            x[F.variant_links] = damped(table[at, VARIANT_LINKS]) * (own == 0) / 2
            x[F.inlinks] = damped(inlinks[first + at]) / 2
            x[F.in_gazetteer] = articles.in_gazetteer[row]
            x[F.inlinks_if_short], x[F.in_gazetteer_if_short] = (
                x[F.inlinks] * short,
                x[F.in_gazetteer] * short,
            )
            x[F.short], x[F.short_beside_named] = short, short and named > 0
            x[F.only_named], x[F.partial] = named == 1 and not short, short and sources & ~_PARTIAL == 0
            x[F.same_first_and_last] = sources & _SAME_ENDS == _SAME_ENDS
            x[F.unnamed_follows] = sources & Source.ANTECEDENT > 0 and not named and not sources & Source.STEM
            x[F.rival_follows] = any_sources & _FOLLOWS > 0 and sources & _FOLLOWS == 0
            x[F.rival_placed] = any_sources & _PLACED > 0 and sources & _PLACED == 0
            x[F.beside_title] = any_sources & _TITLED > 0 and sources & _TITLED == 0
            bare, length = read_title(title, articles, row)
            _spelling_features(x, folding, mentions.codes[start : min(end, start + COMPARED)], title[:bare])
            x[F.has_qualifier] = bare < length
            x[F.ward_by_stem] = short and sources & Source.STEM > 0 and title[bare - 1] in _WARD
            x[F.written_as_whole_title] = x[F.written_as_title] * (sources & Source.TITLE > 0)
        _rival_features(out[first : first + count], articles, table)
