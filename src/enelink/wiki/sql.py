"""The two SQL tables that a build uses, read straight from their dumps."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from enelink.errors import EnelinkError
from enelink.wiki.compression import CHUNK, cut_short, whole_lines

_CREATE = re.compile(rb"CREATE TABLE (?:IF NOT EXISTS )?`(\w+)` \((.*?)\n\)", re.DOTALL)
_DATABASE = re.compile(rb"^-- Host: .*Database: (\w+)", re.MULTILINE)
_COLUMN = re.compile(rb"^\s*`(\w+)`", re.MULTILINE)
_STRING = rb"[^'\\]*+(?:\\.[^'\\]*+)*+"
_ANY_VALUE = rb"(?:'" + _STRING + rb"'|[^,()']*+)"
_PAGE_ID = rb"(\d{1,18})"
_ESCAPE = re.compile(rb"\\(.)")
_FINISHED = re.compile(rb"(?:;|\n-- Dump completed[^\n]*)\s*\Z")


def page_props(path: Path) -> pa.Table:
    """page_id, qid (0 for none) and disambiguation, for each page that has either, by page id."""
    patterns = {
        "pp_page": _PAGE_ID,
        "pp_propname": rb"'(wikibase_item|disambiguation)'",
        "pp_value": rb"'(?:[Qq](\d{1,18}))?'",
    }
    rows = pa.concat_tables(
        pa.table(
            {
                "page_id": _numbers(batch["pp_page"]),
                "qid": _numbers([value or b"0" for value in batch["pp_value"]]),
                "flag": pc.equal(pa.array(batch["pp_propname"], pa.binary()), b"disambiguation"),
            }
        )
        for batch in _select(path, "page_props", patterns)
    )
    pages = rows.group_by("page_id", use_threads=False).aggregate([("qid", "max"), ("flag", "any")])
    columns = {"page_id": pages["page_id"], "qid": pages["qid_max"], "disambiguation": pages["flag_any"]}
    return pa.table(columns).sort_by("page_id")


def database_of(path: Path) -> str | None:
    """The wiki that a table's header says it is of, such as jawiki."""
    named = _DATABASE.search(next(whole_lines(path))[:1000])
    return named[1].decode() if named else None


def english_titles(path: Path) -> pa.Table:
    """page_id and english, the title of the page's English counterpart, from `langlinks`."""
    patterns = {"ll_from": _PAGE_ID, "ll_lang": rb"'(en)'", "ll_title": rb"'(" + _STRING + rb")'"}
    table = pa.concat_tables(
        pa.table(
            {
                "page_id": _numbers(batch["ll_from"]),
                "english": pa.array(map(_title, batch["ll_title"]), pa.string()),
            }
        )
        for batch in _select(path, "langlinks", patterns)
    )
    return table.filter(pc.not_equal(table["english"], ""))


def _numbers(digits: list[bytes]) -> pa.Array:
    return pa.array(digits, pa.string()).cast(pa.int64())


def _title(value: bytes) -> str:
    unescaped = _ESCAPE.sub(rb"\1", value) if b"\\" in value else value
    return unescaped.decode(errors="replace").replace("_", " ").partition("#")[0].strip()


def _select(path: Path, table: str, patterns: Mapping[str, bytes]) -> Iterator[dict[str, list[bytes]]]:
    """For the rows whose columns match their patterns, what each pattern's one group holds, in batches.

    Quotes inside a value are escaped, so a pattern with a quoted word cannot match within one. That
    lets the regular expression pass over all the other rows without their being parsed.
    """
    pieces = whole_lines(path)
    head = b""
    while (
        not (create := _CREATE.search(head))
        and len(head) < CHUNK
        and (piece := next(pieces, None)) is not None
    ):
        head += piece
    if not create or create[1].decode() != table:
        found = f"it holds `{create[1].decode()}`" if create else "it has no CREATE TABLE"
        raise EnelinkError(f"{path} is not an SQL dump of the table `{table}`: {found}")
    columns = [column.decode() for column in _COLUMN.findall(create[2])]
    if missing := [column for column in patterns if column not in columns]:
        raise EnelinkError(f"{path}: the table `{table}` has no column {missing[0]}")
    row = re.compile(rb"\(" + b",".join(patterns.get(column, _ANY_VALUE) for column in columns) + rb"\)")
    selected = [column for column in columns if column in patterns]
    ending = b""
    for piece in chain([head], pieces):
        rows = row.findall(piece)
        yield {column: [values[place] for values in rows] for place, column in enumerate(selected)}
        ending = (ending + piece[-200:])[-200:]
    if not _FINISHED.search(ending):
        raise cut_short(path)
