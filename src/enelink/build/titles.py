"""The second stage: number the pages, follow redirects, and turn link targets into rows."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from enelink.build.columns import keys_of, write_array, write_table
from enelink.build.scanning import scan
from enelink.build.workspace import Workspace
from enelink.errors import EnelinkError
from enelink.kb.index import buckets_of
from enelink.linking.lexicon import find_all
from enelink.text.codes import Array, frozen, starts_of
from enelink.text.keys import scatter
from enelink.wiki.dump import partition

_REDIRECT_DOUBLINGS = 4  # Chains of up to 16 redirects are followed.


class NoArticles(EnelinkError):
    """The dump is well formed, but has nothing to build from."""


class TitleIndex:
    """The row of a title. Where a title stands twice, the first page with any text has it."""

    def __init__(self, keys: Array, empty: Array) -> None:
        scattered: Array = scatter(keys)  # type: ignore[arg-type, assignment]
        order = np.lexsort((empty, scattered))
        sorted_keys, first = np.unique(scattered[order], return_index=True)
        self._keys, self._buckets = frozen(sorted_keys), frozen(buckets_of(sorted_keys))
        self._rows = np.append(order[first], -1).astype(np.int32)

    @classmethod
    def load(cls, workspace: Workspace) -> "TitleIndex":
        """The index of a workspace whose titles are resolved."""
        titles = pq.read_table(workspace.folder / "titles.parquet", columns=["key", "target"])
        return cls(titles["key"].to_numpy(), titles["target"].to_numpy() < 0)

    def rows_of(self, titles: list[str]) -> Array:
        """The row of each title, or -1."""
        return self.rows(keys_of(pa.array(titles, pa.string()))[0])

    def rows(self, keys: Array) -> Array:
        """The row of each title's `exact_key`, or -1."""
        return self._rows[find_all(self._buckets, self._keys, keys)]  # type: ignore[no-any-return]


def first_rows(workspace: Workspace) -> list[int]:
    """The row at which each partition of the pages starts, and the number of rows."""
    return starts_of([pq.read_metadata(part).num_rows for part in workspace.parts("pages")]).tolist()  # type: ignore[no-any-return]


def _follow(step: Array, redirect: Array) -> Array:
    """Where each row ends up, given where one step takes it; -1 if that is not at an article."""
    final = np.append(step, -1)
    for _ in range(_REDIRECT_DOUBLINGS):
        final = final[final]
    return np.where(np.append(redirect, True)[final], -1, final)[:-1].astype(np.int32)


def _write_neighbours(workspace: Workspace, index: TitleIndex, target: Array) -> None:
    counts, rows = [], []
    final = np.append(target, np.int32(-1))
    for part in workspace.parts("pages"):
        targets = pq.read_table(part, columns=["targets"])["targets"].combine_chunks()
        found = final[index.rows(keys_of(targets.flatten())[0])]
        owners = pc.list_parent_indices(targets).to_numpy()
        counts.append(np.bincount(owners[found >= 0], minlength=len(targets)))
        rows.append(found[found >= 0])
    write_array(workspace.folder / "neighbours.starts.npy", starts_of(np.concatenate(counts)))
    write_array(workspace.folder / "neighbours.rows.npy", np.concatenate(rows))


def _properties(page_ids: pa.ChunkedArray, page_props: Path | None) -> tuple[Array, Array]:
    """Each page's Wikidata number or 0, and whether `page_props` calls it a disambiguation page."""
    if page_props is None:
        return np.zeros(len(page_ids), np.int64), np.zeros(len(page_ids), bool)
    from enelink.wiki import sql

    properties = sql.page_props(page_props)
    properties = properties.take(pc.index_in(page_ids, properties["page_id"].combine_chunks()))
    return properties["qid"].fill_null(0).to_numpy(), properties["disambiguation"].fill_null(False).to_numpy()


def resolve(workspace: Workspace, page_props: Path | None = None) -> None:
    """Write `titles.parquet` and the pages' neighbours."""
    if (workspace.folder / "titles.parquet").exists():
        return
    columns = ["title", "page_id", "redirect", "section", "disambiguation", "length"]
    pages = pa.concat_tables(pq.read_table(part, columns=columns) for part in workspace.parts("pages"))
    keys, _ = keys_of(pages["title"])
    redirect = pc.is_valid(pages["redirect"]).to_numpy()
    index = TitleIndex(keys, pages["length"].to_numpy() == 0)
    rows = np.arange(len(pages))
    target = _follow(np.where(redirect, index.rows(keys_of(pages["redirect"])[0]), rows), redirect)
    target[index.rows(keys) != rows] = -1
    if not (target >= 0).any():
        raise NoArticles("the dump has no articles, so there is nothing to learn from")
    _write_neighbours(workspace, index, target)
    qid, listed = _properties(pages["page_id"], page_props)
    disambiguation = pages["disambiguation"].to_numpy() | listed
    write_array(workspace.folder / "target.npy", target)
    write_array(workspace.folder / "disambiguation.npy", disambiguation)
    titles = {
        "title": pages["title"],
        "key": keys,
        "page_id": pages["page_id"],
        "qid": qid,
        "target": target,
        "redirect": redirect,
        "section": pages["section"],
        "disambiguation": disambiguation,
    }
    write_table(workspace.folder / "titles.parquet", pa.table(titles))


def join_dbpedia(workspace: Workspace, langlinks: Path, instance_types: Path) -> None:
    """Write `dbpedia.parquet`: the DBpedia types of each page's English article."""
    from enelink.wiki import dbpedia, sql

    path = workspace.folder / "dbpedia.parquet"
    if not path.exists():
        pages = pq.read_table(workspace.folder / "titles.parquet", columns=["page_id"])
        pages = pages.append_column("row", pa.array(np.arange(len(pages), dtype=np.int32)))
        english = pages.join(sql.english_titles(langlinks), "page_id", join_type="inner")
        typed = dbpedia.instance_types(instance_types).join(english, "english", join_type="inner")
        write_table(
            path, typed.select(["row", "type"]).sort_by([("row", "ascending"), ("type", "ascending")])
        )


def prepare(workspace: Workspace, dumps: Sequence[Path], page_props: Path | None = None) -> None:
    """Fill a workspace with all that classification reads."""
    scan(workspace, partition(list(dumps)))
    resolve(workspace, page_props)
