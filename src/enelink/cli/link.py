"""`enelink link`."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import enelink
from enelink.cli.options import (
    OWN_PROCESS,
    ColumnOption,
    EncodingOption,
    EntitiesEncodingOption,
    EntitiesOption,
    InputFormatOption,
    KbOption,
    OutOption,
    RecogniserOption,
    SchedulerOption,
    Skipped,
    WorkersOption,
)
from enelink.corpus.documents import Document
from enelink.errors import EnelinkError, announce_losses, notify

if TYPE_CHECKING:
    from enelink.corpus import annotated

_NO_SPANS = '--given found no spans in the input; give each record its "mentions", or leave --given out'
_DOCUMENTS_SEARCHED = 1000  # For spans, before any is linked.


def _with_spans(corpus: Iterator["annotated.Annotated"]) -> Iterator[Document]:
    """The documents for --given. Input that never speaks of spans is refused, at once if it is short."""
    head = list(islice(corpus, _DOCUMENTS_SEARCHED))
    stated, found = any(item.states_mentions for item in head), False
    if stated or len(head) == _DOCUMENTS_SEARCHED:
        for item in chain(head, corpus):
            stated, found = stated or item.states_mentions, found or bool(item.document.mentions)
            yield item.document
    if head and not stated:
        raise EnelinkError(_NO_SPANS)
    if head and not found:
        notify(_NO_SPANS)


def link(
    context: typer.Context,
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE...]", help="Texts, JSON, tables, pages, brat or folders. Default: stdin."
        ),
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
        str | None,
        typer.Option(help="jsonl, csv, table or html. Default: by --out, or a table on a terminal."),
    ] = None,
    out: OutOption = None,
    candidates: Annotated[int, typer.Option(min=0, metavar="N", help="Show the N likeliest articles.")] = 0,
    types: Annotated[
        list[str] | None, typer.Option(help="Keep these branches, such as Person,Location.")
    ] = None,
    min_confidence: Annotated[float, typer.Option(metavar="C", help="Drop the mentions below this.")] = 0.0,
    date: Annotated[
        str | None,
        typer.Option(metavar="DAY", help="The day that 明日 counts from, where a document has no date."),
    ] = None,
    recogniser: RecogniserOption = None,
    entities: EntitiesOption = None,
    input_format: InputFormatOption = None,
    column: ColumnOption = None,
    lines: Annotated[bool, typer.Option("--lines", help="Take each line of a text as a document.")] = False,
    encoding: EncodingOption = "utf-8",
    entities_encoding: EntitiesEncodingOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Find, type and link the mentions in texts."""
    from enelink.cli.link_output import SUFFIXES, written
    from enelink.corpus import destination
    from enelink.corpus.reading import read_annotated
    from enelink.linking.options import Options, branches, default_date
    from enelink.resources import all_cores
    from enelink.streaming import link_stream
    from enelink.text import kernels

    if format is not None and format not in SUFFIXES.values():
        raise EnelinkError(f"unknown format {format!r}; choose one of {', '.join(SUFFIXES.values())}")
    format = destination.choose_format(
        out, format, SUFFIXES, "table" if sys.stdout.isatty() and not out else "jsonl"
    )
    options = Options(given, method, candidates, branches(types), min_confidence, default_date(date))
    skipped = Skipped()
    sources = files or [Path("-")]
    documents: Iterator[Document]
    if text is not None:
        if files or given:
            raise EnelinkError("--text is one raw text, so it takes no FILE and has no spans for --given")
        if text != text.encode(errors="replace").decode():
            raise EnelinkError("--text is not valid in this terminal's encoding")
        documents = iter([Document(text)])
    elif files or not sys.stdin.isatty():
        corpus = read_annotated(
            sources,
            format=input_format,
            encoding=encoding,
            on_error=skipped.report,
            column=column,
            lines=lines,
            wants_mentions=given,
        )
        documents = _with_spans(corpus) if given else (item.document for item in corpus)
    else:
        raise EnelinkError("nothing to link: give a FILE or --text, or pipe text in")
    base = enelink.load(kb, entities=entities, encoding=entities_encoding or encoding, recogniser=recogniser)
    destination.protect_inputs(out, [*sources, *(entities or ()), base.stored.folder])
    first = list(islice(documents, 2))
    if context.obj == OWN_PROCESS and len(first) == 1 and len(first[0].text) <= kernels.WORTH_COMPILING:
        kernels.interpret()

    def linked(texts: Iterable[Document], finish: Callable[[list[Document]], Any]) -> Iterator[Any]:
        return link_stream(base, texts, options, finish, workers or all_cores(), scheduler)

    if out and skipped.count and not first:
        skipped.fail()  # An earlier result is not replaced with nothing.
    lost: Counter[str] = Counter()
    more_fields = [name for name, wanted in (("candidates", candidates), ("id", entities)) if wanted]
    with destination.whole_file(out) as stream:
        stream.writelines(written(format, linked, chain(first, documents), lost, more_fields, given))
    announce_losses(format, lost)
    skipped.fail()
