"""Users' labels, as seeds or as gold: names with the types that their files give them."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from enelink.classify import shinra
from enelink.corpus import files, inline, jsonl, reading, tables
from enelink.corpus.documents import Document
from enelink.corpus.names import ANNOTATORS
from enelink.ene import versions
from enelink.errors import EnelinkError
from enelink.text.spreadsheet import unguarded

_COLUMNS = {
    "title": ("title", "name", "entity", "タイトル", "記事名", "見出し", "見出し語", "名前", "名称", "表記"),
    "type": (
        "type",
        "ene",
        "ene_type",
        "ene_id",
        "label",
        "class",
        "タイプ",
        "種類",
        "種別",
        "分類",
        "ラベル",
        "型",
    ),
    "also": ("also", "別解"),
    "sample": ("sample", "group", "グループ"),
    "page_id": ("page_id", "pageid", "ページID"),
}


class Label(NamedTuple):
    """A name and the classes that its label allows: one for a leaf, none for a tag that is no type.

    `also` holds other classes that count as right, and `group` the part of a gold set that it is in.
    `in_text` marks a string from a corpus, which need not mean the page of that title.
    """

    name: str
    types: tuple[str, ...]
    page_id: int | None
    also: tuple[str, ...] = ()
    group: str | None = None
    in_text: bool = False


def _from_document(document: Document, version: int | None) -> list[Label]:
    # A mention's label is about its string as used there, not about the page that it links to.
    return [
        Label(mention.text, versions.classes_of_tag(mention.type, version), None, in_text=True)
        for mention in document.mentions
    ]


def _from_entry(record: dict[str, Any], version: int | None) -> list[Label]:
    title, written, also, group = (record.get(key) for key in ("title", "type", "also", "sample"))
    if not (isinstance(title, str) and title.strip() and isinstance(written, str)):
        raise EnelinkError('expected a document ("text"), an entry ("title" and "type") or a SHINRA page')
    if not isinstance(also, str | None) or not isinstance(group, str | int | None):
        raise EnelinkError('"also" and "sample" must be strings')
    others = [
        leaf for label in tables.split_list(also or "") for leaf in versions.to_version_7(label, version)
    ]
    page_id = shinra.page_id_of(record.get("page_id"))
    return [
        Label(
            unicodedata.normalize("NFC", title).strip(),
            versions.to_version_7(label, version),
            page_id,
            tuple(others),
            str(group) if group else None,
        )
        for label in tables.split_list(written) or [written]
    ]


def _from_record(record: dict[str, Any], version: int | None) -> list[Label]:
    if "ENEs" in record:
        page = shinra.read_page(record, version)
        return [Label(page.title, types, page.page_id) for types in page.types]
    if "text" in record and (jsonl.mentions_key(record) or "type" not in record):
        return _from_document(jsonl.document_from_record(record), version)
    # Our own export is of version 7, whatever the files beside it are.
    return _from_entry(record, None if record.get("source") in ("seed", "model") else version)


def _format(path: Path, encoding: str) -> str:
    named = "annotated" if path.is_dir() else reading.suffix_format(path)
    if named not in (None, "text"):
        return str(named)
    content = files.read_text(path, encoding)
    if jsonl.opens_a_record(content.lstrip().partition("\n")[0]):
        return "jsonl"
    return "inline" if inline.is_corpus(content) or inline.has_type_tags(content) else "text"


def _read_file(path: Path, format_: str, encoding: str, version: int | None) -> Iterator[Label]:
    if format_ in ("brat", "inline", "conll", "annotated"):
        named = None if format_ == "annotated" else format_
        for document in reading.read_documents([path], format=named, encoding=encoding):
            yield from _from_document(document, version)
        return
    records: Iterator[tuple[int, dict[str, Any]]]
    if format_ == "jsonl":
        records, labels_of = jsonl.read_objects(path, files.read_lines(path, encoding)), _from_record
    else:
        rows = tables.read_table(path, _COLUMNS, ["title", "type"], encoding=encoding)
        records = ((line, row | {"title": unguarded(row["title"])}) for line, row in rows)
        labels_of = _from_entry
    for line, record in records:
        try:
            yield from labels_of(record, version)
        except EnelinkError as error:
            raise files.located(path, line, error) from None


def read_labels(path: Path, *, encoding: str = "utf-8", version: int | None = None) -> Iterator[Label]:
    """The labels in a file or a folder, in order and with repeats; a page with several types gives several.

    It reads gazetteers (tables), inline tags, brat, and JSON lines of documents, dictionary entries or
    SHINRA's pages. `version` is that of the hierarchy which the file uses; SHINRA's files need it.
    """
    versions.check_version(version)
    path = Path(path)
    if not path.is_dir() or (path / ANNOTATORS).is_dir():
        yield from _read_file(path, _format(path, encoding), encoding, version)
        return
    for member in reading.files_in(path):
        # In a corpus's folder, a text with no tags is a document without mentions, not a gazetteer.
        if (format_ := _format(member, encoding)) not in ("text", "markdown", "html"):
            yield from _read_file(member, format_, encoding, version)
