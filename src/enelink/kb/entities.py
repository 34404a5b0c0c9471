"""What a knowledge base says about one title."""

from typing import NamedTuple


class Entity(NamedTuple):
    """An article or a redirect. An id that the knowledge base does not know is None."""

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
