"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from commands import succeeds

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(language):
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, (tag, code) in enumerate(BLOCK.findall(page.read_text("utf-8")))
        if tag == language
    ]


def without_confidences(table):
    return [re.sub(r"\d\.\d{3}", "", line).split() for line in table.splitlines()]


@pytest.mark.parametrize("example", examples("console"))
def test_a_command_prints_what_is_shown(example):
    command, shown = example.split("\n", 1)
    arguments = shlex.split(command)
    printed = succeeds(*arguments[arguments.index("enelink") + 1 :]).stdout
    assert without_confidences(printed) == without_confidences(shown)


@pytest.mark.parametrize("example", examples("python"))
def test_python_runs(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("reviews.csv").write_text("感想\nパリは良かった。\n", "cp932")
    exec(example, {"__name__": "example"})


def test_each_export_loads_as_shown(tmp_path, monkeypatch):
    blocks = BLOCK.findall((ROOT / "docs" / "dictionary.md").read_text("utf-8"))
    steps = [(blocks[at - 1][1], code) for at, (tag, code) in enumerate(blocks) if tag == "py"]
    assert len(steps) == 4
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    for shell, python in steps:
        subprocess.run(["bash", "-ec", shell], cwd=tmp_path, check=True, capture_output=True)
        loaded = subprocess.run([sys.executable, "-c", python], cwd=tmp_path, check=True, capture_output=True)
        assert re.search(r"Person|Country|^[1-9]\d\d+$", loaded.stdout.decode())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    for target, fragment in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE) if fragment else [""]
        assert path.exists()
        assert fragment in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
