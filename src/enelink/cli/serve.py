"""`enelink serve`."""

from typing import Annotated

import typer

import enelink
from enelink.cli.options import (
    EncodingOption,
    EntitiesEncodingOption,
    EntitiesOption,
    KbOption,
    RecogniserOption,
)
from enelink.errors import import_extra


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    host: Annotated[str, typer.Option(help="Any but a loopback address needs a token.")] = "127.0.0.1",
    workers: Annotated[int, typer.Option(min=1, help="Processes that link, sharing the knowledge base.")] = 1,
    kb: KbOption = None,
    entities: EntitiesOption = None,
    encoding: EncodingOption = "utf-8",
    entities_encoding: EntitiesEncodingOption = None,
    recogniser: RecogniserOption = None,
    token: Annotated[
        str | None,
        typer.Option(envvar="ENELINK_TOKEN", help="Default: $ENELINK_TOKEN, else a new one if needed."),
    ] = None,
    max_mb: Annotated[int, typer.Option(min=1, help="The largest request, in millions of bytes.")] = 10,
    max_stream_mb: Annotated[int, typer.Option(min=1, help="The largest file for a /stream route.")] = 1000,
) -> None:
    """Serve the HTTP API, and a page to try it."""
    from enelink.web import guard

    import_extra("uvicorn", "server")
    create_app = import_extra("enelink.web.serve.app", "server").create_app
    token = guard.token_for(host, token)
    base = enelink.load(kb, entities=entities, encoding=entities_encoding or encoding, recogniser=recogniser)
    limits = {"most_bytes": max_mb * 1_000_000, "most_streamed": max_stream_mb * 1_000_000}
    guard.run(create_app(base, workers=workers, token=token, **limits), host, port, token)
