"""The apostrophe that keeps a title such as =LOVE or 1-1 text in a spreadsheet."""

import pyarrow.compute as pc

from enelink import data

NEEDS_GUARD = "|".join(f"(?:{line})" for line in data.lines("exports/spreadsheet.txt"))


def unguarded(cell: str) -> str:
    """A cell without its guard. Any other apostrophe, as in 'Round Midnight, belongs to the title."""
    guarded = cell.startswith("'") and pc.match_substring_regex(cell[1:], NEEDS_GUARD).as_py()
    return cell[1:] if guarded else cell
