"""`enelink link`."""

import sys
from collections.abc import Callable, Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

import enelink
from enelink.cli.options import (
    OWN_PROCESS,
    EncodingOption,
    EntitiesOption,
    KbOption,
    SchedulerOption,
    WorkersOption,
)
from enelink.cli.table import table
from enelink.corpus import html
from enelink.corpus.documents import Document
from enelink.errors import EnelinkError


def _jsonl(documents: list[Document]) -> bytes:
    import orjson

    return b"".join(
        [orjson.dumps(document.to_record(), option=orjson.OPT_APPEND_NEWLINE) for document in documents]
    )


def _tables(documents: list[Document]) -> bytes:
    shown = []
    for document in documents:
        rows: list[tuple[object, ...]] = [("start", "end", "mention", "type", "article", "confidence")]
        for mention in document.mentions:
            rows.append((*mention[:4], mention.title or "NIL", mention.confidence))
            rows += [
                ("", "", "", f"  {it.type}", f"  {it.title}", it.confidence)
                for it in mention.candidates or ()
            ]
        heading = "" if document.id is None else table([(f"# {document.id}",)])
        shown.append(heading + (table(rows) if document.mentions else "no mentions\n"))
    return "".join(shown).encode()


_FORMATS: dict[str, tuple[bytes, Callable[[list[Document]], bytes], bytes]] = {
    "jsonl": (b"", _jsonl, b""),
    "table": (b"", _tables, b""),
    "html": (html.HEAD, html.pictures, html.FOOT),
}


def link(
    context: typer.Context,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE...]", help="Text, JSON lines, CSV, brat or folders. Default: stdin."),
    ] = None,
    text: Annotated[str | None, typer.Option(help="Link this text.")] = None,
    kb: KbOption = None,
    given: Annotated[
        bool, typer.Option("--given", help="Keep the input's spans; their types are hints.")
    ] = False,
    method: Annotated[
        str, typer.Option(help="default, dictionary, anchor-prior or typed-prior.")
    ] = "default",
    format: Annotated[
        str | None, typer.Option(help="jsonl, table or html. Default: a table on a terminal.")
    ] = None,
    candidates: Annotated[int, typer.Option(min=0, metavar="N", help="Show the N likeliest articles.")] = 0,
    types: Annotated[
        list[str] | None, typer.Option(help="Keep these branches, such as Person,Location.")
    ] = None,
    entities: EntitiesOption = None,
    input_format: Annotated[
        str | None, typer.Option(help="The files' format. Default: by their names.")
    ] = None,
    column: Annotated[str | None, typer.Option(help="The column of a CSV file that holds the text.")] = None,
    lines: Annotated[bool, typer.Option("--lines", help="Take each line of a text as a document.")] = False,
    encoding: EncodingOption = "utf-8",
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Find, type and link the mentions in texts."""
    from enelink.corpus.reading import read_documents
    from enelink.linking.options import Options, branches
    from enelink.resources import all_cores
    from enelink.streaming import link_stream
    from enelink.text import kernels

    format = format or ("table" if sys.stdout.isatty() else "jsonl")
    if format not in _FORMATS:
        raise EnelinkError(f"unknown format {format!r}; choose one of {', '.join(_FORMATS)}")
    options, failures = Options(given, method, candidates, branches(types)), 0

    def report(error: EnelinkError) -> None:
        nonlocal failures
        failures += 1
        print(f"enelink: {error}", file=sys.stderr)

    documents: Iterable[Document]
    if text is not None:
        if files or given:
            raise EnelinkError("--text is one raw text, so it takes no FILE and has no spans for --given")
        if text != text.encode(errors="replace").decode():
            raise EnelinkError("--text is not valid in this terminal's encoding")
        documents = [Document(text)]
    elif files or not sys.stdin.isatty():
        sources = files or [Path("-")]
        documents = read_documents(
            sources, format=input_format, encoding=encoding, on_error=report, column=column, lines=lines
        )
    else:
        raise EnelinkError("nothing to link: give a FILE or --text, or pipe text in")
    base = enelink.load(kb, entities=entities, encoding=encoding)
    documents = iter(documents)
    first = list(islice(documents, 2))
    if context.obj == OWN_PROCESS and len(first) == 1 and len(first[0].text) <= kernels.WORTH_COMPILING:
        kernels.interpret()
    head, render, foot = _FORMATS[format]
    sys.stdout.buffer.write(head)
    sys.stdout.buffer.writelines(
        link_stream(base, chain(first, documents), options, render, workers or all_cores(), scheduler)
    )
    sys.stdout.buffer.write(foot)
    sys.stdout.flush()
    if failures:
        raise EnelinkError(f"bad records or files were skipped: {failures}")
