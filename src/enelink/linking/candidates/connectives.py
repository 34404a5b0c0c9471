"""The small words by which candidates are found from a mention's surroundings."""

from enelink import data

CONNECTIVES = {role: words.split() for role, words in data.rows("ja/linking/connectives.tsv")}


def characters(role: str) -> tuple[int, ...]:
    """The code points of a role's words of one character."""
    return tuple(map(ord, CONNECTIVES[role]))
