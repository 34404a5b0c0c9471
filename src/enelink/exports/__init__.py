"""The dictionary, in the formats that other programs read."""

from enelink.exports.formats import FORMATS, export
from enelink.exports.selection import attribution

__all__ = ["FORMATS", "attribution", "export"]
