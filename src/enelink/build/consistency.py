"""Checks that a build's files belong together, beyond what their names show."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from enelink.build.columns import keys_of
from enelink.build.scanning import extra_path, file_number
from enelink.build.workspace import Workspace
from enelink.errors import EnelinkError
from enelink.wiki import parts, sql

# A table from a few months after its dump has fewer new pages than this, and a dump's last part has more.
_NEW_PAGES = 0.02
_ARTICLES_WITH_IDS = 0.5  # Nearly every article of a Wikipedia has a Wikidata id.


def check_wiki(table: Path, wiki: str) -> None:
    """Raise if an SQL table is of another wiki, whose page ids would mean other pages."""
    if table.is_file() and (database := sql.database_of(table)) not in (None, wiki):
        raise EnelinkError(f"{table} is of {database}, but the dump is of {wiki}")


def check_no_page_twice(workspace: Workspace, dumps: Sequence[Path]) -> None:
    """Raise if two files have a page of the same id and title, since its links would count twice."""
    files, keys = [], []
    for part in workspace.parts("pages") if len(dumps) > 1 else ():
        pages = pq.read_table(part, columns=["page_id", "title"])
        keys.append(keys_of(pages["title"])[0] ^ pages["page_id"].to_numpy() << 20)
        files.append(np.full(len(pages), file_number(part), np.int32))
    if not keys:
        return
    order = np.concatenate(keys).argsort(kind="stable")
    key, file = np.concatenate(keys)[order], np.concatenate(files)[order]
    twice = np.flatnonzero((key[1:] == key[:-1]) & (file[1:] != file[:-1]))
    if len(twice):
        first, second = file[twice[0]], file[twice[0] + 1]
        count = np.count_nonzero((file[twice] == first) & (file[twice + 1] == second))
        raise parts.repeated(dumps[first], dumps[second], f"{count:,} of the same pages")


def page_props_notices(workspace: Workspace) -> Iterator[str]:
    """What is amiss between `page_props` and the dump, in a workspace whose titles are resolved."""
    if not extra_path(workspace.folder, "page_props").exists():
        yield "there is no page_props table, so no page gets a Wikidata id: give it with --page-props"
        return
    titles = pq.read_table(workspace.folder / "titles.parquet", columns=["page_id", "qid", "redirect"])
    has_id = titles["qid"].to_numpy()[~titles["redirect"].to_numpy()] != 0
    if has_id.mean() < _ARTICLES_WITH_IDS:
        yield f"page_props gives a Wikidata id to only {has_id.sum():,} of {len(has_id):,} articles"
    known = pq.read_table(extra_path(workspace.folder, "page_props"))["page_id"].to_numpy()
    last = titles["page_id"].to_numpy().max()
    if (later := np.count_nonzero(known > last)) > _NEW_PAGES * len(known):
        yield f"page_props has {later:,} pages after the dump's last, of id {last}: is the last part missing?"
