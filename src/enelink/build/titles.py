"""The second stage: number the pages, follow redirects, and turn link targets into rows."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from enelink.build.columns import keys_of, write_array, write_table
from enelink.build.scanning import extra_path, read_extra, scan
from enelink.build.template_redirects import TemplateRedirects
from enelink.build.workspace import Workspace, atomic
from enelink.errors import EnelinkError
from enelink.kb.index import buckets_of
from enelink.linking.mentions.lexicon import find_all
from enelink.text.arrays import Ints, Ints32, Mask
from enelink.text.codes import Array, frozen, starts_of
from enelink.text.keys import scatter
from enelink.wiki.dump import partition
from enelink.wiki.templates import disambiguation_markers

_REDIRECT_DOUBLINGS = 4  # Chains of up to 16 redirects are followed.
_INDEX = ("buckets", "keys", "targets")


class NoArticles(EnelinkError):
    """The dump is well formed, but has nothing to build from."""


class TitleIndex:
    """The row of a title. Where a title stands twice, the first page with any text has it."""

    def __init__(self, keys: Ints, empty: Mask) -> None:
        scattered: Ints = scatter(keys)  # type: ignore[arg-type, assignment]
        order = np.lexsort((empty, scattered))
        sorted_keys, first = np.unique(scattered[order], return_index=True)
        self._keys, self._buckets = frozen(sorted_keys), frozen(buckets_of(sorted_keys))
        self._rows = np.append(order[first], -1).astype(np.int32)

    @classmethod
    def load(cls, workspace: Workspace) -> "TitleIndex":
        """The index of a workspace whose titles are resolved."""
        titles = pq.read_table(workspace.folder / "titles.parquet", columns=["key", "target"])
        return cls(titles["key"].to_numpy(), titles["target"].to_numpy() < 0)

    def leading_to(self, target: Array) -> tuple[Array, Array, Array]:
        """The buckets and keys for `find_all`, and the `target` of the row at each position, then -1."""
        return self._buckets, self._keys, np.append(target, np.int32(-1))[self._rows]

    def rows_of(self, titles: list[str]) -> Ints32:
        """The row of each title, or -1. A small first letter may stand for a capital."""
        exact, capitalised = (
            self.rows(keys_of(pa.array(written, pa.string()))[0])
            for written in (titles, [title[:1].upper() + title[1:] for title in titles])
        )
        return np.where(exact >= 0, exact, capitalised)

    def rows(self, keys: Ints) -> Ints32:
        """The row of each title's `exact_key`, or -1."""
        return self._rows[find_all(self._buckets, self._keys, keys)]


def first_rows(workspace: Workspace) -> list[int]:
    """The row at which each partition of the pages starts, and the number of rows."""
    return starts_of([pq.read_metadata(part).num_rows for part in workspace.parts("pages")]).tolist()  # type: ignore[no-any-return]


def _follow(step: Ints, redirect: Mask) -> Ints32:
    """Where each row ends up, given where one step takes it; -1 if that is not at an article."""
    final = np.append(step, -1)
    for _ in range(_REDIRECT_DOUBLINGS):
        final = final[final]
    return np.where(np.append(redirect, True)[final], -1, final)[:-1].astype(np.int32)


def articles_of(folder: Path, wanted: Ints) -> Ints32:
    """The article that each title's `exact_key` leads to, or -1, in a workspace whose titles are resolved."""
    buckets, keys, targets = (np.asarray(np.load(folder / "index" / f"{name}.npy", "r")) for name in _INDEX)
    return targets[find_all(buckets, keys, wanted)]


def _find_neighbours(out: Path, pages: Path) -> None:
    """The rows of the `targets` of a partition's pages, end to end, and how many each page has."""
    targets = pq.read_table(pages, columns=["targets"])["targets"].combine_chunks()
    found = articles_of(out.parents[1], keys_of(targets.flatten())[0])
    owners = pc.list_parent_indices(targets).to_numpy()
    with atomic(out) as temporary:
        np.savez(
            temporary, rows=found[found >= 0], counts=np.bincount(owners[found >= 0], minlength=len(targets))
        )


def _write_neighbours(workspace: Workspace) -> None:
    tasks = [
        (workspace.folder / "neighbours" / f"{part.stem}.npz", part) for part in workspace.parts("pages")
    ]
    workspace.run("Following links", _find_neighbours, tasks)
    rows, counts = [], []
    for path, _ in tasks:
        with np.load(path) as arrays:
            rows.append(arrays["rows"])
            counts.append(arrays["counts"])
    write_array(workspace.folder / "neighbours.starts.npy", starts_of(np.concatenate(counts)))
    write_array(workspace.folder / "neighbours.rows.npy", np.concatenate(rows))


def _properties(pages: pa.Table, path: Path) -> tuple[Ints, Mask]:
    """Each page's Wikidata number or 0, and whether it is a disambiguation page.

    Where `page_props` knows a page, it overrules the templates and categories, but not the title.
    """
    if not path.exists():
        return np.zeros(len(pages), np.int64), pages["disambiguation"].to_numpy()
    properties = pq.read_table(path)
    properties = properties.take(pc.index_in(pages["page_id"], properties["page_id"].combine_chunks()))
    by_title = pc.and_(
        pages["disambiguation"], pc.match_substring_regex(pages["title"], disambiguation_markers()[0])
    )
    disambiguation = pc.or_(pc.coalesce(properties["disambiguation"], pages["disambiguation"]), by_title)
    return properties["qid"].fill_null(0).to_numpy(), disambiguation.to_numpy()


def _lowercase(pages: pa.Table, target: Ints32) -> Mask:
    """Whether each title is displayed with a small first letter. `IPhone5` follows its target, `iPhone`."""
    lowercase = np.append(pages["lowercase"].to_numpy(), False)
    rows = np.flatnonzero(lowercase[target])
    own, targets = (pc.utf8_slice_codeunits(pages["title"].take(it), 0, 3) for it in (rows, target[rows]))
    lowercase[rows] |= pc.equal(own, targets).to_numpy()
    return lowercase[:-1]


def displayed_titles(workspace: Workspace, titles: pa.ChunkedArray) -> pa.Array:
    """All the titles as their pages show them: the dump has `IPhone` for `iPhone`."""
    lowercase = np.load(workspace.folder / "lowercase.npy")
    changed = [title[0].lower() + title[1:] for title in titles.filter(lowercase).to_pylist()]
    return pc.replace_with_mask(titles.combine_chunks(), pa.array(lowercase), pa.array(changed, pa.string()))


def _pages(path: Path, redirects: TemplateRedirects) -> pa.Table:
    columns = ["title", "page_id", "redirect", "section", "lowercase", "length", "disambiguation"]
    pages = pq.read_table(path, columns=[*columns, "templates"])
    marked = redirects.mark_disambiguation(pages["templates"]) & pc.is_null(pages["redirect"]).to_numpy()
    marked |= pages["disambiguation"].to_numpy()
    return pages.select(columns[:-1]).append_column("disambiguation", pa.array(marked))


def _write_titles(workspace: Workspace) -> None:
    template_redirects = TemplateRedirects.collect(workspace)
    pages = pa.concat_tables(_pages(part, template_redirects) for part in workspace.parts("pages"))
    keys, _ = keys_of(pages["title"])
    redirect = pc.is_valid(pages["redirect"]).to_numpy()
    index = TitleIndex(keys, pages["length"].to_numpy() == 0)
    rows = np.arange(len(pages))
    target = _follow(np.where(redirect, index.rows(keys_of(pages["redirect"])[0]), rows), redirect)
    target[index.rows(keys) != rows] = -1
    if not (target >= 0).any():
        raise NoArticles("the dump has no articles, so there is nothing to learn from")
    for name, array in zip(_INDEX, index.leading_to(target), strict=True):
        write_array(workspace.folder / "index" / f"{name}.npy", array)
    qid, disambiguation = _properties(pages, extra_path(workspace.folder, "page_props"))
    write_array(workspace.folder / "lowercase.npy", _lowercase(pages, target))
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


def resolve(workspace: Workspace) -> None:
    """Write `titles.parquet` and the pages' neighbours."""
    if not (workspace.folder / "titles.parquet").exists():
        with workspace.step("Following redirects"):
            _write_titles(workspace)
    _write_neighbours(workspace)


def join_dbpedia(workspace: Workspace, langlinks: Path, instance_types: Path) -> None:
    """Write `dbpedia.parquet`: the DBpedia types of each page's English article."""
    path = workspace.folder / "dbpedia.parquet"
    if path.exists():
        return
    english, types = (extra_path(workspace.folder, name) for name in ("langlinks", "dbpedia"))
    for out, source in ((english, langlinks), (types, instance_types)):
        if not out.exists():
            read_extra(out, source)
    pages = pq.read_table(workspace.folder / "titles.parquet", columns=["page_id"])
    pages = pages.append_column("row", pa.array(np.arange(len(pages), dtype=np.int32)))
    pages = pages.join(pq.read_table(english), "page_id", join_type="inner")
    typed = pq.read_table(types).join(pages, "english", join_type="inner")
    write_table(path, typed.select(["row", "type"]).sort_by([("row", "ascending"), ("type", "ascending")]))


def prepare(workspace: Workspace, dumps: Sequence[Path], page_props: Path | None = None) -> None:
    """Fill a workspace with all that classification reads."""
    scan(workspace, partition(list(dumps)), {"page_props": page_props} if page_props else {})
    resolve(workspace)
