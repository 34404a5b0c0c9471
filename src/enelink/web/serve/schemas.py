"""The shapes of requests and answers, as the OpenAPI page shows them.

Only a request's options are validated with these. Documents go through the corpus reader and out through
`to_record`, which cost far less for each mention.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, create_model

from enelink.kb.entities import Entity
from enelink.linking.options import METHODS

_TEXT = "名古屋でW杯の予選が開かれた。"
EXAMPLES = {
    "One text": {"text": _TEXT},
    "Many texts": {"texts": [_TEXT, {"id": "b", "text": "楽天は東京に本社を置く。"}], "candidates": 3},
    "Given spans": {"text": _TEXT, "mentions": [{"start": 0, "end": 3, "type": "City"}], "given": True},
}


class GivenMention(BaseModel):
    """A span in code points, with the end exclusive. Its type is a hint."""

    start: int
    end: int
    type: str | None = None


class GivenDocument(BaseModel):
    """A text with an id or spans of its own."""

    text: str
    id: str | int | None = None
    mentions: list[GivenMention] | None = None


class LinkRequest(BaseModel):
    """One document (`text`, `id`, `mentions`) or many (`texts`), and the options of `enelink link`."""

    model_config = ConfigDict(extra="forbid", strict=True)

    text: str | None = None
    id: SkipValidation[str | int | None] = Field(None, description="Comes back with the answer.")
    mentions: SkipValidation[list[GivenMention] | None] = Field(None, description="The spans for `given`.")
    texts: SkipValidation[list[str | GivenDocument] | None] = None
    given: bool = Field(False, description="Link the spans in `mentions` instead of finding any.")
    method: str = Field("default", json_schema_extra={"enum": list(METHODS)})
    candidates: int = Field(0, ge=0, description="Add so many of each mention's likeliest articles.")
    types: str | list[str] | None = Field(None, description="Keep these branches, such as `Person,Location`.")
    format: Literal["json", "html"] = Field("json", description="`html` answers with a page.")


class CandidateRecord(BaseModel):
    """An article that a mention may refer to."""

    title: str
    type: str
    page_id: int | None
    confidence: float


class MentionRecord(BaseModel):
    """A span in code points, with the end exclusive. `title` is null for NIL, as is an unknown id."""

    start: int
    end: int
    text: str
    type: str
    title: str | None
    page_id: int | None
    qid: str | None
    url: str | None
    confidence: float
    candidates: list[CandidateRecord] | None = Field(None, description="Only if asked for.")
    id: str | None = Field(None, description="Only for one of your own entities.")


class DocumentRecord(BaseModel):
    """The answer for `text`."""

    id: str | int | None
    text: str
    mentions: list[MentionRecord]


class Documents(BaseModel):
    """The answer for `texts`, in their order."""

    documents: list[DocumentRecord]


class Health(BaseModel):
    """The server's version, and the size of its knowledge base."""

    status: Literal["ok"]
    version: str
    starter: bool
    articles: int


class Refusal(BaseModel):
    """What is wrong with a request, and in which field."""

    detail: str


EntityRecord = create_model(  # type: ignore[call-overload]
    "EntityRecord",
    __doc__=Entity.__doc__,
    **{name: (kind, ...) for name, kind in Entity.__annotations__.items()},
)
