"""The first stage: each partition of the dump becomes tables of pages, categories, links and texts."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from enelink.build.columns import keys_of
from enelink.build.workspace import Workspace, atomic
from enelink.text.keys import scatter
from enelink.wiki import tables
from enelink.wiki.dump import Partition

# The linker learns from the whole text of about this many bytes of compressed dump.
_TRAINING_BYTES = 24_000_000

# Keys are scattered here already, so that a range of them is a fair share of the names.
_KEYED_LINKS = pa.schema(
    {"anchor": pa.string(), "exact": pa.int64(), "key": pa.int64(), "target": pa.int64(), "count": pa.int32()}
)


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


def _scan(pages: Path, partition: Partition, text_share: float) -> None:
    write_scanned(pages, tables.scan_partition(partition, text_share))


def scan(workspace: Workspace, partitions: list[Partition]) -> None:
    """Read every partition that is not read yet."""
    share = min(1.0, _TRAINING_BYTES / sum(part.size for part in partitions))
    tasks = [
        (workspace.folder / "pages" / f"{at:05}.parquet", part, share) for at, part in enumerate(partitions)
    ]
    workspace.run("Reading the dump", _scan, tasks)
