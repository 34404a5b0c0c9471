"""From typed pages to the arrays of a knowledge base. The starter takes this path too."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from enelink.build import article_names, contexts, counting, examples, indexing, spelled_names, training
from enelink.build.columns import utf8_of
from enelink.build.listed_names import write_listed_names
from enelink.build.titles import TitleIndex, displayed_titles
from enelink.build.workspace import WorkerPool, Workspace
from enelink.classify import gazetteer
from enelink.corpus.documents import Document
from enelink.kb.store import Arrays
from enelink.kb.writing import ArrayWriter
from enelink.text.arrays import Bytes, Ints32
from enelink.text.codes import folding_table, starts_of
from enelink.text.language import language

_LEAD = 120  # Characters of a first sentence that are kept to show.


class Ingredients(NamedTuple):
    """What a knowledge base is compiled from, besides its workspace."""

    language: str
    typed: Arrays  # `types`, `confidence` and `seed`, by row.
    corpus: Sequence[Document] = ()
    inlinks: Ints32 | None = None  # Stand-ins, where there are no links to count.


def _write_strings(
    writer: ArrayWriter, workspace: Workspace, prefix: str, column: str, shape: Callable[[Any], Any]
) -> None:
    lengths = []

    def pieces() -> Iterator[Bytes]:
        for part in workspace.parts("pages"):
            own, utf8 = utf8_of(shape(pq.read_table(part, columns=[column])[column]))
            lengths.append(own)
            yield utf8

    writer.add_pieces(f"{prefix}.utf8", pieces())
    writer.add(prefix, {"starts": starts_of(np.concatenate(lengths))})


def _write_pages(writer: ArrayWriter, workspace: Workspace, arrays: Arrays) -> dict[str, int]:
    titles = pq.read_table(workspace.folder / "titles.parquet")
    displayed = displayed_titles(workspace, titles["title"])
    lengths, utf8 = utf8_of(displayed)
    writer.add("titles", {"utf8": utf8, "starts": starts_of(lengths)})
    _write_strings(
        writer, workspace, "leads", "first_sentence", lambda leads: pc.utf8_slice_codeunits(leads, 0, _LEAD)
    )
    _write_strings(
        writer,
        workspace,
        "readings",
        "readings",
        lambda lists: pc.binary_join(pc.list_slice(lists, 0, 1), ""),
    )
    series = pa.concat_tables(map(pq.read_table, workspace.parts("series")))
    columns = {name: titles[name].to_numpy() for name in ("page_id", "qid", "target", "disambiguation")}
    entries = columns["target"] >= 0
    orders = {
        "by_title": pc.sort_indices(displayed).to_numpy(),
        "by_id": columns["page_id"].argsort(kind="stable"),
    }
    writer.add("pages", arrays | columns | {"series_key": series["key"].to_numpy()})
    writer.add("pages", {name: order[entries[order]].astype(np.int32) for name, order in orders.items()})
    writer.add("context", {"years": series["year"].to_numpy()})
    redirects = int((entries & titles["redirect"].to_numpy()).sum())
    return {
        "articles": int(entries.sum()) - redirects,
        "redirects": redirects,
        "wikidata_ids": int(np.count_nonzero(columns["qid"])),
    }


def compile_tables(writer: ArrayWriter, workspace: Workspace, ingredients: Ingredients) -> dict[str, int]:
    """Store the pages and their names. Returns what was counted."""
    entries = gazetteer.shipped() if language(ingredients.language).has_data else []
    rows = write_listed_names(workspace, entries, ingredients.corpus)
    article_names.name_articles(workspace, ingredients.language)
    contexts.describe_pages(
        workspace, {row: " ".join(e.context) for e, row in zip(entries, rows.tolist(), strict=True)}
    )
    counted = counting.count_inlinks(workspace)
    inlinks = counted if ingredients.inlinks is None else ingredients.inlinks
    in_gazetteer = np.isin(np.arange(len(inlinks)), rows)
    counts = {"links": int(counted.sum())}

    def write_pages() -> None:
        writer.add("text", {"folding": folding_table()})
        counts.update(_write_pages(writer, workspace, ingredients.typed | {"inlinks": inlinks}))
        writer.add("context", {"in_gazetteer": in_gazetteer})
        contexts.write_contexts(writer, workspace, ingredients.typed["types"][:, 0])

    counting.count_names(workspace, inlinks + 20 * in_gazetteer, meanwhile=write_pages)
    with workspace.step("Writing the names"):
        indexing.write_index(writer, workspace, "anchors", "anchors", ("row", "prior"))
        indexing.write_index(writer, workspace, "candidates", "names", ("row", "count", "sources", "prior"))
    indexing.write_lexicon(writer, workspace, entries, language(ingredients.language))
    spelled_names.write_aliases(writer, workspace)
    spelled_names.write_english_titles(writer, workspace)
    arrays = writer.written()
    return counts | {"anchors": len(arrays["anchors.keys"]), "names": len(arrays["names.keys"])}


def compile_models(
    writer: ArrayWriter, workspace: Workspace, ingredients: Ingredients, worker_pool: WorkerPool
) -> dict[str, int]:
    """Train and store the linker. Returns what it learned from."""
    with workspace.step("Training the linker"):
        articles, index = examples.read_articles(workspace), TitleIndex.load(workspace)
        return training.train_linker(
            writer, ingredients.language, articles, ingredients.corpus, index, worker_pool
        )


def compile_arrays(writer: ArrayWriter, workspace: Workspace, ingredients: Ingredients) -> dict[str, int]:
    """Run all the stages that follow classification."""
    counts = compile_tables(writer, workspace, ingredients)
    return counts | compile_models(writer, workspace, ingredients, lambda: nullcontext(workspace))
