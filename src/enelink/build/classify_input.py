"""A workspace's pages as the classifiers take them: in chunks of articles with their redirects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from enelink.build.template_redirects import TemplateRedirects
from enelink.build.workspace import Workspace, atomic
from enelink.classify.pages import Page

Rows = NDArray[np.int64]
CHUNK_ROWS = 10_000
# The fields of `Page` that come straight from the pages' table, in its order.
_COLUMNS = list(Page._fields[: Page._fields.index("dbpedia")])


class Chunk(NamedTuple):
    """Neighbouring row groups of one file of pages, which hold the rows from `start` up to `end`."""

    folder: Path
    path: Path
    groups: tuple[int, ...]
    start: int
    end: int

    def read(self, columns: list[str]) -> pa.Table:
        return pq.ParquetFile(self.path).read_row_groups(self.groups, columns, use_threads=False)

    def file(self, folder: Path, suffix: str = ".parquet") -> Path:
        """Where a stage keeps its result for this chunk."""
        return folder / f"{self.start:09}{suffix}"


def prepare_chunks(workspace: Workspace) -> list[Chunk]:
    """Cut the pages into chunks, and write what `read_pages` needs."""
    chunks: list[Chunk] = []
    row = 0
    for path in workspace.parts("pages"):
        metadata = pq.read_metadata(path)
        for group in range(metadata.num_row_groups):
            end = row + metadata.row_group(group).num_rows
            if chunks and chunks[-1].path == path and end - chunks[-1].start <= CHUNK_ROWS:
                chunks[-1] = chunks[-1]._replace(groups=(*chunks[-1].groups, group), end=end)
            elif end > row:
                chunks.append(Chunk(workspace.folder, path, (group,), row, end))
            row = end
    if not _entries_path(workspace.folder).exists():
        _write_entries(workspace.folder, chunks)
    return chunks


def _entries_path(folder: Path) -> Path:
    return folder / "classify" / "entries.parquet"


def _write_entries(folder: Path, chunks: list[Chunk]) -> None:
    """Every row that gets a type, in order of target. Only redirects have a title and categories."""
    titles = pq.read_table(
        folder / "titles.parquet", columns=["target", "redirect", "section", "disambiguation"]
    )
    redirect = titles["redirect"].to_numpy()
    own = []
    for chunk in chunks:
        places = np.arange(chunk.end - chunk.start)
        own.append(
            chunk.read(["title", "categories"]).take(
                pa.array(places, mask=~redirect[chunk.start : chunk.end])
            )
        )
    titles = titles.append_column("row", pa.array(np.arange(len(titles))))
    for name in ("title", "categories"):
        titles = titles.append_column(name, pa.concat_tables(own)[name])
    target = titles["target"].to_numpy()
    order = np.lexsort((redirect, target))
    with atomic(_entries_path(folder)) as temporary:
        pq.write_table(titles.take(order[target[order] >= 0]), temporary, row_group_size=CHUNK_ROWS)


def read_range(path: Path, column: str, start: int, end: int) -> pa.Table:
    """The rows of a Parquet file that have `column` from `start` up to `end`."""
    file = pq.ParquetFile(path)
    place = file.schema.names.index(column)
    bounds = [file.metadata.row_group(group).column(place).statistics for group in range(file.num_row_groups)]
    groups = [
        group for group, held in enumerate(bounds) if not held or (held.min < end and held.max >= start)
    ]
    table = file.read_row_groups(groups, use_threads=False)
    values = table[column].to_numpy()
    return table.filter(pa.array((values >= start) & (values < end)))


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """A chunk is millions of small lists with no cycles, and searching them is a quarter of the work."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _values(column: pa.ChunkedArray) -> list[Any]:
    """As `to_pylist`, but several times faster."""
    array = column.combine_chunks()
    if not pa.types.is_list(array.type):
        return array.to_numpy(zero_copy_only=False).tolist()  # type: ignore[no-any-return]
    items = array.flatten().to_numpy(zero_copy_only=False).tolist()
    ends = np.cumsum(array.value_lengths().fill_null(0).to_numpy()).tolist()
    return [items[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _dbpedia(chunk: Chunk) -> dict[int, list[str]]:
    types: dict[int, list[str]] = {}
    if (path := chunk.folder / "dbpedia.parquet").exists():
        table = read_range(path, "row", chunk.start, chunk.end)
        for row, name in zip(_values(table["row"]), _values(table["type"]), strict=True):
            types.setdefault(row, []).append(name)
    return types


def read_pages(chunk: Chunk, wanted: Rows | None = None) -> dict[int, Page]:
    """The chunk's articles and the redirects to them, by row; or only the `wanted` rows and their targets."""
    entries = read_range(_entries_path(chunk.folder), "target", chunk.start, chunk.end)
    if wanted is not None:
        rows = entries["row"].to_numpy()
        asked = np.isin(rows, wanted)
        entries = entries.filter(pa.array(asked | np.isin(rows, entries["target"].to_numpy()[asked])))
    if not len(entries):
        return {}
    articles, redirects = entries.filter(pc.invert(entries["redirect"])), entries.filter(entries["redirect"])
    table = chunk.read(_COLUMNS).take(articles["row"].to_numpy() - chunk.start)
    dbpedia, template_redirects = _dbpedia(chunk), TemplateRedirects.load(chunk.folder)
    rows = _values(articles["row"])
    fields = [
        *map(_values, table.columns),
        [dbpedia.get(row, ()) for row in rows],
        _values(articles["disambiguation"]),
    ]
    pages = dict(zip(rows, map(template_redirects.follow, map(Page, *fields)), strict=True))
    columns = (_values(redirects[name]) for name in ("row", "title", "categories", "section", "target"))
    for row, title, categories, section, target in zip(*columns, strict=True):
        pages[row] = Page(title, categories=categories, section=section, target=pages[target])
    return pages


def load_pages(workspace: Workspace, rows: Rows) -> dict[int, Page]:
    """Some rows' pages, and the targets of those that are redirects."""
    return {row: page for chunk in prepare_chunks(workspace) for row, page in read_pages(chunk, rows).items()}
