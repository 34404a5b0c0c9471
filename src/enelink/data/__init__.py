"""The gazetteer, rules and word lists that ship with the package."""

from pathlib import Path

FOLDER = Path(__file__).parent


def lines(name: str) -> list[str]:
    """The lines of a shipped file, without empty lines and `#` comments."""
    text = (FOLDER / name).read_text(encoding="utf-8")
    return [line for line in text.split("\n") if line and not line.startswith("#")]


def rows(name: str) -> list[list[str]]:
    """The rows of a shipped TSV file, without its header."""
    return [line.split("\t") for line in lines(name)[1:]]
