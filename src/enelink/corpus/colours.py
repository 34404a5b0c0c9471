"""The colour that a type has wherever mentions are drawn."""

from functools import lru_cache

from enelink.ene import hierarchy
from enelink.ene.versions import classes_of_tag

_UNKNOWN = "#e2e4e9"
# The deepest node that has a colour gives it to the types under it. All are light enough for black text.
_COLOURS = {
    "Person": "#ffc9c9",
    "God": "#fcd0e4",
    "Organization": "#b9dcff",
    "Political_Organization": "#c5cdff",
    "Sports_Organization": "#aee8f2",
    "Location": "#bdedc0",
    "Facility": "#b0ecd9",
    "Product": "#ffe8a3",
    "Art": "#ffd5ad",
    "Title": "#ead9c4",
    "Event": "#e3c9fb",
    "Natural_Object": "#dbf0a6",
    "Disease": "#f0cfd6",
    "Color": "#f6cdf3",
    "Time_Top": "#d5dfeb",
    "Numex": "#e3e0d3",
}


@lru_cache(maxsize=1024)
def colour(type: str | None) -> str:
    """A light background as `#rrggbb`, shared by a branch of the hierarchy. Any other label is grey."""
    classes = classes_of_tag(type)
    nodes = hierarchy.path(classes[0]) if classes else ()
    return next((_COLOURS[node] for node in reversed(nodes) if node in _COLOURS), _UNKNOWN)
