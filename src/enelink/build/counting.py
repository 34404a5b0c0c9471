"""Counting the links of the whole dump, and joining them with the names.

Each partition is summed into runs that are sorted by key. A shard then merges one range of keys from all
the runs, so memory does not grow with the dump.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numba import njit
from numpy.typing import NDArray

from enelink.build.columns import write_array, write_table
from enelink.build.titles import articles_of
from enelink.build.workspace import Workspace, atomic
from enelink.kb.names import WHOLE, Source
from enelink.linking.candidates.sources import pseudo_links
from enelink.text.arrays import Doubles, Ints, Ints32
from enelink.text.codes import Array
from enelink.text.keys import MASK

_ROWS_A_SHARD = 2_000_000
_MOST_CANDIDATES = 32
_MOST_PARTIAL = 16  # Of those, how many may have neither links nor the whole name.
_LEAST_PRIOR = 0.0005

_RUN = pa.schema({"key": pa.int64(), "row": pa.int32(), "count": pa.int32(), "sources": pa.uint16()})


def _summed(pieces: list[pa.Table]) -> dict[str, Array]:
    """The columns of a run: each pair of key and row once, in order."""
    table = pa.concat_tables([_RUN.empty_table(), *pieces], promote_options="default")
    keys, rows, counts, sources = (table[name].fill_null(0).to_numpy() for name in _RUN.names)
    order = np.lexsort((rows, keys))
    keys, rows, new = keys[order], rows[order], np.ones(len(order), bool)
    new[1:] = (keys[1:] != keys[:-1]) | (rows[1:] != rows[:-1])
    firsts = np.flatnonzero(new)
    return {
        "key": keys[firsts],
        "row": rows[firsts],
        "count": np.add.reduceat(counts[order], firsts, dtype=np.int32),
        "sources": np.bitwise_or.reduceat(sources[order], firsts),
    }


def _write_run(path: Path, pieces: list[pa.Table]) -> None:
    with atomic(path) as temporary, pa.ipc.new_file(str(temporary), _RUN) as file:
        file.write_batch(pa.record_batch(_summed(pieces), _RUN))


def _read_run(path: Path) -> pa.RecordBatch:
    with pa.memory_map(str(path)) as file:
        return pa.ipc.open_file(file).get_batch(0)


def _sum_partition(out: Path, names: Path) -> None:
    """Write a partition's runs: of links by their exact text, and of links and names by folded text."""
    folder, pieces = (
        out.parents[1],
        [pq.read_table(names, columns=[c for c in pq.read_schema(names).names if c in _RUN.names])],
    )
    if (path := folder / "links" / names.name).exists():
        links = pq.read_table(path, columns=["exact", "key", "target", "count"])
        # A link to no page stays, with no row: it is evidence for NIL.
        counted = {"row": articles_of(folder, links["target"].to_numpy()), "count": links["count"]}
        _write_run(folder / "anchors-runs" / out.name, [pa.table({"key": links["exact"]} | counted)])
        pieces.append(pa.table({"key": links["key"]} | counted))
    _write_run(out, pieces)


@njit(cache=True)
def _strengths(counts: Ints32, sources: NDArray[np.uint16]) -> Doubles:
    strengths = np.empty(len(counts))
    for at in range(len(counts)):
        strengths[at] = counts[at] + pseudo_links(np.int64(sources[at]))  # type: ignore[arg-type]
    return strengths


def _count_shard(out: Path, runs: list[Path], low: int, high: int) -> None:
    """Write the candidates of each key in (`low`, `high`], the likeliest first, without the hopeless."""
    folder, pieces = out.parents[1], []
    for run in map(_read_run, runs):
        start, end = run["key"].to_numpy().searchsorted([low, high], side="right")
        pieces.append(pa.table(run[start:end]))
    found = _summed(pieces)
    # A link to a disambiguation page says nothing of what its text means.
    listing = np.append(np.load(folder / "disambiguation.npy"), False)
    found = {name: column[~listing[found["row"]]] for name, column in found.items()}
    strength = _strengths(found["count"], found["sources"])
    popularity = np.append(np.load(folder / "popularity.npy"), 0)[found["row"]]
    order = np.lexsort((found["row"], -strength * (1 + 0.02 * np.log1p(popularity)), found["key"]))
    found, strength = {name: column[order] for name, column in found.items()}, strength[order]
    _, firsts, name = np.unique(found["key"], return_index=True, return_inverse=True)
    prior, rank = strength / np.bincount(name, strength)[name], np.arange(len(name)) - firsts[name]
    firm = found["sources"] & (WHOLE | Source.TEAM | Source.STEM) > 0
    likely = (prior >= _LEAST_PRIOR) & ((found["count"] > 0) | (rank < _MOST_PARTIAL))
    kept = firm | likely | (rank == 0)
    taken = np.cumsum(kept) - kept
    kept &= taken - taken[firsts[name]] < _MOST_CANDIDATES
    write_table(out, pa.table(found | {"prior": prior.astype(np.float32)}).filter(kept))


def count_inlinks(workspace: Workspace) -> Ints32:
    """Write the runs, and return how many links lead to each row."""
    tasks = [
        (workspace.folder / "candidates-runs" / f"{part.stem}.arrow", part)
        for part in workspace.parts("names")
    ]
    workspace.run("Counting links", _sum_partition, tasks)
    inlinks = np.zeros(pq.read_metadata(workspace.folder / "titles.parquet").num_rows + 1, np.int32)
    for run in map(_read_run, workspace.parts("anchors-runs")):
        np.add.at(inlinks, run["row"].to_numpy(), run["count"].to_numpy())
    return inlinks[:-1]


def count_names(workspace: Workspace, popularity: Ints, meanwhile: Callable[[], object]) -> None:
    """Write the tables `anchors`, by exact text, and `candidates`, by name. `popularity` breaks ties."""
    write_array(workspace.folder / "popularity.npy", popularity)
    tasks = []
    for table in ("candidates", "anchors"):
        runs = workspace.parts(f"{table}-runs")
        shards = 1 + sum(len(_read_run(run)) for run in runs) // _ROWS_A_SHARD
        tasks += [
            (
                workspace.folder / table / f"{at:05}.parquet",
                runs,
                MASK * at // shards,
                MASK * (at + 1) // shards,
            )
            for at in range(shards)
        ]
    workspace.run("Counting names", _count_shard, tasks, meanwhile)
