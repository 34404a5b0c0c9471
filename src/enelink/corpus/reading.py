"""Documents from files, folders and stdin, in any of the formats that we read."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from enelink.corpus import annotators, brat, conll, inline, jsonl, markup, tables
from enelink.corpus.annotated import Annotated, from_standoff
from enelink.corpus.documents import DOCUMENT_FIELDS, Document, carried
from enelink.corpus.files import (
    STDIN,
    OnError,
    decoded_lines,
    is_damaged,
    located,
    read_lines,
    read_text,
    report,
)
from enelink.corpus.names import ANNOTATORS, SUFFIXES, format_of, is_gzipped, name_of
from enelink.errors import EnelinkError, notify

FORMATS = tuple(dict.fromkeys(SUFFIXES.values()))

_TEXT_HEADERS = ("text", "本文", "テキスト", "文章", "文")
_ID_HEADERS = ("id", "doc_id", "document_id", "文書ID", "番号")
_LONGEST_HEADER = 40

Lines = Iterable[tuple[int, str]]


@dataclass(frozen=True, slots=True)
class _Options:
    format: str | None
    encoding: str
    lines: bool
    column: str | None
    on_error: OnError
    wants_mentions: bool = True


def suffix_format(path: Path) -> str | None:
    """The format that a file's name gives. A `.txt` beside an `.ann` is brat's."""
    if path.suffix.lower() == ".txt" and brat.sibling(path, ".ann").is_file():
        return "brat"
    return format_of(path) or ("text" if is_gzipped(path) and not Path(path.stem).suffix else None)


def files_in(folder: Path) -> list[Path]:
    """The files under a folder that have a known suffix, by name, with one path for a brat pair.

    Other files are counted in a notice. Hidden files, brat's settings, annotators' states and their copies
    of the folder's own documents are left out without one.
    """
    found = []
    unknown: Counter[str] = Counter()
    for parent, folders, names in os.walk(folder, onerror=lambda _: unknown.update(["unreadable folders"])):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != ANNOTATORS)
        unknown.update("links to folders" for name in folders if Path(parent, name).is_symlink())
        for name in sorted(names):
            path = Path(parent, name)
            paired = path.suffix.lower() == ".ann" and brat.sibling(path, ".txt").exists()
            if paired or name.startswith((".", "~$")) or path.suffix in (".conf", ".states", ".dismissed"):
                continue
            if suffix_format(path):
                found.append(path)
            else:
                unknown[path.suffix.lower() or "with no suffix"] += 1
    if unknown:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in unknown.most_common(10))
        notify(f"{folder}: passed over what is not in a known format: {counts}")
    return found


def text_columns(column: str | None) -> tables.Columns:
    """The headers that a table's texts and ids may have."""
    return {"text": (column,) if column else _TEXT_HEADERS, "id": _ID_HEADERS}


def _read_table(path: Path, format_: str, lines: Lines | None, options: _Options) -> Iterator[Annotated]:
    """A document for each row. `lines` are those of a file that has been opened already."""
    columns, encoding, on_error = text_columns(options.column), options.encoding, options.on_error
    try:
        if lines is None:
            table = tables.open_table(
                path, columns, ["text"], format=format_, encoding=encoding, on_error=on_error
            )
        else:
            table = tables.delimited_table(
                path,
                lines,
                columns,
                ["text"],
                format=format_,
                encoding=encoding,
                verbatim=True,
                on_error=on_error,
            )
    except tables.MissingColumnError as error:
        raise EnelinkError(f"{error}. Name the column of texts with --column") from None
    if table is not None:
        yield from documents_of_table(path, table, on_error)


def documents_of_table(path: Path, table: tables.Table, on_error: OnError) -> Iterator[Annotated]:
    """A document for each row of a table with `text_columns`."""
    text_at, id_at = table.positions["text"], table.positions.get("id")
    # A column that gives the id under another name, such as 番号, also comes out under that name.
    used = (text_at, id_at if id_at is not None and tables.spelling(table.header[id_at]) == "id" else None)
    others = carried({name: at for at, name in enumerate(table.names()) if at not in used}, DOCUMENT_FIELDS)
    unheaded = {at for at, cell in enumerate(table.header) if not cell.strip()}
    for line, cells in tables.filled_rows(path, table, ["text"], on_error):
        extra = {name: cells[at] for name, at in others.items() if cells[at] or at not in unheaded}
        id_ = None if id_at is None else cells[id_at].strip() or None
        yield Annotated(Document(cells[text_at], [], id_, extra), path, line, states_mentions=False)


def _heads_texts(cells: list[str]) -> bool:
    """Whether cells are a header: several short ones, of which one names a column of texts."""
    names = [tables.spelling(cell) for cell in cells if cell.strip()]
    return (
        len(names) > 1 and max(map(len, names)) <= _LONGEST_HEADER and any(n in _TEXT_HEADERS for n in names)
    )


def _guess_format(head: list[str], options: _Options) -> str:
    """The format of a `.txt` file or of stdin, from its first lines that are not empty."""
    if head and jsonl.opens_a_record(head[0]):
        return "jsonl"
    if options.column:
        return "tsv" if any("\t" in line for line in head) or tables.is_utf16(options.encoding) else "csv"
    if options.lines or not head:
        return "text"
    # Excel saves a sheet as .txt, with tabs between its cells.
    with_tabs = [line for line in head if "\t" in line]
    if any(_heads_texts(line.split("\t")) for line in with_tabs):
        return "tsv"
    if tables.is_utf16(options.encoding):
        is_grid = len(with_tabs) == len(head) > 1 and not all(line.startswith("\t") for line in head)
        return "tsv" if is_grid else "text"
    return "csv" if "," in head[0] and _heads_texts(head[0].split(",")) else "text"


def read_each_line(
    path: Path, lines: Lines, name: str | None, tagged: bool, on_error: OnError
) -> Iterator[Annotated]:
    """A document for each line that is not blank. If `tagged`, it has inline tags."""
    for number, line in lines:
        if line.strip():
            text, id_ = line.rstrip("\r\n"), f"{name}:{number}" if name else number
            try:
                parsed = inline.parse_inline(text) if tagged else Document(text)
            except EnelinkError as error:
                report(located(path, number, error), on_error)
                continue
            yield Annotated(Document(parsed.text, parsed.mentions, id_), path, number, states_mentions=tagged)


def _read_text(
    path: Path, content: str, name: str | None, format_: str | None, options: _Options
) -> Iterator[Annotated]:
    """A whole file as one text, or as inline tags. With no format, the content tells which."""
    guessed = format_ is None and path != STDIN
    if format_ == "inline" or (guessed and inline.is_corpus(content)):
        yield from inline.read_inline(path, content, name)
    elif guessed and options.wants_mentions and inline.has_type_tags(content):
        yield inline.read_tagged_text(path, content, name)
    else:
        yield Annotated(Document(content, [], name), path, states_mentions=False)


def _read_stream(path: Path, name: str | None, format_: str | None, options: _Options) -> Iterator[Annotated]:
    """Text, inline tags or JSON. With no format, the content tells which, or that it is a table."""
    damage: list[EnelinkError] = []
    lines = decoded_lines(path, options.encoding, options.on_error and damage.append)
    head = []
    for numbered in lines:
        head.append(numbered)
        if numbered[1].strip():
            break
    if format_ is None:
        if head and not options.lines and not jsonl.opens_a_record(head[-1][1]):
            head += islice(lines, tables.LINES_SEARCHED)
        guess = _guess_format([line for _, line in head if line.strip()], options)
        format_ = None if guess == "text" else guess
    sound = (numbered for numbered in chain(head, lines) if not is_damaged(numbered[1]))
    if format_ in ("csv", "tsv"):
        yield from _read_table(path, format_, chain(head, lines), options)
    elif format_ == "jsonl":
        yield from jsonl.read_jsonl(path, chain(head, lines), options.column or "text", options.on_error)
    elif options.lines:
        yield from read_each_line(path, sound, name, format_ == "inline", options.on_error)
    else:
        content = "".join(line for _, line in sound)
        if not damage:  # One line of a batch can be left out; one line of a whole text cannot.
            yield from _read_text(path, content, name, format_, options)
    for error in damage:
        report(error, options.on_error)


def _read_file(path: Path, name: str | None, options: _Options) -> Iterator[Annotated]:
    format_ = options.format or suffix_format(path)
    if format_ in ("brat", "xlsx") and path == STDIN:
        raise EnelinkError(f"the {format_} format cannot be read from stdin; name the file")
    if format_ == "brat":
        yield from_standoff(brat.read_standoff(path, options.encoding), brat.sibling(path, ".ann"), name)
    elif format_ == "conll":
        yield from conll.read_conll(path, read_lines(path, options.encoding), name)
    elif format_ in ("csv", "tsv", "xlsx") or (format_ in ("html", "markdown") and options.column):
        yield from _read_table(path, format_ or "", None, options)
    elif format_ in ("html", "markdown"):
        text = markup.visible_text(path, read_text(path, options.encoding), format_)
        if options.lines:
            yield from read_each_line(path, enumerate(text.split("\n"), 1), name, False, options.on_error)
        else:
            yield Annotated(Document(text, [], name), path, states_mentions=False)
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
        report(EnelinkError(f"{folder} holds no {', '.join(SUFFIXES)} files"), options.on_error)
    return _read_files(((path, name_of(path.relative_to(folder))) for path in paths), options)


def _answered(folder: Path, corpus: Iterable[Annotated], on_error: OnError) -> Iterator[Annotated]:
    """A folder's documents with its annotators' answers, and with the other fields that their copies lack."""
    originals: dict[tuple[Path, int], Document] = {}

    def noted() -> Iterator[Annotated]:
        for item in corpus:
            if next(item.document.other_fields(), None) or item.document.extra:
                originals[item.path, item.line] = item.document
            yield item

    for item in annotators.with_answers(folder, noted(), on_error):
        if original := originals.pop((item.path, item.line), None):
            by_span = {m[:2]: m for m in original.mentions}
            mentions = [
                m._replace(id=old.id, value=old.value, unit=old.unit, value_to=old.value_to, extra=old.extra)
                if (old := by_span.get(m[:2]))
                else m
                for m in item.document.mentions
            ]
            item = item._replace(document=replace(item.document, mentions=mentions, extra=original.extra))
        yield item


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
    wants_mentions: bool = True,
) -> Iterator[Annotated]:
    """As `read_documents`, with each document's place and the rest of what its file says about it.

    Unless the caller `wants_mentions`, tags in a text file are part of its text.
    """
    if format is not None and format not in FORMATS:
        raise EnelinkError(f"unknown input format {format!r}; choose from {', '.join(FORMATS)}")
    options = _Options(format, encoding, lines, column, on_error, wants_mentions)
    pairs = set()
    for source in map(Path, sources):
        if source.is_dir():
            documents = _read_folder(source, files_in(source), options)
            is_annotated = (source / ANNOTATORS).is_dir() and not lines
            yield from _answered(source, documents, on_error) if is_annotated else documents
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

    `format` is one of `FORMATS`. Without it the suffix decides; other files and stdin are text, unless
    they start as JSON or as a table with a column of texts, or are files with the inline tags of types.
    `lines` makes each line of a text a document. `column` names the column or key that holds the text.
    A folder that `enelink annotate` has worked on gives its settled answers, else those that nobody disputes.
    `answered_only` drops the mentions that an annotator has not reached, as gold data needs.
    With `on_error`, a bad record or file is handed to it and the rest go on; without, it raises.
    """
    for annotated in read_annotated(
        sources, format=format, encoding=encoding, on_error=on_error, lines=lines, column=column
    ):
        if (
            answered_only
            and not annotated.states_mentions
            and format_of(annotated.path) in ("markdown", "html")
        ):
            notify(f"{annotated.path}: passed over, since a page marks no mentions")  # A corpus's README.
        else:
            yield annotated.answered() if answered_only else annotated.document
