"""What a knowledge base says about one title."""

from typing import NamedTuple
from urllib.parse import quote


class Entity(NamedTuple):
    """An article, a redirect, or one of your own entities. An unknown id is None."""

    title: str
    type: str
    confidence: float
    page_id: int | None
    qid: str | None
    redirect_to: str | None
    source: str
    url: str | None
    lead: str
    reading: str | None
    disambiguation: bool
    english_title: str | None = None
    id: str | None = None  # An own entity's.


def url_path(title: str) -> str:
    """A title as MediaWiki writes it in a URL."""
    return quote(title.replace(" ", "_"), safe="/:(),!*;@$")
