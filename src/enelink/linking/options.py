"""How to link. This module is light, so that options can be checked before anything is loaded."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date as Date

from enelink.ene.hierarchy import leaves_of
from enelink.errors import EnelinkError

LINK_PRIORS = ("anchor-prior", "typed-prior")
METHODS = ("default", "dictionary", *LINK_PRIORS)
ALL_CANDIDATES = 48  # No mention has more.


def branches(types: str | Iterable[str] | None) -> frozenset[str] | None:
    """The leaves under some types, which may be joined by commas. None, or no type at all, means all."""
    labels = [types] if isinstance(types, str) else types or ()
    names = [name for label in labels for name in label.replace("、", ",").split(",") if name.strip()]
    return frozenset(leaf for name in names for leaf in leaves_of(name)) or None


def default_date(given: Date | str | None) -> Date | None:
    """The day of the `date` option."""
    if given is None:
        return None
    from enelink.linking.values.document_dates import required_date

    return required_date(given)


@dataclass(frozen=True)
class Options:
    """The keyword arguments of `KnowledgeBase.link`."""

    given: bool = False
    method: str = "default"
    candidates: int = 0
    leaves: frozenset[str] | None = None
    min_confidence: float = 0.0
    date: Date | None = None  # Of the documents that state none.

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise EnelinkError(f"unknown method {self.method!r}; choose one of {', '.join(METHODS)}")
        if self.candidates < 0:
            raise EnelinkError("the number of candidates cannot be negative")
        if not 0 <= self.min_confidence <= 1:
            raise EnelinkError(f"the least confidence is a number from 0 to 1, not {self.min_confidence}")
