"""The first stage: each partition of the dump becomes tables of pages, categories, links and texts.

The SQL tables and DBpedia's file are read in this stage too, and first, so that a bad one is found early.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain, groupby
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from enelink.build.columns import keys_of, write_table
from enelink.build.naming import page_names
from enelink.build.workspace import Task, Workspace, atomic
from enelink.text.keys import scatter
from enelink.wiki import dbpedia, sql, tables
from enelink.wiki.dump import Partition, packed_bytes, partition, partitions_in

# The linker learns from the whole text of about this many bytes of compressed dump.
_TRAINING_BYTES = 24_000_000
# The report's links are those of about this many bytes, but of no more than a share. A tiny dump spares none.
_HELD_OUT_BYTES, _MAX_HELD_OUT_SHARE = 1_500_000, 0.02

# Keys are scattered here already, so that a range of them is a fair share of the names.
_KEYED_LINKS = pa.schema(
    {"anchor": pa.string(), "exact": pa.int64(), "key": pa.int64(), "target": pa.int64(), "count": pa.int32()}
)
_READERS = {"page_props": sql.page_props, "langlinks": sql.english_titles, "dbpedia": dbpedia.instance_types}
_STAGE = "Reading the dump"


class Incoming(NamedTuple):
    """Files that are being downloaded. `arrivals` waits for each in turn; `identity` tells their contents."""

    sizes: Mapping[Path, int]
    arrivals: Iterator[Path]
    identity: str


def _keyed(links: pa.Table) -> pa.Table:
    exact, folded = keys_of(links["anchor"])
    target, _ = keys_of(links["target"])
    columns = [links["anchor"], scatter(exact), scatter(folded), target, links["count"]]  # type: ignore[arg-type]
    return pa.table(columns, schema=_KEYED_LINKS)


def write_scanned(pages: Path, batches: Iterable[tables.Scanned]) -> None:
    """Write one partition of each table. That of `pages` comes last, and marks the work as done."""
    schemas = {
        "pages": tables.PAGES,
        "categories": tables.CATEGORIES,
        "links": _KEYED_LINKS,
        "texts": tables.TEXTS,
        "template_redirects": tables.TEMPLATE_REDIRECTS,
        "held_out": tables.TEXTS,
    }
    with ExitStack() as stack:
        writers = {}
        for name, schema in schemas.items():
            path = stack.enter_context(atomic(pages.parents[1] / name / pages.name))
            writer = pq.ParquetWriter(path, schema, use_dictionary=False, write_statistics=False)
            writers[name] = stack.enter_context(writer)
        for batch in batches:
            for name, writer in writers.items():
                writer.write_table(_keyed(batch.links) if name == "links" else getattr(batch, name))


def _scan(pages: Path, partition: Partition, text_share: float, held_out_share: float) -> None:
    write_scanned(pages, tables.scan_partition(partition, text_share, held_out_share))


def _scan_and_name(pages: Path, partition: Partition, *shares: float) -> None:
    """Workers read faster than a download arrives, so they do some of a later stage's work too."""
    _scan(pages, partition, *shares)
    page_names(pages, partition.site.language)


def extra_path(folder: Path, name: str) -> Path:
    """Where a workspace keeps `page_props`, `langlinks` or `dbpedia`, if it was given."""
    return folder / "extras" / f"{name}.parquet"


def read_extra(out: Path, source: Path) -> None:
    """Write the table that `out` is named after."""
    write_table(out, _READERS[out.stem](source))


def _read(out: Path, step: Callable[..., None], *arguments: Any) -> None:
    step(out, *arguments)


def _extra_task(folder: Path, name: str, path: Path) -> Task:
    return extra_path(folder, name), read_extra, path.resolve()


def _dump_tasks(
    folder: Path, step: Callable[..., None], file_number: int, partitions: Iterable[Partition], packed: float
) -> list[Task]:
    """The names of the results sort in dump order, in whatever order the files are read."""
    share = min(1.0, _TRAINING_BYTES / packed)
    held_out = min(_MAX_HELD_OUT_SHARE, _HELD_OUT_BYTES / packed) if packed >= _HELD_OUT_BYTES else 0
    return [
        (folder / "pages" / f"{file_number:05}-{at:05}.parquet", step, part, share, held_out)
        for at, part in enumerate(partitions)
    ]


def file_number(pages: Path) -> int:
    """Which of the dump's files a partition of a table is from."""
    return int(pages.stem.partition("-")[0])


def scan(
    workspace: Workspace, partitions: list[Partition], extras: Mapping[str, Path] = MappingProxyType({})
) -> None:
    """Read every partition, and each of the `extras` by its name, that is not read yet."""
    tasks = [_extra_task(workspace.folder, *extra) for extra in extras.items()]
    packed = packed_bytes(partitions)
    for number, (_, parts) in enumerate(groupby(partitions, key=lambda part: part.path)):
        tasks += _dump_tasks(workspace.folder, _scan, number, parts, packed)
    workspace.run(_STAGE, _read, tasks)


def scan_incoming(
    workspace: Workspace, dumps: Sequence[Path], extras: Mapping[str, Path], incoming: Incoming
) -> None:
    """As `scan`, reading each file as soon as it has arrived."""
    names, sizes = {path: name for name, path in extras.items()}, [incoming.sizes[path] for path in dumps]

    def batches() -> Iterator[list[Task]]:
        for path in chain((path for path in names if path not in incoming.sizes), incoming.arrivals):
            if path in names:
                yield [_extra_task(workspace.folder, names[path], path)]
            elif path in dumps:
                yield _dump_tasks(
                    workspace.folder, _scan_and_name, dumps.index(path), partition([path]), sum(sizes)
                )

    workspace.run_as_ready(_STAGE, _read, batches(), len(extras) + sum(map(partitions_in, sizes)))
