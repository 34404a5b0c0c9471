"""`enelink annotate`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from enelink.cli.options import EncodingOption, KbOption
from enelink.corpus.standoff import Link
from enelink.errors import EnelinkError, import_extra


def _described(link: Link) -> str:
    return f"{link.title or 'no title'} ({'no id' if link.page_id is None else f'page {link.page_id}'})"


def annotate(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A folder of texts, brat files, inline tags or JSON lines.")
    ],
    annotator: Annotated[str, typer.Option(help="Answers go to DIR/annotators/<this name>/.")] = "me",
    blind: Annotated[bool, typer.Option("--blind", help="Hide the proposals and others' answers.")] = False,
    resolve: Annotated[
        bool, typer.Option("--resolve", help="Write page ids and today's titles into the answers, and exit.")
    ] = False,
    host: Annotated[str, typer.Option(help="Any address but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8001,
    token: Annotated[
        str | None, typer.Option(envvar="ENELINK_TOKEN", help="Default: a random one, where one is needed.")
    ] = None,
    kb: KbOption = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Link a corpus in the browser: the linker proposes, and you confirm."""
    import_extra("fastapi", "server")

    from enelink.api import load
    from enelink.web import guard
    from enelink.web.annotate import resolving
    from enelink.web.annotate.app import create_app
    from enelink.web.annotate.links import Fate
    from enelink.web.annotate.project import Project

    project = Project(folder, load(kb), blind=blind and not resolve, encoding=encoding)
    if resolve:
        changes, backup = resolving.resolve(project)
        for (old, new), count in changes.most_common():
            print(f"{_described(old)} -> {_described(new)} (links: {count:,})")
        print(f"Updated {changes.total():,} links" + (f"; the old files are in {backup}" if changes else ""))
    # The list names pages that others have linked.
    problems = Counter() if project.blind else resolving.link_problems(project)
    for problem, count in problems.most_common():
        print(f"enelink: {problem} (links: {count:,})", file=sys.stderr)
    for error in project.skipped:
        print(f"enelink: skipped: {error}", file=sys.stderr)
    if not resolve:
        token = guard.token_for(host, token)
        guard.run(create_app(project, annotator, token), host, port, token)
    elif refused := sum(n for p, n in problems.items() if p.fate in (Fate.MISMATCHED, Fate.RENUMBERED)):
        raise EnelinkError(
            f"refused to change {refused:,} links whose id and title disagree; use the knowledge base that "
            "they were made with, or answer them again in the page"
        )
