"""Reading tables of own entities."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from operator import itemgetter
from pathlib import Path
from urllib.parse import unquote

from enelink import data
from enelink.corpus.files import located
from enelink.corpus.tables import MissingColumnError, Table, filled_rows, open_table, split_list
from enelink.ene.hierarchy import CLASSES, IGNORED, known_leaves, leaves_of
from enelink.errors import EnelinkError, notify
from enelink.kb.catalogue import Catalogue
from enelink.linking.own.index import OwnEntity, OwnIndex
from enelink.text.keys import MAX_NAME

_NAME_SUFFIX = "名"
_ARTICLE_PATH = "wikipedia.org/wiki/"


@cache
def _words(table: str) -> dict[str, list[str]]:
    return {name: words.split() for name, words in data.rows(f"ja/linking/{table}.tsv")}


@lru_cache(maxsize=1 << 10)
def _leaf(label: str) -> str:
    leaves = (
        [leaf for leaf, words in _words("own-types").items() if label in words]
        or known_leaves(label)
        or known_leaves(label + _NAME_SUFFIX)
        or leaves_of(label)
    )
    if len(leaves) > 1:
        raise EnelinkError(f"{label!r} is not a leaf; choose one such as {', '.join(leaves[:4])}")
    return leaves[0]


def _open(path: Path, encoding: str) -> Table | None:
    """A table with names, and types or articles. One without a header holds a name and a type."""
    columns = _words("own-columns")
    try:
        table = open_table(path, columns, ["name"], encoding=encoding, verbatim=False)
    except MissingColumnError:
        table = open_table(path, columns, ["name", "type"], encoding=encoding, verbatim=False)
        rows = list(filled_rows(path, table, ["name", "type"], None)) if table else []
        if not (table and rows):
            raise
        try:
            _leaf(rows[0][1][1].strip())
        except EnelinkError:
            problem = f"no column is headed 'name' or '名前'; this row has {rows[0][1]!s:.200}"
            raise located(path, rows[0][0], problem) from None
        return table._replace(rows=iter(rows))
    if table and not table.positions.keys() & {"type", "article"}:
        raise EnelinkError(
            f"{path}: no column is headed 'type' or '種類'; add one with a type such as Company in each row"
        )
    return table


def _article(catalogue: Catalogue, written: str) -> tuple[str, str | None]:
    """The title that a cell means, after redirects, and its type if the knowledge base has it."""
    title = unquote(written.partition(_ARTICLE_PATH)[2].partition("#")[0]).replace("_", " ") or written
    if (row := catalogue.row_of(title)) is None:
        return title, None
    row = catalogue.pages["target"].item(row)
    if catalogue.pages["disambiguation"][row]:
        raise EnelinkError(f"{title!r} is a disambiguation page; `enelink type {title}` lists its articles")
    return catalogue.titles[row], CLASSES[catalogue.pages["types"][row, 0]]


def _entities(path: Path, table: Table, catalogue: Catalogue) -> Iterator[OwnEntity]:
    cells_of = itemgetter(*(table.positions.get(column, -1) for column in _words("own-columns")))
    unknown: list[tuple[int, str]] = []
    for line, cells in filled_rows(path, table, ["name"], None):
        name, label, others, id_, article, context = map(str.strip, cells_of([*cells, ""]))
        aliases = tuple(split_list(others)) if others else ()
        try:
            if not name:
                raise EnelinkError("this row has no name")
            if (
                max(len(name), len(others)) > MAX_NAME
                and len(long := max((name, *aliases), key=len)) > MAX_NAME
            ):
                raise EnelinkError(f"a name has at most {MAX_NAME} characters, and {long[:90]!r} has more")
            type_ = _leaf(label) if label else None
            if article and type_ != IGNORED:
                article, known_type = _article(catalogue, article)
                if not known_type:
                    unknown.append((line, article))
                type_ = type_ or (known_type if known_type != IGNORED else None)
            if not type_:
                reason = f", and the knowledge base has none for {article!r}" if article else ""
                raise EnelinkError(f"this row has no type{reason}")
        except EnelinkError as error:
            raise located(path, line, str(error)) from None
        yield OwnEntity(name, type_, id_ or None, aliases, article or None, context)
    if unknown:
        line, title = unknown[0]
        more = f" and {len(unknown) - 1:,} more" if len(unknown) > 1 else ""
        problem = f"the knowledge base lacks the article {title!r}{more}, so it gives no page id or URL"
        notify(str(located(path, line, problem)))


def read_own_entities(paths: Sequence[Path], catalogue: Catalogue, encoding: str = "utf-8") -> OwnIndex:
    """The rows of all the tables, whose articles are looked up in a knowledge base."""
    entities: list[OwnEntity] = []
    for path in paths:
        before, table = len(entities), _open(path, encoding)
        entities += _entities(path, table, catalogue) if table else ()
        if len(entities) == before:
            raise EnelinkError(f"{path}: the file has no entities")
    return OwnIndex(entities)
