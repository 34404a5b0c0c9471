"""The routes."""

from collections.abc import AsyncIterator
from concurrent.futures import BrokenExecutor
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from enelink.api import KnowledgeBase
from enelink.corpus.html import STYLE
from enelink.errors import EnelinkError
from enelink.web.guard import MOST_BYTES, Application, Guard
from enelink.web.serve import schemas
from enelink.web.serve.linking import first_problem
from enelink.web.serve.pool import Pool

_STATIC = Path(__file__).parent / "static"
_Name = Annotated[str, Query(max_length=1000, examples=["楽天"])]
_LINK_BODY = {
    "required": True,
    "content": {
        "application/json": {
            "schema": {"$ref": "#/components/schemas/LinkRequest"},
            "examples": {name: {"value": value} for name, value in schemas.EXAMPLES.items()},
        }
    },
}


def _api(kb: KnowledgeBase, pool: Pool) -> APIRouter:
    router = APIRouter(responses={"4XX": {"model": schemas.Refusal, "description": "A bad request"}})
    health_record = schemas.Health(
        status="ok",
        version=version("enelink"),
        starter=kb.info["starter"],
        articles=kb.info["counts"]["articles"],
    )

    @router.post(
        "/link",
        response_model=schemas.DocumentRecord | schemas.Documents,
        openapi_extra={"requestBody": _LINK_BODY},
    )
    async def link(request: Request) -> Response:
        """Find, type and link the mentions of one text or many."""
        for name in request.query_params.keys() - {"token"}:
            raise EnelinkError(f"{name:.60}: options go in the JSON body, not in the address")
        content, media_type = await pool.link(await request.body())
        return Response(content, media_type=media_type)

    @router.get("/type", response_model=list[schemas.EntityRecord])
    async def type_of(name: _Name) -> Any:
        """The articles that a name may mean, with their types, from the likeliest."""
        return [entity._asdict() for entity in kb.type_of(name)]

    @router.get("/entity", response_model=schemas.EntityRecord)
    async def entity(
        title: Annotated[str | None, Query(max_length=1000)] = None,
        page_id: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
    ) -> Any:
        """The article or redirect with a title, or with a page id."""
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
    async def search(query: _Name, limit: Annotated[int, Query(ge=1, le=100)] = 10) -> Any:
        """Articles by a name, an alias or the beginning of a title."""
        return [entity._asdict() for entity in kb.search(query, limit)]

    @router.get("/health")
    async def health() -> schemas.Health:
        """Answers while texts are being linked, and needs no token."""
        return health_record

    return router


def _add_pages(app: FastAPI) -> None:
    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        policy = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:"
        return FileResponse(_STATIC / "index.html", headers={"content-security-policy": policy})

    @app.get("/picture.css", include_in_schema=False)
    async def picture_style() -> Response:
        return Response(STYLE, media_type="text/css")

    app.mount("/static", StaticFiles(directory=_STATIC))
    # FastAPI does not see the body of /link, which the workers parse.
    request = schemas.LinkRequest.model_json_schema(ref_template="#/components/schemas/{model}")
    app.openapi()["components"]["schemas"] |= request.pop("$defs") | {"LinkRequest": request}


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, BrokenExecutor):
        return JSONResponse({"detail": "a worker died, perhaps for lack of memory; try again"}, 503)
    detail = first_problem(error.errors(), 1) if isinstance(error, RequestValidationError) else str(error)
    return JSONResponse({"detail": detail}, 422)


def create_app(
    kb: KnowledgeBase, *, workers: int = 1, token: str | None = None, most_bytes: int = MOST_BYTES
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
        description=f"Types and links the names in Japanese text. A request may have {most_bytes:,} bytes.",
        redoc_url=None,
        # Otherwise the page asks swagger.io to check the schema.
        swagger_ui_parameters={"validatorUrl": None},
        exception_handlers=dict.fromkeys([EnelinkError, RequestValidationError, BrokenExecutor], _refuse),
        lifespan=lifespan,
    )
    app.include_router(_api(kb, pool))
    _add_pages(app)
    return Guard(app, token, most_bytes, open_paths=("/health",))
