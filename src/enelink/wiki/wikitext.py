"""Scan the wikitext of many pages at once, into Arrow columns.

Four kernels each go once over the batch: `tags`, `tokens`, `display` and `render`. None goes back or
recurses, so time is in proportion to size whatever the markup.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from enelink.wiki import render as r
from enelink.wiki import tokens as t
from enelink.wiki.columns import characters_before, distinct_lists, lists, mask, strings
from enelink.wiki.display import LONGEST_NAME, mark_apostrophes, mark_display
from enelink.wiki.dump import Site
from enelink.wiki.lexicon import Bytes, Rows, lexicons
from enelink.wiki.tags import strip_tags
from enelink.wiki.templates import Role, template_role
from enelink.wiki.titles import normalize_titles

MAX_TEMPLATES = 12
MAX_ATTRIBUTES = 200
MAX_BOLD_NAMES = 16
# A template of unknown name is an infobox if it opens a page, on several lines, with this many names.
_INFOBOX_ARGUMENTS = 3


@dataclass(frozen=True)
class Links:
    """Links to articles, in order. `start` counts code points of the page's text, and is -1 outside it.

    `item` is the same number for the links of one list item, and -1 for the rest.
    """

    page: Rows
    start: Rows
    item: Rows
    anchor: pa.Array
    target: pa.Array


@dataclass(frozen=True)
class Markup:
    """What a batch of pages holds. Apart from `links`, each column has one value a page."""

    text: pa.Array
    links: Links
    categories: pa.Array
    headings: pa.Array
    bold: pa.Array
    infobox: pa.Array
    attributes: pa.Array
    templates: pa.Array
    disambiguation: NDArray[np.bool_]
    lowercase: NDArray[np.bool_]  # The title is displayed with a small first letter.
    rubies: pa.Array  # `word|reading`, as written, for each ruby template before the first heading.


def scan(wikitexts: Sequence[bytes], site: Site) -> Markup:
    """Scan UTF-8 pages, which like all XML text hold no control characters but tabs and line ends."""
    count, known = len(wikitexts), lexicons(site)
    pieces = (piece for wikitext in wikitexts for piece in (b"\n", wikitext, b"\n\0"))
    source = np.frombuffer(bytearray().join(pieces), np.uint8)
    source = source[: strip_tags(source, known.tags)]
    tokens = t.tokenize(source)
    mark_display(source, tokens, known.prefixes, known.templates)
    mark_apostrophes(source, tokens)
    plain, starts, labels, found = r.render(source, tokens, count, known.entities)
    link, category, template, heading, bold = (
        found[found[:, r.WHAT] == what] for what in (r.LINK, r.CATEGORY, r.TEMPLATE, r.HEADING, r.BOLD)
    )

    def label(rows: Rows) -> pa.Array:
        return strings(labels, rows[:, r.LABEL_START], rows[:, r.LABEL_END])

    targets = normalize_titles(_names(source, tokens, link[:, r.TOKEN]), site.capitalises)
    usable = mask(targets.is_valid()) & (link[:, r.LABEL_END] > link[:, r.LABEL_START])
    link = link[usable]
    pages, places = link[:, r.PAGE].copy(), link[:, r.PLACE].copy()
    placed = places >= 0
    places[placed] = characters_before(plain, starts[pages[placed]], places[placed])
    prefixed = _names(source, tokens, category[:, r.TOKEN])
    categories = normalize_titles(pc.replace_substring_regex(prefixed, "^[^:]*:?", ""), site.capitalises)
    heading = heading[heading[:, r.LABEL_END] > heading[:, r.LABEL_START]]
    return Markup(
        strings(plain, starts[:-1], np.maximum(starts[:-1], starts[1:] - 1)),
        Links(pages, places, link[:, r.LIST_ITEM], label(link), targets.filter(usable)),
        distinct_lists(categories, category[:, r.PAGE], count),
        lists(label(heading), heading[:, r.PAGE], count),
        distinct_lists(label(bold), bold[:, r.PAGE], count, MAX_BOLD_NAMES),
        *_templates(source, tokens, template, count),
    )


def _names(source: Bytes, tokens: Rows, openings: Rows) -> pa.Array:
    """What stands between each opening bracket and its first pipe; nothing where that is too long."""
    # A parser function's END is past its name, and a link's is past a leading colon.
    is_template = tokens[openings, t.KIND] == t.TEMPLATE
    starts = np.where(is_template, tokens[openings, t.START] + len("{{"), tokens[openings, t.END])
    ends = tokens[tokens[openings, t.NEXT], t.START]
    return strings(source, starts, np.where(ends - starts > LONGEST_NAME, starts, ends))


def _templates(
    source: Bytes, tokens: Rows, found: Rows, count: int
) -> tuple[pa.Array, pa.Array, pa.Array, NDArray[np.bool_], NDArray[np.bool_], pa.Array]:
    """The fields of `Markup` from `infobox` on."""
    openings, pages = found[:, r.TOKEN], found[:, r.PAGE]
    written = pc.dictionary_encode(_names(source, tokens, openings))
    distinct = [template_role(name) for name in written.dictionary.to_pylist()]
    names = pa.array([name for name, _ in distinct], pa.string()).take(written.indices)
    roles = np.array([role for _, role in distinct], np.int8)[written.indices.to_numpy()]
    on_many_lines = (tokens[openings + 1, t.KIND] == t.LINE) | (tokens[openings + 2, t.KIND] == t.LINE)
    shaped = (found[:, r.PLACE] >= 0) & on_many_lines & (tokens[openings, t.DETAIL] >= _INFOBOX_ARGUMENTS)
    is_infobox = (roles == Role.INFOBOX) | (roles == Role.OTHER) & shaped
    is_other = np.isin(roles, (Role.OTHER, Role.DISAMBIGUATION)) & ~is_infobox
    owners, firsts = np.unique(pages[is_infobox], return_index=True)
    is_ruby = (roles == Role.RUBY) & (found[:, r.PLACE] >= 0)
    return (
        distinct_lists(names.filter(is_infobox), pages[is_infobox], count),
        _attributes(source, tokens, openings[is_infobox][firsts], owners, count),
        distinct_lists(names.filter(is_other), pages[is_other], count, MAX_TEMPLATES),
        np.isin(np.arange(count), pages[roles == Role.DISAMBIGUATION]),
        np.isin(np.arange(count), pages[roles == Role.LOWERCASE]),
        _rubies(source, tokens, openings[is_ruby], pages[is_ruby], count),
    )


def _rubies(source: Bytes, tokens: Rows, openings: Rows, pages: Rows, count: int) -> pa.Array:
    first = tokens[openings, t.NEXT]
    second = tokens[first, t.NEXT]
    whole = (tokens[first, t.KIND] == t.PIPE) & (tokens[second, t.KIND] == t.PIPE)
    starts, ends = tokens[first[whole], t.END], tokens[tokens[second[whole], t.NEXT], t.START]
    written = strings(source, starts, np.where(ends - starts > LONGEST_NAME, starts, ends))
    return distinct_lists(written, pages[whole], count, MAX_BOLD_NAMES)


def _attributes(source: Bytes, tokens: Rows, infoboxes: Rows, pages: Rows, count: int) -> pa.Array:
    """The names of the arguments of one template a page, found by following all their pipes in step."""
    steps: list[tuple[Rows, Rows]] = []
    pipes = infoboxes
    while len(steps) < MAX_ATTRIBUTES and (len(pipes) or not steps):
        pipes = tokens[pipes, t.NEXT]
        more = tokens[pipes, t.KIND] == t.PIPE
        pipes, pages = pipes[more], pages[more]
        steps.append((pipes, pages))
    pipes, pages = np.concatenate(steps, axis=1)
    named = np.flatnonzero(tokens[pipes, t.DETAIL])
    order = named[np.argsort(pipes[named])]
    names = strings(source, tokens[pipes[order], t.START] + 1, tokens[pipes[order], t.DETAIL])
    return distinct_lists(pc.utf8_trim_whitespace(names), pages[order], count)
