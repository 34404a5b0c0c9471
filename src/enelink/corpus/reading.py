"""Documents from files, folders and stdin, in any of the formats that we read."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import orjson

from enelink.corpus import annotators, brat, conll, inline, jsonl, tables
from enelink.corpus.annotated import Annotated, from_standoff
from enelink.corpus.documents import Document
from enelink.corpus.files import STDIN, OnError, located, read_lines, report
from enelink.corpus.names import ANNOTATORS, name_of
from enelink.errors import EnelinkError

FORMATS = ("text", "jsonl", "csv", "tsv", "brat", "inline", "conll")

_SUFFIXES = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".xml", ".sgml", ".sgm"), "inline"),
    **dict.fromkeys((".conll", ".bio", ".iob2"), "conll"),
    ".csv": "csv",
    ".tsv": "tsv",
    ".ann": "brat",
    ".txt": "text",
    ".text": "text",
}
_TEXT_HEADERS = ("text", "本文", "テキスト", "文章", "文")
_ID_HEADERS = ("id", "doc_id", "document_id", "文書ID", "番号")


@dataclass(frozen=True, slots=True)
class _Options:
    format: str | None
    encoding: str
    lines: bool
    column: str | None
    on_error: OnError


def suffix_format(path: Path) -> str | None:
    """The format that a file's name gives. A `.txt` beside an `.ann` is brat's."""
    if path.suffix.lower() == ".txt" and brat.sibling(path, ".ann").is_file():
        return "brat"
    return _SUFFIXES.get(path.suffix.lower())


def files_in(folder: Path) -> list[Path]:
    """The files under a folder that have a known suffix, by name, with one path for a brat pair.

    Hidden files, and the annotators' copies of the folder's own documents, are left out.
    """
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != ANNOTATORS)
        for name in sorted(names):
            path = Path(parent, name)
            paired = path.suffix.lower() == ".ann" and brat.sibling(path, ".txt").exists()
            if path.suffix.lower() in _SUFFIXES and not name.startswith((".", "~$")) and not paired:
                found.append(path)
    return found


def opens_a_record(line: str) -> bool:
    """Whether a first line is that of JSON lines."""
    try:
        return type(orjson.loads(line)) is dict
    except orjson.JSONDecodeError:
        # A batch whose first record is broken is still a batch.
        return line.replace(" ", "").startswith(('{"text":', '{"id":', '{"mentions":'))


def _read_table(path: Path, options: _Options) -> Iterator[Annotated]:
    columns = {"text": (options.column,) if options.column else _TEXT_HEADERS, "id": _ID_HEADERS}
    rows = tables.read_table(
        path, columns, ["text"], encoding=options.encoding, verbatim=["text"], on_error=options.on_error
    )
    try:
        for line, row in rows:
            yield Annotated(Document(row["text"], [], row["id"] or None), path, line)
    except tables.MissingColumnError as error:
        raise EnelinkError(f"{error}. Name the column of texts with --column") from None


def _read_stream(path: Path, name: str | None, format_: str | None, options: _Options) -> Iterator[Annotated]:
    """Text, inline tags or JSON lines. With no format, the content tells which."""
    undecodable: list[EnelinkError] = []

    def on_undecodable(error: EnelinkError) -> None:
        # One line of a batch can be left out; one line of a whole text cannot.
        if format_ is None and not options.lines:
            undecodable.append(error)
        else:
            report(error, options.on_error if format_ == "jsonl" or options.lines else None)

    lines = read_lines(path, options.encoding, on_undecodable)
    head = []
    for numbered in lines:
        head.append(numbered)
        if numbered[1].strip():
            break
    guessed = format_ is None
    if guessed:
        format_ = "jsonl" if head and opens_a_record(head[-1][1]) else "text"
    for error in undecodable:
        report(error, options.on_error if format_ == "jsonl" else None)
    if format_ == "jsonl":
        yield from jsonl.read_jsonl(path, chain(head, lines), options.column or "text", options.on_error)
    elif options.lines:
        for number, line in chain(head, lines):
            if line.strip():
                text, id_ = line.rstrip("\r\n"), f"{name}:{number}" if name else number
                try:
                    parsed = inline.parse_inline(text) if format_ == "inline" else Document(text)
                except EnelinkError as error:
                    report(located(path, number, error), options.on_error)
                    continue
                yield Annotated(Document(parsed.text, parsed.mentions, id_), path, number)
    else:
        content = "".join(line for _, line in chain(head, lines))
        if format_ == "inline" or (guessed and path != STDIN and inline.has_type_tags(content)):
            yield from inline.read_inline(path, content, name)
        else:
            yield Annotated(Document(content, [], name), path)


def _read_file(path: Path, name: str | None, options: _Options) -> Iterator[Annotated]:
    format_ = options.format or suffix_format(path)
    if format_ == "brat":
        if path == STDIN:
            raise EnelinkError("brat's files come in pairs, so they cannot be read from stdin")
        yield from_standoff(brat.read_standoff(path, options.encoding), brat.sibling(path, ".ann"), name)
    elif format_ == "conll":
        yield from conll.read_conll(path, read_lines(path, options.encoding), name)
    elif format_ in ("csv", "tsv"):
        yield from _read_table(path, options)
    else:
        yield from _read_stream(path, name, options.format if format_ == "text" else format_, options)


def _read_files(named: Iterable[tuple[Path, str | None]], options: _Options) -> Iterator[Annotated]:
    for path, name in named:
        try:
            yield from _read_file(path, name, options)
        except EnelinkError as error:
            report(error, options.on_error)


def _read_folder(folder: Path, paths: list[Path], options: _Options) -> Iterator[Annotated]:
    if not paths:
        report(EnelinkError(f"{folder} holds no {', '.join(_SUFFIXES)} files"), options.on_error)
    return _read_files(((path, name_of(path.relative_to(folder))) for path in paths), options)


def read_originals(folder: Path, encoding: str, on_error: OnError) -> Iterator[Annotated]:
    """A folder's documents without its annotators' answers, and without files that lead out of it."""
    paths = []
    for path in files_in(folder):
        is_pair = suffix_format(path) == "brat"
        try:
            for file in [brat.sibling(path, ".txt"), brat.sibling(path, ".ann")] if is_pair else [path]:
                annotators.inside(folder, file)
            paths.append(path)
        except EnelinkError as error:
            report(error, on_error)
    return _read_folder(folder, paths, _Options(None, encoding, False, None, on_error))


def read_annotated(
    sources: Sequence[Path],
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    on_error: OnError = None,
    lines: bool = False,
    column: str | None = None,
) -> Iterator[Annotated]:
    """As `read_documents`, with each document's place and the rest of what its file says about it."""
    if format is not None and format not in FORMATS:
        raise EnelinkError(f"unknown input format {format!r}; choose from {', '.join(FORMATS)}")
    options = _Options(format, encoding, lines, column, on_error)
    pairs = set()
    for source in map(Path, sources):
        if source.is_dir():
            documents = _read_folder(source, files_in(source), options)
            is_annotated = (source / ANNOTATORS).is_dir() and not lines
            yield from annotators.with_answers(source, documents, on_error) if is_annotated else documents
            continue
        if suffix_format(source) == "brat":
            # A shell's `*` names both files of a pair.
            if source.with_suffix("") in pairs:
                continue
            pairs.add(source.with_suffix(""))
        yield from _read_files([(source, None if source == STDIN else name_of(Path(source.name)))], options)


def read_documents(
    sources: Sequence[Path],
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    on_error: OnError = None,
    lines: bool = False,
    column: str | None = None,
    answered_only: bool = False,
) -> Iterator[Document]:
    """Stream the documents of files, folders, or stdin (`Path("-")`).

    `format` is one of `FORMATS`. Without it the suffix decides; other files and stdin are text, or JSON
    lines if their first line is an object, and a text file with the tags of types is read as inline tags.
    `lines` makes each line of a text a document. `column` names the column or key that holds the text.
    A folder that `enelink annotate` has worked on gives its settled answers, else those that nobody disputes.
    `answered_only` drops the mentions that an annotator has not reached, as gold data needs.
    With `on_error`, a bad record or file is handed to it and the rest go on; without, it raises.
    """
    for annotated in read_annotated(
        sources, format=format, encoding=encoding, on_error=on_error, lines=lines, column=column
    ):
        yield annotated.answered() if answered_only else annotated.document
