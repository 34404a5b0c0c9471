"""What the ranker compares with a passage: each article's terms, first links and country."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numba import njit

from enelink.build.columns import codes_of, keys_of
from enelink.build.titles import articles_of, first_rows
from enelink.build.workspace import Workspace, atomic
from enelink.ene.hierarchy import CLASS_INDEX
from enelink.kb.writing import ArrayWriter
from enelink.linking.candidates.connectives import CONNECTIVES
from enelink.linking.groups import mask_under
from enelink.text.arrays import Bytes, Ints, Ints32, Mask
from enelink.text.codes import Array, folding_table, starts_of
from enelink.text.terms import RARITY_SLOTS, terms_at

_MOST_TERMS = 48
_MOST_LINKS = 24
_CATEGORY_AREAS = 2
_OF = CONNECTIVES["joins"][0]
_OPENING = 140  # Characters of the lead whose terms come before those of the categories.
_COUNTRY_LINKS = 8  # An article's country is among its first links, if it has one.


@njit(cache=True)
def _distinct_terms(terms: Ints32, starts: Ints, title_lengths: Ints32) -> tuple[Ints32, Bytes, Bytes]:
    """The first distinct terms of each text, how many it has, and how many of them are its title's."""
    kept = np.empty(len(title_lengths) * _MOST_TERMS, np.int32)
    counts, titled = np.zeros(len(title_lengths), np.uint8), np.zeros(len(title_lengths), np.uint8)
    total = 0
    for page in range(len(counts)):
        first = total
        for at in range(starts[page], starts[page + 1]):
            if terms[at] and total - first < _MOST_TERMS:
                new = True
                for earlier in range(first, total):
                    new &= kept[earlier] != terms[at]
                if new:
                    kept[total] = terms[at]
                    total += 1
                    titled[page] += at - starts[page] < title_lengths[page]
        counts[page] = total - first
    return kept[:total], counts, titled


def _describe_partition(out: Path, pages: Path, context_words: dict[int, str]) -> None:
    table = pq.read_table(pages, columns=["title", "redirect", "lead", "categories"])
    title = pc.if_else(pc.is_valid(table["redirect"]), "", table["title"])
    words = pa.array([context_words.get(at, "") for at in range(len(table))], pa.string())
    opening = pc.utf8_slice_codeunits(table["lead"], 0, _OPENING)
    texts = (title, words, opening, pc.binary_join(table["categories"], "/"), table["lead"], "")
    codes, starts = codes_of(pc.binary_join_element_wise(*texts, "/"))
    terms, counts, titled = _distinct_terms(
        terms_at(folding_table(), codes), starts, pc.utf8_length(title).to_numpy()
    )
    categories = table["categories"].combine_chunks()
    # 愛知県の市町村 puts an article in 愛知県.
    subjects = pc.list_element(pc.split_pattern(categories.flatten(), _OF, max_splits=1), 0)
    named = articles_of(out.parents[1], keys_of(subjects)[0])
    owners = pc.list_parent_indices(categories).to_numpy()[named >= 0]
    with atomic(out) as temporary:
        np.savez(
            temporary,
            terms=terms,
            counts=counts,
            titled=titled,
            subjects=named[named >= 0],
            subject_counts=np.bincount(owners, minlength=len(table)),
        )


def describe_pages(workspace: Workspace, context_words: dict[int, str]) -> None:
    """Write each partition's terms. `context_words` are the gazetteer's, by row."""
    firsts = first_rows(workspace)
    tasks = [
        (
            workspace.folder / "terms" / f"{part.stem}.npz",
            part,
            {row - low: words for row, words in context_words.items() if low <= row < high},
        )
        for part, low, high in zip(workspace.parts("pages"), firsts, firsts[1:], strict=False)
    ]
    workspace.run("Describing articles", _describe_partition, tasks)


@njit(cache=True)
def _first_links(
    starts: Ints, rows: Ints32, subject_starts: Ints, subjects: Ints32, areas: Mask, countries: Mask
) -> tuple[Ints32, Ints, Ints32]:
    """The first links of each page, how many those are, and its country: itself, if it is one.

    Before them come the `areas` that its categories name.
    """
    kept, counts = np.empty(len(rows) + len(subjects), np.int32), np.zeros(len(areas), np.int64)
    country_row, total = np.full(len(areas), -1, np.int32), 0
    for page in range(len(areas)):
        first, links = total, rows[starts[page] : starts[page + 1]]
        for area in subjects[subject_starts[page] : subject_starts[page + 1]]:
            new = areas[area] and area != page and area not in kept[first:total]
            if new and total - first < _CATEGORY_AREAS:
                kept[total] = area
                total += 1
        for row in links[: _MOST_LINKS - (total - first)]:
            if row not in kept[first : min(total, first + _CATEGORY_AREAS)]:
                kept[total] = row
                total += 1
        counts[page], country_row[page] = total - first, page if countries[page] else -1
        for row in kept[first : min(total, first + _COUNTRY_LINKS)]:
            if country_row[page] < 0 and countries[row]:
                country_row[page] = row
    return kept[:total], counts, country_row


def write_contexts(writer: ArrayWriter, workspace: Workspace, types: Bytes) -> None:
    """Store the terms with their rarity, and the links."""
    frequency = np.zeros(RARITY_SLOTS, np.int64)

    def column(name: str) -> Iterator[Array]:
        for part in workspace.parts("terms"):
            with np.load(part) as arrays:
                yield arrays[name]

    def counted_terms() -> Iterator[Ints32]:
        for terms in column("terms"):
            np.add.at(frequency, terms % RARITY_SLOTS, 1)
            yield terms

    writer.add_pieces("context.terms", counted_terms())
    counts = np.concatenate(list(column("counts")))
    articles = np.count_nonzero(counts) + 2
    rarity = np.log(articles / np.clip(frequency, 1, articles)) / np.log(articles)
    starts, rows = (np.load(workspace.folder / f"neighbours.{name}.npy") for name in ("starts", "rows"))
    subjects, subject_counts = (np.concatenate(list(column(name))) for name in ("subjects", "subject_counts"))
    areas, countries = mask_under("GPE")[types], types == CLASS_INDEX["Country"]
    links, link_counts, country_row = _first_links(
        starts, rows, starts_of(subject_counts), subjects, areas, countries
    )
    writer.add_pieces("context.title_terms", column("titled"))
    arrays = {
        "term_starts": starts_of(counts),
        "rarity": (255 * rarity).astype(np.uint8),
        "country_row": country_row,
    }
    writer.add("context", arrays | {"link_starts": starts_of(link_counts), "links": links})
