import pytest
import typer
from commands import succeeds

from enelink.cli import app


def commands(command, *words):
    yield words
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, *words, name)


@pytest.mark.parametrize("words", list(commands(typer.main.get_command(app))), ids=" ".join)
def test_every_command_has_help(words):
    assert " ".join(["Usage: enelink", *words]) in succeeds(*words, "--help").stdout
