"""`enelink corpus stats | agreement | convert | extract`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from enelink.classify.threshold import DEFAULT_THRESHOLD
from enelink.cli.options import ColumnOption, EncodingOption, KbOption, OutOption
from enelink.errors import EnelinkError, announce_losses

app = typer.Typer(help="Describe, compare, convert and extract linked corpora.", no_args_is_help=True)

StatsFormat = StrEnum("StatsFormat", ["text", "json", "html"])
AgreementFormat = StrEnum("AgreementFormat", ["text", "json"])
CorpusFormat = StrEnum("CorpusFormat", ["jsonl", "brat", "inline", "conll", "neleval"])

Sources = Annotated[list[Path], typer.Argument(metavar="SRC...", help="Files or folders; - is stdin.")]


@app.command()
def stats(
    sources: Sources,
    format: Annotated[
        StatsFormat | None,
        typer.Option(
            case_sensitive=False, help="html has plots. Default: by the suffix of --out, else text."
        ),
    ] = None,
    min_mentions: Annotated[
        int, typer.Option(min=0, help="Give the link rate of types this frequent.")
    ] = 100,
    top: Annotated[int, typer.Option(min=0, help="List so many entities of each type, and pairs.")] = 10,
    out: OutOption = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Count a linked corpus's mentions, links and NILs, and list its commonest entities and pairs."""
    import orjson

    from enelink.corpus import agreement, annotators, destination, reading, report, statistics

    suffixes = {".txt": "text", ".json": "json", ".html": "html", ".htm": "html"}
    chosen = destination.choose_format(out, format, suffixes, "text")
    destination.protect_inputs(out, sources)
    # Reading the corpus reports each copy that cannot be read.
    pairs = agreement.agreements_in([*filter(annotators.annotators, sources)], on_error=lambda _: None)
    corpus = reading.read_annotated(sources, encoding=encoding, on_error=annotators.carrying_on(sources))
    figures = statistics.describe(corpus, min_mentions=min_mentions, top=top, agreement=pairs)
    if figures.nils and not figures.links:
        print("enelink: this corpus has no links, so every mention counts as NIL", file=sys.stderr)
    with destination.whole_file(out) as stream:
        if chosen == "json":
            stream.write(orjson.dumps(figures.to_record(), option=orjson.OPT_INDENT_2) + b"\n")
        else:
            stream.write(
                (report.as_html if chosen == "html" else report.as_text)(figures, min_mentions).encode()
            )


@app.command("agreement")
def compare(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="A B...", help="A folder or file for each annotator, or one annotated folder."
        ),
    ],
    format: Annotated[AgreementFormat, typer.Option(case_sensitive=False)] = AgreementFormat.text,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Cohen's kappa for each pair of annotators with documents in common."""
    import orjson

    from enelink.corpus import agreement, annotators, report

    pairs = agreement.agreements_in(sources, encoding, annotators.carrying_on(sources))
    if not pairs:
        raise EnelinkError("no two annotators have a document in common: one with the same name and text")
    if format == "json":
        print(orjson.dumps([pair._asdict() for pair in pairs], option=orjson.OPT_INDENT_2).decode())
    else:
        print(report.agreement_text(pairs), end="")


@app.command()
def convert(
    sources: Sources,
    format: Annotated[CorpusFormat, typer.Option(case_sensitive=False, help="brat needs a folder as --out.")],
    input_format: Annotated[
        str | None,
        typer.Option(
            help="text, jsonl, csv, brat, inline, conll, neleval and so on. Default: by the suffix."
        ),
    ] = None,
    column: ColumnOption = None,
    texts: Annotated[Path | None, typer.Option(help="The documents that neleval's lines refer to.")] = None,
    out: OutOption = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Write a corpus in another format, and say what that format cannot hold."""
    from enelink.corpus import annotators, conversion, destination, neleval, reading

    destination.protect_inputs(out, [*sources, texts])
    if texts is not None:
        corpus = neleval.read_neleval(sources, reading.read_annotated([texts], encoding=encoding), encoding)
    elif input_format == "neleval":
        raise EnelinkError("neleval's files hold no text: name the documents with --texts")
    else:
        on_error = annotators.carrying_on(sources)
        corpus = reading.read_annotated(
            sources, format=input_format, encoding=encoding, column=column, on_error=on_error
        )
    announce_losses(format, conversion.convert(corpus, format.value, out))


@app.command()
def extract(
    dumps: Annotated[list[Path], typer.Argument(metavar="DUMP...", help="XML, gz or bz2 parts of one wiki.")],
    kb: KbOption = None,
    format: Annotated[
        CorpusFormat | None,
        typer.Option(case_sensitive=False, help="Default: by the suffix of --out, else jsonl."),
    ] = None,
    min_confidence: Annotated[
        float, typer.Option(help="Leave out the mentions whose type is less sure than this.")
    ] = DEFAULT_THRESHOLD,
    out: OutOption = None,
) -> None:
    """Write Wikipedia's paragraphs as a typed and linked corpus."""
    import enelink
    from enelink.build import extracting
    from enelink.corpus import conversion, destination

    chosen = destination.choose_format(out, format, conversion.SUFFIXES, "jsonl")
    stored = enelink.load(kb).stored
    destination.protect_inputs(out, [*dumps, stored.folder])
    corpus = extracting.extract(dumps, stored, min_confidence)
    announce_losses(chosen, conversion.convert(corpus, chosen, out))
