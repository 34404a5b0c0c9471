"""The routes of the annotation page."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import orjson
from fastapi import Depends, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from enelink.corpus.standoff import UNTYPED, Span
from enelink.errors import EnelinkError
from enelink.web.annotate import views
from enelink.web.annotate.edits import Edit
from enelink.web.annotate.project import Project, StaleError
from enelink.web.guard import Guard
from enelink.web.pages import add_shared_files

_STATIC = Path(__file__).parent / "static"
_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"


@dataclass(frozen=True)
class Save:
    """Edits, and the version of the document that they were made to."""

    version: str
    edits: list[Edit]


def _json(content: object, status: int = 200) -> Response:
    return Response(orjson.dumps(content), status, {"cache-control": "no-store"}, "application/json")


def _failure(request: Request, error: Exception) -> Response:
    detail = str(error)
    if isinstance(error, RequestValidationError):
        detail = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
    status = 409 if isinstance(error, StaleError) else 507 if isinstance(error, OSError) else 422
    return _json({"detail": detail.encode(errors="replace").decode()}, status)


def create_app(project: Project, annotator: str, token: str | None = None) -> FastAPI:
    """The page and its API. `annotator` is who the page opens as, and in blind mode the only one."""
    project.check_annotator(annotator)
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, token=token)
    app.mount("/static", StaticFiles(directory=_STATIC))
    add_shared_files(app)
    for kind in (EnelinkError, OSError, UnicodeError, RequestValidationError):
        app.add_exception_handler(kind, _failure)

    def allowed(person: Annotated[str, Query(alias="annotator")]) -> str:
        project.check_annotator(person)
        if project.blind and person != annotator:
            raise EnelinkError(f"this blind server is {annotator}'s; start another with your own --annotator")
        return person

    asked = Depends(allowed)

    @app.get("/")
    def page() -> Response:
        return FileResponse(_STATIC / "index.html", headers={"content-security-policy": _POLICY})

    @app.get("/api/project")
    def overview() -> Response:
        return _json(views.overview(project, annotator))

    @app.get("/api/progress")
    def progress(person: str = asked) -> Response:
        return _json(views.progress(project, person))

    @app.get("/api/team")
    def team() -> Response:
        if project.blind:
            raise EnelinkError("blind mode hides other people's work")
        return _json(views.team(project))

    @app.get("/api/document")
    def document(name: str, person: str = asked) -> Response:
        return _json(views.document(project, person, name))

    @app.post("/api/document")
    def save(name: str, body: Save, person: str = asked) -> Response:
        return _json(views.saved(project.save(person, name, body.version, body.edits)))

    @app.get("/api/suggestion")
    def suggestion(name: str, start: int, end: int, type: str = UNTYPED, person: str = asked) -> Response:
        return _json(views.suggestion(project, person, name, Span("", type, ((start, end),))))

    @app.get("/api/search")
    def search(query: str) -> Response:
        return _json(views.search(project, query))

    return app
