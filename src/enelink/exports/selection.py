"""The entries that an export holds, and whom they are owed to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pyarrow as pa

if TYPE_CHECKING:
    from enelink.api import KnowledgeBase

LICENCE_URL = "https://creativecommons.org/licenses/by-sa/4.0/"


@dataclass(frozen=True)
class Selection:
    """Part of a knowledge base's dictionary. Each iteration reads its batches afresh."""

    kb: "KnowledgeBase"
    threshold: float
    all_classes: bool
    types: Sequence[str] | None

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        batches = self.kb.dictionary(threshold=self.threshold, all_classes=self.all_classes, types=self.types)
        return (batch for batch in batches if len(batch))


def from_wikipedia(kb: "KnowledgeBase") -> bool:
    """Whether a knowledge base was built from a dump, and so comes under Wikipedia's licence."""
    return not kb.info["starter"]


def attribution(kb: "KnowledgeBase") -> str:
    """The credit that has to go with a knowledge base's entries."""
    if not from_wikipedia(kb):
        return "From enelink's starter gazetteer, which is model-labelled; MIT licence."
    site = f" ({kb.info['article_url']})" if kb.info["article_url"] else ""
    return f"Derived by enelink from the work of Wikipedia's contributors{site}; CC BY-SA 4.0, {LICENCE_URL}"
