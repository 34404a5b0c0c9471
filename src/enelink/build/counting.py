"""Counting the links of the whole dump, and joining them with the names, one range of keys at a time."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numba import njit

from enelink.build.columns import write_array, write_table
from enelink.build.workspace import Workspace
from enelink.kb import names as by
from enelink.linking.candidates import pseudo_links
from enelink.text.codes import Array
from enelink.text.keys import MASK

_LINKS_A_SHARD = 5_000_000
_MEMORY_LIMIT = "700MB"
_MOST_CANDIDATES = 32
_MOST_PARTIAL = 16  # Of those, how many may have neither links nor the whole name.
_LEAST_PRIOR = 0.0005

# A link to a disambiguation page says nothing of what its text means. One to no page is evidence for NIL.
_LINKS = """
    SELECT links.exact, links.key, coalesce(titles.target, -1) AS row, links.count
    FROM read_parquet($links) links
    LEFT JOIN (SELECT key, target FROM read_parquet($titles) WHERE target >= 0) titles
        ON links.target = titles.key
"""
_INLINKS = f"SELECT row, sum(count)::BIGINT AS count FROM ({_LINKS}) WHERE row >= 0 GROUP BY row"
_ANCHORS = f"""
    SELECT exact AS key, row, sum(count)::INTEGER AS count, 0::USMALLINT AS sources
    FROM ({_LINKS}) WHERE exact BETWEEN $low AND $high GROUP BY exact, row
"""
_NAMES = f"""
    SELECT key, row, sum(count)::INTEGER AS count, bit_or(sources)::USMALLINT AS sources
    FROM (
        SELECT key, row, count, 0 AS sources FROM ({_LINKS})
        UNION ALL SELECT key, row, 0, sources FROM read_parquet($names)
    ) WHERE key BETWEEN $low AND $high GROUP BY key, row
"""


def _files(workspace: Workspace, table: str) -> list[str]:
    return [_literal(part) for part in workspace.parts(table)]


def _literal(path: Path) -> str:
    """A path as DuckDB wants it: it reads file names as patterns."""
    return "".join(f"[{character}]" if character in "[*?" else character for character in str(path))


def _query(folder: Path, sql: str, **parameters: object) -> dict[str, Array]:
    parameters |= {"links": _files(Workspace(folder), "links"), "titles": _literal(folder / "titles.parquet")}
    with (
        tempfile.TemporaryDirectory(prefix=".", dir=folder) as spill,
        duckdb.connect(
            config={"threads": 1, "memory_limit": _MEMORY_LIMIT, "temp_directory": spill}
        ) as database,
    ):
        database.execute("SET enable_progress_bar = false; SET preserve_insertion_order = false")
        return database.execute(sql, parameters).fetchnumpy()  # type: ignore[return-value]


def _count_inlinks(out: Path) -> None:
    counted = _query(out.parent, _INLINKS)
    inlinks = np.zeros(pq.read_metadata(out.parent / "titles.parquet").num_rows, np.int32)
    inlinks[counted["row"]] = counted["count"]
    write_array(out, inlinks)


@njit(cache=True)
def _strengths(counts: Array, sources: Array) -> Array:
    strengths = np.empty(len(counts))
    for at in range(len(counts)):
        strengths[at] = counts[at] + pseudo_links(np.int64(sources[at]))
    return strengths


def _count_shard(out: Path, sql: str, parameters: dict[str, object]) -> None:
    """Write the candidates of each key in a range, the likeliest first, without the hopeless ones."""
    folder = out.parents[1]
    found = _query(folder, sql, **parameters)
    listing = np.append(np.load(folder / "disambiguation.npy"), False)
    found = {name: column[~listing[found["row"]]] for name, column in found.items()}
    strength = _strengths(found["count"], found["sources"])
    popularity = np.append(np.load(folder / "popularity.npy"), 0)[found["row"]]
    order = np.lexsort((found["row"], -strength * (1 + 0.02 * np.log1p(popularity)), found["key"]))
    found, strength = {name: column[order] for name, column in found.items()}, strength[order]
    _, firsts, name = np.unique(found["key"], return_index=True, return_inverse=True)
    prior, rank = strength / np.bincount(name, strength)[name], np.arange(len(name)) - firsts[name]
    firm = found["sources"] & (by.WHOLE | by.TEAM | by.STEM) > 0
    likely = (prior >= _LEAST_PRIOR) & ((found["count"] > 0) | (rank < _MOST_PARTIAL))
    kept = firm | likely | (rank == 0)
    taken = np.cumsum(kept) - kept
    kept &= taken - taken[firsts[name]] < _MOST_CANDIDATES
    write_table(out, pa.table(found | {"prior": prior.astype(np.float32)}).filter(kept))


def count_inlinks(workspace: Workspace) -> Array:
    """How many links lead to each row."""
    path = workspace.folder / "inlinks.npy"
    workspace.run("Counting links", _count_inlinks, [(path,)])
    return np.load(path)  # type: ignore[no-any-return]


def count_names(workspace: Workspace, popularity: Array, meanwhile: Callable[[], object]) -> None:
    """Write the tables `anchors`, by exact text, and `candidates`, by name. `popularity` breaks ties."""
    write_array(workspace.folder / "popularity.npy", popularity)
    shards = 1 + sum(pq.read_metadata(part).num_rows for part in workspace.parts("links")) // _LINKS_A_SHARD
    tasks = []
    for shard in range(shards):
        keys = {"low": MASK * shard // shards + 1, "high": MASK * (shard + 1) // shards}
        name = f"{shard:05}.parquet"
        tasks.append(
            (workspace.folder / "candidates" / name, _NAMES, keys | {"names": _files(workspace, "names")})
        )
        tasks.append((workspace.folder / "anchors" / name, _ANCHORS, keys))
    workspace.run("Counting names", _count_shard, tasks, meanwhile)
