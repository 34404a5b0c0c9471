"""`enelink evaluate`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

import enelink
from enelink.classify.threshold import DEFAULT_THRESHOLD
from enelink.cli.options import EncodingOption, EntitiesEncodingOption, EntitiesOption, JsonOption, KbOption
from enelink.cli.table import table

_EXAMPLES = 15


def _spaced(name: str) -> str:
    return name.replace("_", " ")


def _render(title: str, report: dict[str, Any]) -> Iterator[str]:
    """A report's plain values as one table, then each of its parts."""
    plain = [
        (_spaced(name), len(v) if isinstance(v, list) else v)
        for name, v in report.items()
        if not isinstance(v, dict)
    ]
    yield f"== {title}\n{table(plain)}"
    parts = {name: part for name, part in report.items() if isinstance(part, dict) and part}
    if rows := [(name, *part.values()) for name, part in parts.items() if "f" in part]:
        yield table([("", "precision", "recall", "f", "gold", "predicted"), *rows])
    for name, part in report.items():
        if isinstance(part, list) and part:
            yield f"{name}, the first {_EXAMPLES}:\n" + table(
                [[*part[0]], *([*row.values()] for row in part[:_EXAMPLES])]
            )
        elif name.startswith("by_") and part:
            header = (_spaced(name), *map(_spaced, next(iter(part.values()))))
            yield table([header, *((label, *row.values()) for label, row in part.items())])
        elif name in parts and "f" not in part:
            yield from _render(_spaced(name), part)


def evaluate(
    gold: Annotated[
        list[Path],
        typer.Argument(metavar="GOLD...", help="Typed titles (TSV, CSV, SHINRA) or documents with mentions."),
    ],
    kb: KbOption = None,
    method: Annotated[
        str, typer.Option(help="default, dictionary, anchor-prior or typed-prior.")
    ] = "default",
    against: Annotated[
        str | None, typer.Option(metavar="METHOD", help="Show what changes from this method.")
    ] = None,
    level: Annotated[
        int | None, typer.Option(min=1, help="Score types at this depth: 2 is Organization.")
    ] = None,
    threshold: Annotated[float, typer.Option(min=0, max=1, help="The dictionary's.")] = DEFAULT_THRESHOLD,
    proper_only: Annotated[
        bool, typer.Option("--proper-only", help="The gold marks no common nouns.")
    ] = False,
    titles: Annotated[bool, typer.Option("--titles", help="Score the gold's names as typed titles.")] = False,
    seed_version: Annotated[int | None, typer.Option(help="ENE version (8 or 9) of SHINRA's ids.")] = None,
    as_json: JsonOption = False,
    entities: EntitiesOption = None,
    encoding: EncodingOption = "utf-8",
    entities_encoding: EntitiesEncodingOption = None,
) -> None:
    """Score types or links against gold data."""
    from enelink.classify.labels import read_labels
    from enelink.corpus.reading import read_documents
    from enelink.evaluation import evaluate_links, evaluate_types, lists_titles

    base = enelink.load(kb, entities=entities, encoding=entities_encoding or encoding)
    for path in gold:
        by_title = titles or lists_titles(path, encoding)
        labels = list(read_labels(path, encoding=encoding, version=seed_version)) if by_title else []
        documents = [] if by_title else list(read_documents([path], encoding=encoding, answered_only=True))
        try:
            if by_title:
                report = evaluate_types(base, labels, level=level, threshold=threshold)
            else:
                report = evaluate_links(
                    base, documents, method=method, against=against, level=level, proper_only=proper_only
                )
        except enelink.EnelinkError as error:
            raise enelink.EnelinkError(f"{path}: {error}") from error
        print(json.dumps(report, ensure_ascii=False) if as_json else "\n".join(_render(str(path), report)))
