"""The routes."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, asynccontextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, BinaryIO

from fastapi import APIRouter, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, StreamingResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from enelink.api import KnowledgeBase
from enelink.classify.threshold import DEFAULT_THRESHOLD
from enelink.corpus.html import STYLE
from enelink.errors import EnelinkError
from enelink.web.guard import MOST_BYTES, MOST_STREAMED, Application, Guard, Refused
from enelink.web.pages import add_shared_files
from enelink.web.serve import description, linking, schemas, streams, tables
from enelink.web.serve.description import errors
from enelink.web.serve.linking import first_problem
from enelink.web.serve.pool import WORKER_DIED, Pool, Route
from enelink.web.serve.uploads import Streamed

_STATIC = Path(__file__).parent / "static"
_STREAMS = ("/link/stream", "/match/stream", "/stats/stream")
_Name = Annotated[str, Query(max_length=1000, description="In any width or letter case.", examples=["楽天"])]
_Title = Annotated[str | None, Query(max_length=1000, description="An article, a redirect or an own entity.")]
_PageId = Annotated[
    int | None, Query(ge=1, lt=2**63, description="In place of `title`. The starter has none.")
]
_Limit = Annotated[int, Query(ge=1, le=100, description="The most entities to give.")]


def _texts_api(pool: Pool) -> APIRouter:
    router = APIRouter(tags=["Texts and tables"], responses=errors(401, 403, *description.WITH_BODY))

    async def answer(route: Route, request: Request) -> Response:
        for name in request.query_params.keys() - {"token"}:
            raise EnelinkError(f"{name:.60}: options go in the JSON body, not in the address")
        content, media_type = await pool.answer(route, await request.body())
        return Response(content, media_type=media_type)

    @router.post(
        "/link",
        response_model=schemas.DocumentRecord | schemas.Documents,
        openapi_extra=description.body(schemas.LinkRequest, schemas.EXAMPLES, "text/csv", "text/html"),
    )
    async def link(request: Request) -> Response:
        """Find, type and link the mentions of one text or many."""
        return await answer(linking.answer, request)

    @router.post(
        "/match",
        response_model=schemas.MatchedRows,
        openapi_extra=description.body(schemas.MatchRequest, schemas.MATCH_EXAMPLES, "text/csv"),
    )
    async def match(request: Request) -> Response:
        """Add the article, type and ids of each name in a list, or in a table's column."""
        return await answer(tables.match, request)

    @router.post(
        "/type",
        response_model=schemas.TypedNames,
        openapi_extra=description.body(schemas.TypeRequest, schemas.TYPE_EXAMPLES),
    )
    async def types_of(request: Request) -> Response:
        """`GET /type` for many names at once."""
        return await answer(tables.types, request)

    @router.post(
        "/stats", openapi_extra=description.body(schemas.StatsRequest, schemas.STATS_EXAMPLES, "text/html")
    )
    async def stats(request: Request) -> Response:
        """Count the mentions of linked documents, and list their commonest `entities` and `pairs`."""
        return await answer(tables.stats, request)

    return router


def _files_api(pool: Pool, most_bytes: int) -> APIRouter:
    router = APIRouter(tags=["Files of any size"], responses=errors(401, 403, *description.WITH_BODY))

    @router.post(_STREAMS[0], response_class=Response, openapi_extra=description.file("jsonl", "csv", "html"))
    async def link_file(query: Annotated[schemas.LinkStream, Query()]) -> Response:
        """Link JSON lines, a table or lines of text. The answer comes as it is made."""
        answer = partial(streams.link, pool, query, linking.options_of(query))
        return Streamed(answer, query.encoding, most_bytes)

    @router.post(_STREAMS[1], response_class=Response, openapi_extra=description.file("jsonl", "csv"))
    async def match_file(query: Annotated[schemas.MatchStream, Query()]) -> Response:
        """Match a column of a table or of JSON lines. The answer comes as it is made."""
        linking.leaves_of(query.types)
        return Streamed(partial(streams.match, pool, query), query.encoding, most_bytes)

    @router.post(_STREAMS[2], response_class=Response, openapi_extra=description.file("json", "html"))
    async def stats_of_file(query: Annotated[schemas.StatsStream, Query()]) -> Response:
        """`/stats` for the JSON lines that `/link/stream` answers with."""
        return Streamed(partial(streams.stats, query), query.encoding, most_bytes)

    return router


def _dictionary_api(kb: KnowledgeBase) -> APIRouter:
    router = APIRouter(tags=["The dictionary"], responses=errors(401, 403, 422))
    one_export = asyncio.Lock()  # That of a whole Wikipedia takes a core and much memory.

    @router.get("/type", response_model=list[schemas.EntityRecord])
    async def type_of(name: _Name) -> Any:
        """The articles that a name may mean, with their types, from the likeliest."""
        return [entity._asdict() for entity in kb.type_of(name)]

    @router.get("/entity", response_model=schemas.EntityRecord, responses=errors(404))
    async def entity(title: _Title = None, page_id: _PageId = None) -> Any:
        """The entity with a title, or with a page id."""
        if title is not None and page_id is None:
            found, asked = kb.entity(title), f"title: no page is called {title!r}"
        elif page_id is not None and title is None:
            found, asked = kb.entity_by_id(page_id), f"page_id: no page has the id {page_id}"
        else:
            raise EnelinkError("title: give either title or page_id")
        if found is None:
            raise HTTPException(404, asked)
        return found._asdict()

    @router.get("/search", response_model=list[schemas.EntityRecord])
    async def search(query: _Name, limit: _Limit = 10) -> Any:
        """Your own entities and then articles, by a name, an alias or the beginning of a title."""
        return [entity._asdict() for entity in kb.search(query, limit)]

    @router.get("/export", response_class=StreamingResponse)
    async def export(
        format: Annotated[
            str, Query(description="As for `enelink export`, such as `jsonl` or `synonyms`.")
        ] = "tsv",
        types: Annotated[
            str | None, Query(max_length=10_000, description="Only these: `Company,School`.")
        ] = None,
        threshold: Annotated[
            float, Query(ge=0, le=1, description="The least confidence.")
        ] = DEFAULT_THRESHOLD,
        all_classes: Annotated[bool, Query(description="Keep `Concept` and `Ignored` too.")] = False,
    ) -> Response:
        """The typed dictionary. The header `x-attribution` has the credit that must go with it."""
        from enelink import exports

        linking.leaves_of(types)
        with ExitStack() as stack:
            file = stack.enter_context(tempfile.TemporaryFile())
            options: Any = {
                "format": format,
                "types": types,
                "threshold": threshold,
                "all_classes": all_classes,
            }
            async with one_export:
                with linking.in_field("format"):
                    await asyncio.to_thread(exports.export, kb, file, **options)
            headers = {"content-length": str(file.tell()), "x-attribution": exports.attribution(kb)}
            stack.pop_all()
        return StreamingResponse(_blocks(file), headers=headers, media_type="application/octet-stream")

    return router


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while block := file.read(1 << 18):
            yield block


def _add_health(app: FastAPI, kb: KnowledgeBase) -> None:
    record = schemas.Health(
        status="ok",
        version=version("enelink"),
        starter=kb.info["starter"],
        articles=kb.info["counts"]["articles"],
    )

    @app.get("/health", tags=["The server"], responses=errors(403), openapi_extra={"security": [{}]})
    async def health() -> schemas.Health:
        """Answers while texts are being linked, and needs no token."""
        return record


def _add_pages(app: FastAPI) -> None:
    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        policy = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:"
        return FileResponse(_STATIC / "index.html", headers={"content-security-policy": policy})

    @app.get("/picture.css", include_in_schema=False)
    async def picture_style() -> Response:
        return Response(STYLE, media_type="text/css")

    app.mount("/static", StaticFiles(directory=_STATIC))
    add_shared_files(app)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, BrokenExecutor):
        return JSONResponse({"detail": WORKER_DIED}, 503)
    if isinstance(error, Refused):
        return JSONResponse({"detail": error.detail}, error.status, error.headers)
    detail = first_problem(error.errors(), 1) if isinstance(error, RequestValidationError) else str(error)
    return JSONResponse({"detail": detail}, 422)


def create_app(
    kb: KnowledgeBase,
    *,
    workers: int = 1,
    token: str | None = None,
    most_bytes: int = MOST_BYTES,
    most_streamed: int = MOST_STREAMED,
) -> Application:
    """A guarded ASGI application. It returns once its workers are ready to link."""
    pool = Pool(kb, workers)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        pool.close()

    app = FastAPIOffline(
        title="enelink",
        version=version("enelink"),
        description=description.introduction(token is not None, most_bytes, most_streamed),
        redoc_url=None,
        # Otherwise the page asks swagger.io to check the schema.
        swagger_ui_parameters={"validatorUrl": None},
        exception_handlers=dict.fromkeys(
            [EnelinkError, Refused, RequestValidationError, BrokenExecutor], _refuse
        ),
        lifespan=lifespan,
    )
    app.include_router(_texts_api(pool))
    app.include_router(_files_api(pool, most_bytes))
    app.include_router(_dictionary_api(kb))
    _add_health(app, kb)
    _add_pages(app)
    description.complete(app, token is not None)
    return Guard(
        app, token, most_bytes, open_paths=("/health",), stream_paths=_STREAMS, most_streamed=most_streamed
    )
