"""Storing the counted names, and grading how far a match of each can be trusted."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numba import njit

from enelink.build.columns import codes_of, write_array
from enelink.build.everyday import everyday_titles
from enelink.build.examples import Article, read_articles
from enelink.build.workspace import Workspace
from enelink.classify.gazetteer import GazetteerEntry
from enelink.ene.hierarchy import CLASS_INDEX
from enelink.kb.index import buckets_of
from enelink.kb.names import (
    DERIVED,
    DOUBTFUL,
    EVERYDAY,
    KNOWN,
    LIKELY,
    NO_ARTICLE,
    WHOLE,
    Lexicon,
    Names,
    Source,
)
from enelink.kb.store import Arrays, group
from enelink.kb.writing import ArrayWriter
from enelink.linking.candidates.variants import bare
from enelink.linking.groups import COMMON, GROUP_OF
from enelink.linking.mentions.lexicon import add_prefixes, empty_prefixes, find_all, longest_matches
from enelink.text.arrays import Bytes, Floats, Ints, Mask
from enelink.text.codes import Array, encode, folding_table, frozen
from enelink.text.keys import name_key
from enelink.text.language import Language

# A name is an everyday word if many articles use it and hardly any of them links it.
_ENOUGH_ARTICLES, _LEAST_LINK_RATE = 8, 0.06
_PARTS_A_TASK = 26


def write_index(
    writer: ArrayWriter, workspace: Workspace, table: str, prefix: str, columns: Sequence[str]
) -> None:
    """Store one of `counting`'s tables, with the keys and the directory that find its rows."""

    def column(name: str) -> Iterator[Array]:
        return (pq.read_table(part, columns=[name])[name].to_numpy() for part in workspace.parts(table))

    keys, counts = map(
        np.concatenate, zip(*(np.unique(k, return_counts=True) for k in column("key")), strict=True)
    )
    starts = np.concatenate([[0], counts.cumsum()]).astype(np.int32)
    del counts
    writer.add(prefix, {"keys": keys, "buckets": buckets_of(keys), "starts": starts})
    for name in columns:
        writer.add_pieces(f"{prefix}.{name.removesuffix('s')}s", column(name))


@njit(cache=True)
def _grade(names: Names, page_types: Bytes, confidence: Floats) -> tuple[Bytes, Bytes]:
    """The type and grade of each name, from the likeliest article that has it whole or from links."""
    types, grades = np.zeros(len(names.keys), np.uint8), np.zeros(len(names.keys), np.uint8)
    for name in range(len(types)):
        for at in range(names.starts[name], names.starts[name + 1]):
            row, sources = names.rows[at], names.sources[at]
            whole = sources & (WHOLE | Source.EDITION) or names.counts[at] > 1
            if row != NO_ARTICLE and (whole or (sources & Source.STEM and not grades[name])):
                types[name], grades[name] = page_types[row, 0], DERIVED
                if whole:
                    sure = confidence[row, 0] * (
                        0.9 if sources & WHOLE == Source.BARE and not names.counts[at] else 1
                    )
                    grades[name] = KNOWN if sure > 0.9 else LIKELY if sure > 0.6 else DOUBTFUL
                    break
    return types, grades


def _find_prefixes(out: Path, parts: list[Path], column: str, names: int) -> None:
    prefixes = empty_prefixes(names)
    for part in parts:
        strings = pq.read_table(part, columns=[column])[column]
        add_prefixes(prefixes, folding_table(), *codes_of(pc.drop_null(strings)))
    write_array(out, prefixes)


def _prefixes(workspace: Workspace, names: int) -> Bytes:
    tasks = [
        (workspace.folder / "prefixes" / f"{table}-{at}.npy", parts[at : at + _PARTS_A_TASK], column, names)
        for table, column in (("links", "anchor"), ("names", "matched"))
        for parts in [workspace.parts(table)]
        for at in range(0, len(parts), _PARTS_A_TASK)
    ]
    workspace.run("Indexing the names", _find_prefixes, tasks)
    prefixes = empty_prefixes(names)
    for path, *_ in tasks:
        prefixes |= np.load(path)
    return prefixes


def _everyday(lexicon: Lexicon, folding: Ints, articles: Sequence[Article]) -> Mask:
    used, linked = np.zeros((2, len(lexicon.keys)), np.int32)
    for article in articles:
        codes = encode(article.text)
        matches = longest_matches(lexicon, folding, codes, DERIVED, np.zeros(0, np.bool_))
        ends = np.zeros(len(codes) + 1, np.int64)
        ends[article.spans[:, 0]] = article.spans[:, 1]
        used[matches[:, 2]] += 1
        linked[matches[ends[matches[:, 0]] == matches[:, 1], 2]] += 1
    return (used >= _ENOUGH_ARTICLES) & (linked < _LEAST_LINK_RATE * used)


def write_lexicon(
    writer: ArrayWriter, workspace: Workspace, gazetteer: Sequence[GazetteerEntry], analyser: Language
) -> None:
    """Store what finds names in running text. The gazetteer's are found even where the dump lacks them."""
    arrays: Arrays = writer.written()
    names, folding = Names(**group(arrays, "names")), arrays["text.folding"]
    types, grades = _grade(names, arrays["pages.types"], arrays["pages.confidence"])
    prefixes = _prefixes(workspace, int(np.count_nonzero(grades)))
    lexicon = Lexicon(names.buckets, names.keys, frozen(prefixes), frozen(types), frozen(grades))
    everyday = _everyday(lexicon, folding, read_articles(workspace))
    known = [
        (name, CLASS_INDEX[entry.type]) for entry in gazetteer for name in (bare(entry.title), *entry.aliases)
    ]
    positions = find_all(names.buckets, names.keys, np.array([name_key(name) for name, _ in known], np.int64))
    for position, (_, leaf) in zip(positions.tolist(), known, strict=True):
        if position >= 0 and grades[position] < LIKELY and GROUP_OF[leaf] < COMMON:
            types[position], grades[position] = leaf, LIKELY
    if analyser.has_data:
        everyday |= everyday_titles(arrays, lexicon, gazetteer)
    grades[everyday] = EVERYDAY
    writer.add("lexicon", {"prefixes": prefixes, "types": types, "grades": grades})
