"""Find, type and link the names in Japanese text."""

from typing import TYPE_CHECKING, Any

from enelink.corpus.documents import Candidate, Document, Mention
from enelink.corpus.entity_counts import count_entities
from enelink.corpus.frames import to_frame
from enelink.corpus.rows import to_csv
from enelink.errors import EnelinkError
from enelink.kb.entities import Entity

if TYPE_CHECKING:
    from enelink.api import KnowledgeBase, load

__all__ = [
    "Candidate",
    "Document",
    "EnelinkError",
    "Entity",
    "KnowledgeBase",
    "Mention",
    "count_entities",
    "load",
    "to_csv",
    "to_frame",
]


def __getattr__(name: str) -> Any:
    # The API brings numpy with it, which `enelink --help` should not wait for.
    if name in ("KnowledgeBase", "load"):
        from enelink import api

        return getattr(api, name)
    raise AttributeError(f"module 'enelink' has no attribute {name!r}")
