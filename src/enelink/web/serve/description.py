"""What the page at `/docs` says that FastAPI cannot see: the bodies, the errors and the token."""

from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel

from enelink.web.guard import REQUESTS_HELD
from enelink.web.serve import schemas
from enelink.web.serve.uploads import MEDIA_TYPES

_REFERENCE = "#/components/schemas/{model}"
_ERRORS = {
    401: "The token is missing or wrong.",
    403: "The request came from another site or, with no token set, through a name that is not loopback.",
    404: "There is no such entity.",
    408: "The body stopped arriving, or took too long.",
    413: "The body, or a line of a file, is larger than `--max-mb`; or a file than `--max-stream-mb`.",
    422: "The request is malformed. `detail` starts with the field at fault.",
    503: "A worker died, or the server holds too many large requests. Send the request again.",
}
WITH_BODY = (408, 413, 422, 503)


def errors(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's `responses` for some statuses."""
    return {status: {"model": schemas.Refusal, "description": _ERRORS[status]} for status in statuses}


def body(model: type[BaseModel], examples: dict[str, Any], *also: str) -> dict[str, Any]:
    """A route's `openapi_extra`, for a body that the workers parse. `also` are its other media types."""
    content = {
        "schema": {"$ref": _REFERENCE.format(model=model.__name__)},
        "examples": {name: {"value": value} for name, value in examples.items()},
    }
    return {
        "requestBody": {"required": True, "content": {"application/json": content}},
        "responses": {"200": {"content": {media: {"schema": {"type": "string"}} for media in also}}},
    }


def file(*formats: str) -> dict[str, Any]:
    """A route's `openapi_extra`, for a body that is a file, and an answer in one of some formats."""
    content = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
    answers = {MEDIA_TYPES[name]: {"schema": {"type": "string"}} for name in formats}
    return {"requestBody": {"required": True, "content": content}, "responses": {"200": {"content": answers}}}


def introduction(has_token: bool, most_bytes: int, most_streamed: int) -> str:
    """The text at the top of the page."""
    need = "This server needs its token" if has_token else "This server has no token. One that has needs it"
    return (
        "Finds, types and links the names in Japanese text. Offsets count code points.\n\n"
        f"{need} on every route but `/health`: send `Authorization: Bearer TOKEN`, or add "
        "`?token=TOKEN` to the address. On this page, press **Authorize**.\n\n"
        f"A request may have {most_bytes:,} bytes, and the server holds {REQUESTS_HELD} such at once. "
        f"A file for a `/stream` route may have {most_streamed:,}, and {REQUESTS_HELD} are taken at once. "
        'An error is `{"detail": "…"}`.'
    )


def complete(app: FastAPI, has_token: bool) -> None:
    """Add the requests' schemas and the token to an application that has all its routes."""
    described = app.openapi()
    for model in (schemas.LinkRequest, schemas.MatchRequest, schemas.StatsRequest, schemas.TypeRequest):
        schema = model.model_json_schema(ref_template=_REFERENCE)
        described["components"]["schemas"] |= schema.pop("$defs", {}) | {model.__name__: schema}
    token = {
        "type": "http",
        "scheme": "bearer",
        "description": "`--token`, or the one that the server printed.",
    }
    described["components"]["securitySchemes"] = {"token": token}
    described["security"] = [{"token": []}] if has_token else [{}, {"token": []}]
