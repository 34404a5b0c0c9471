"""The shapes of requests and answers, as the OpenAPI page shows them.

Only a request's options are validated with these. Documents go through the corpus reader and out through
`to_record`, which cost far less for each mention.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, create_model

from enelink.kb.entities import Entity
from enelink.linking.options import METHODS

_TEXT = "名古屋でW杯の予選が開かれた。"
EXAMPLES = {
    "One text": {"text": _TEXT},
    "Many texts": {"texts": [_TEXT, {"id": "b", "text": "楽天は東京に本社を置く。"}], "candidates": 3},
    "Given spans": {"text": _TEXT, "mentions": [{"start": 0, "end": 3, "type": "City"}], "given": True},
}
MATCH_EXAMPLES = {
    "Names": {"rows": ["ソニー", "(株)日立製作所"], "types": "Company"},
    "Rows with context": {"rows": [{"code": "007", "市": "府中市", "県": "広島県"}], "column": "市"},
}
TYPE_EXAMPLES = {"Names": {"names": ["楽天", "日銀"]}}
STATS_EXAMPLES = {
    "Linked documents": {
        "documents": [
            {"text": _TEXT, "mentions": [{"start": 0, "end": 3, "type": "City", "title": "名古屋市"}]}
        ]
    }
}
_TYPES = "Types or their parents, as a list or with commas: `Person,Location`."
_INPUT_FORMAT = "Default: by the start of the body."
_InputFormat = Literal["jsonl", "csv", "tsv"] | None


class GivenMention(BaseModel):
    """A span in code points, with the end exclusive. Its type is a hint."""

    start: int
    end: int
    type: str | None = None


class GivenDocument(BaseModel):
    """A text with an id or spans of its own. Any other field, such as `date`, comes back unchanged."""

    text: str
    id: str | int | None = None
    mentions: list[GivenMention] | None = None


class LinkOptions(BaseModel):
    """The options of `enelink link`."""

    given: bool = Field(False, description="Link the spans in `mentions` instead of finding any.")
    method: str = Field(
        "default",
        description="`dictionary` is the fastest; the priors are baselines.",
        json_schema_extra={"enum": list(METHODS)},
    )
    candidates: int = Field(0, ge=0, description="Add so many of each mention's likeliest articles.")
    min_confidence: float = Field(0.0, ge=0, le=1, description="Drop the mentions below this confidence.")
    types: str | list[str] | None = Field(None, description=f"Keep only these. {_TYPES}")
    date: str | None = Field(
        None, description="The day that 明日 counts from, where a document has no `date`."
    )


class LinkRequest(LinkOptions):
    """One document (`text`, `id`, `mentions`) or many (`texts`), and the options of `enelink link`."""

    model_config = ConfigDict(extra="forbid", strict=True)

    text: str | None = Field(None, description="One text. The answer is its record.")
    id: SkipValidation[str | int | None] = Field(None, description="Comes back with the answer.")
    mentions: SkipValidation[list[GivenMention] | None] = Field(None, description="The spans for `given`.")
    texts: SkipValidation[list[str | GivenDocument] | None] = Field(
        None, description="Many, in place of `text`."
    )
    format: Literal["json", "csv", "html"] = Field(
        "json", description="`csv` has a row for each mention; `html` is a page."
    )


class MatchOptions(BaseModel):
    """The options of `enelink match`."""

    column: str = Field("name", description="The key or header of each row's name.")
    types: str | list[str] | None = Field(None, description=f"What the names are. {_TYPES}")
    min_confidence: float = Field(0.0, ge=0, le=1, description="Below this, the added fields are null.")


class MatchRequest(MatchOptions):
    """Names, or a table's rows, and the options of `enelink match`."""

    model_config = ConfigDict(extra="forbid", strict=True)

    rows: SkipValidation[list[str | dict[str, Any] | None]] = Field(
        description="A row's other cells are context."
    )
    format: Literal["json", "csv"] = Field("json", description="`csv` answers with the table.")


class StatsOptions(BaseModel):
    """The options of `enelink corpus stats`."""

    top: int = Field(10, ge=0, le=10_000, description="List so many entities of each type, and pairs.")
    min_mentions: int = Field(100, ge=0, description="Give the link rate of types this frequent.")
    format: Literal["json", "html"] = Field("json", description="`html` is a page with plots.")


class StatsRequest(StatsOptions):
    """Linked documents, as `/link` answers for `texts`, and the options of `enelink corpus stats`."""

    model_config = ConfigDict(extra="forbid", strict=True)

    documents: SkipValidation[list[GivenDocument]] = Field(description="Records with their linked mentions.")


class TypeRequest(BaseModel):
    """Many names, for which `GET /type` would need a request each."""

    model_config = ConfigDict(extra="forbid", strict=True)

    names: list[Annotated[str, Field(max_length=1000)]] = Field(
        max_length=10_000, fail_fast=True, description="In any width or letter case."
    )
    limit: int = Field(5, ge=1, le=20, description="The most articles to give for a name.")


class Stream(BaseModel):
    """What the address of any streamed request may hold."""

    model_config = ConfigDict(extra="forbid")

    encoding: Literal["utf-8", "cp932", "euc-jp"] = Field("utf-8", description="Of the body.")
    token: str | None = Field(None, description="In place of the header `Authorization`.")


class LinkStream(Stream, LinkOptions):
    """The address of a request to `/link/stream`."""

    types: list[str] | None = Field(None, description=f"Keep only these. {_TYPES}")
    format: Literal["jsonl", "csv", "html"] = Field("jsonl", description="`csv` has a row for each mention.")
    input_format: _InputFormat = Field(None, description=_INPUT_FORMAT)
    column: str | None = Field(None, description="The key or header of each text.")
    lines: bool = Field(False, description="Take each line of plain text as a document.")


class MatchStream(Stream, MatchOptions):
    """The address of a request to `/match/stream`."""

    types: list[str] | None = Field(None, description=f"What the names are. {_TYPES}")
    format: Literal["jsonl", "csv"] | None = Field(None, description="Default: CSV for a table.")
    input_format: _InputFormat = Field(None, description=_INPUT_FORMAT)


class StatsStream(Stream, StatsOptions):
    """The address of a request to `/stats/stream`."""


class MatchedRow(BaseModel):
    """A row's own fields, and then these. The title is null for NIL, and all are for an empty cell."""

    model_config = ConfigDict(extra="allow")

    enelink_title: str | None
    enelink_type: str | None
    enelink_confidence: float | None
    enelink_page_id: int | None
    enelink_qid: str | None
    enelink_url: str | None
    enelink_id: str | None


class MatchedRows(BaseModel):
    """The answer for `rows`, in their order."""

    rows: list[MatchedRow]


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
    value: str | float | None = Field(None, description="A time in ISO 8601, or a number with its sign.")
    unit: str | None = Field(None, description="Of a number: an ISO 4217 code, `%` or a symbol such as `km`.")
    value_to: str | float | None = Field(None, description="The end of a range that starts at `value`.")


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


class TypedName(BaseModel):
    """A name with the articles that it may mean, from the likeliest."""

    name: str
    entities: list[EntityRecord]  # type: ignore[valid-type]


class TypedNames(BaseModel):
    """The answer for `names`, in their order."""

    names: list[TypedName]
