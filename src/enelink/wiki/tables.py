"""A partition of a dump as Arrow tables: all that a build needs of the wikitext."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from enelink.wiki.columns import distinct_lists, lists, mask
from enelink.wiki.dump import ARTICLE, TEMPLATE, Page, Partition, Site, read_pages
from enelink.wiki.opening import MAX_CHARACTERS, Opening, read_opening
from enelink.wiki.templates import disambiguation_markers
from enelink.wiki.titles import normalize_spacing, normalize_title
from enelink.wiki.wikitext import Links, Markup, scan

MAX_TARGETS = 32
MAX_LISTED = 200
_OPENING_CHARACTERS = 1000
_REDIRECT = re.compile(r"\s*[#＃][^\[\n]{1,40}\n?\[\[([^\]|\n]{0,2000}+)[^\]\n]*+\]\]")
_NO_OPENING = Opening("", [], [])

_NAMES = pa.list_(pa.string())
_LINK = pa.struct({"start": pa.int32(), "end": pa.int32(), "anchor": pa.string(), "target": pa.string()})
PAGES = pa.schema(
    {
        "page_id": pa.int64(),
        "title": pa.string(),
        "redirect": pa.string(),
        "section": pa.string(),
        "disambiguation": pa.bool_(),
        "lowercase": pa.bool_(),
        "categories": _NAMES,
        "infobox": _NAMES,
        "templates": _NAMES,
        "attributes": _NAMES,
        "headings": _NAMES,
        "first_sentence": pa.string(),
        "lead": pa.string(),
        "names": _NAMES,
        "readings": _NAMES,
        "targets": _NAMES,
        "length": pa.int32(),
    }
)
CATEGORIES = pa.schema({"title": pa.string(), "categories": _NAMES})
LINKS = pa.schema({"anchor": pa.string(), "target": pa.string(), "count": pa.int32()})
TEMPLATE_REDIRECTS = pa.schema({"name": pa.string(), "target": pa.string()})
TEXTS = pa.schema(
    {"page_id": pa.int64(), "title": pa.string(), "text": pa.string(), "links": pa.list_(_LINK)}
)


class Scanned(NamedTuple):
    """One batch of pages. Each table has the schema of its name, and `held_out` has TEXTS."""

    pages: pa.Table
    categories: pa.Table
    links: pa.Table
    texts: pa.Table
    template_redirects: pa.Table = TEMPLATE_REDIRECTS.empty_table()
    held_out: pa.Table = TEXTS.empty_table()


def scan_partition(partition: Partition, text_share: float, held_out_share: float = 0) -> Iterator[Scanned]:
    """A partition's tables, in batches and in dump order.

    `text_share` of the articles keep their whole text. So do `held_out_share` of them, apart, and their
    links are not counted. Both are picked by page id, so the choice does not depend on how the dump is split.
    """
    for pages in read_pages(partition):
        if pages:
            yield scan_pages(pages, partition.site, text_share, held_out_share)


def scan_pages(pages: list[Page], site: Site, text_share: float, held_out_share: float = 0) -> Scanned:
    """The tables of some articles, redirects and categories. `length` is that of the plain text."""
    redirects, sections, wikitexts = zip(*(_split_redirect(page, site) for page in pages), strict=True)
    markup = scan(wikitexts, site)
    ids = np.array([page.page_id for page in pages], np.int64)
    titles = pa.array([page.title for page in pages], pa.string())
    in_main = np.array([page.namespace == ARTICLE for page in pages])
    is_template = np.array([page.namespace == TEMPLATE for page in pages])
    is_category = ~in_main & ~is_template
    is_article = in_main & np.array([redirect is None for redirect in redirects])
    disambiguation = is_article & _is_disambiguation(titles, markup)
    lengths = pc.utf8_length(markup.text).to_numpy()
    heads = pc.utf8_slice_codeunits(markup.text, 0, _OPENING_CHARACTERS)
    openings = [
        read_opening(page.title, head, bold, rubies) if head and wanted else _NO_OPENING
        for page, head, bold, rubies, wanted in zip(
            *(pages, heads.to_pylist(), markup.bold.to_pylist(), markup.rubies.to_pylist()),
            is_article.tolist(),
            strict=True,
        )
    ]
    sentences, names, readings = zip(*openings, strict=True)
    columns = [
        *(ids, titles, redirects, sections, disambiguation, markup.lowercase),
        *(markup.categories, markup.infobox, markup.templates, markup.attributes, markup.headings),
        *(sentences, pc.utf8_slice_codeunits(heads, 0, MAX_CHARACTERS), names, readings),
        *(_targets(markup.links, pages, is_article, disambiguation), lengths),
    ]
    aliases = [names.filter(is_template) for names in (titles, pa.array(redirects, pa.string()))]
    held_out = is_article & ~disambiguation & (_uniform(ids) >= 1 - held_out_share)
    counted = is_article & ~disambiguation & ~held_out

    def texts(chosen: NDArray[np.bool_]) -> pa.Table:
        chosen = chosen & (lengths > 0)
        placed = _placed(markup.links, chosen)
        return pa.table(
            [ids[chosen], titles.filter(chosen), markup.text.filter(chosen), placed], schema=TEXTS
        )

    return Scanned(
        pa.table(columns, schema=PAGES).filter(in_main),
        pa.table([_unprefixed(titles), markup.categories], schema=CATEGORIES).filter(is_category),
        _link_counts(markup.links, counted),
        texts(counted & (_uniform(ids) < text_share)),
        pa.table(list(map(_unprefixed, aliases)), schema=TEMPLATE_REDIRECTS),
        texts(held_out),
    )


def _unprefixed(titles: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(titles, "^[^:]*:", "", max_replacements=1)


def _split_redirect(page: Page, site: Site) -> tuple[str | None, str, bytes]:
    """A page's redirect target and section, and the rest of its wikitext."""
    if page.redirect is None:
        return None, "", page.wikitext
    text = page.wikitext.decode()
    match = _REDIRECT.match(text)
    written, rest = (match[1], text[match.end() :]) if match else ("", "")
    # The dump's own <redirect> gives the title already normalised, but never the section.
    target = page.redirect or normalize_title(written, site.capitalises) or ""
    section = normalize_spacing(written).partition("#")[2].strip() if "#" in written else ""
    return target, section, rest.encode()


def _is_disambiguation(titles: pa.Array, markup: Markup) -> NDArray[np.bool_]:
    by_title, by_category = disambiguation_markers()
    marked = markup.disambiguation | mask(pc.match_substring_regex(titles, by_title))
    matches = pc.match_substring_regex(markup.categories.flatten(), by_category)
    marked[pc.list_parent_indices(markup.categories).filter(matches).to_numpy()] = True
    return marked


def _uniform(ids: NDArray[np.int64]) -> NDArray[np.float64]:
    """A number in [0, 1) for each id, spread evenly."""
    return (ids.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(11)) / float(1 << 53)


def _targets(
    links: Links, pages: list[Page], is_article: NDArray[np.bool_], disambiguation: NDArray[np.bool_]
) -> pa.Array:
    keep = (links.start >= 0) & (is_article & ~disambiguation)[links.page]
    listed = np.flatnonzero(disambiguation[links.page] & (links.start >= 0))
    entries = zip(
        *(links.page[listed].tolist(), links.item[listed].tolist()),
        *(listed.tolist(), links.target.take(listed).to_pylist()),
        strict=True,
    )
    for (page, item), group in groupby(entries, key=lambda entry: entry[:2]):
        # An item may link its description too. What it lists bears the page's name, or else comes first.
        name, candidates = pages[page].title.partition(" (")[0], list(group)
        namesakes = [link for _, _, link, target in candidates if name in target]
        keep[namesakes or ([candidates[0][2]] if item >= 0 else [])] = True
    limits = np.where(disambiguation, MAX_LISTED, MAX_TARGETS)
    return distinct_lists(links.target.filter(keep), links.page[keep], len(pages), limits)


def _link_counts(links: Links, counted: NDArray[np.bool_]) -> pa.Table:
    pairs = pa.table({"anchor": links.anchor, "target": links.target}).filter(counted[links.page])
    counts = pairs.group_by(["anchor", "target"], use_threads=False).aggregate([([], "count_all")])
    return pa.table([counts["anchor"], counts["target"], counts["count_all"].cast(pa.int32())], schema=LINKS)


def _placed(links: Links, sampled: NDArray[np.bool_]) -> pa.Array:
    """The links of each sampled page, with their offsets."""
    keep = sampled[links.page]
    starts, anchors = links.start[keep], links.anchor.filter(keep)
    ends = np.where(starts < 0, starts, starts + pc.utf8_length(anchors).to_numpy())
    values = pa.StructArray.from_arrays(
        [starts, ends, anchors, links.target.filter(keep)], fields=list(_LINK)
    )
    return lists(values, (np.cumsum(sampled, dtype=np.int32) - 1)[links.page[keep]], int(sampled.sum()))
