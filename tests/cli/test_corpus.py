import json

import pytest
from commands import refusal, succeeds

SPANS = "T1\tCity 0 1\t堺\nT2\tCity 1 2\t津\nT3\tCity 2 3\t呉\n"


def run(*arguments):
    return succeeds("corpus", *arguments)


@pytest.fixture
def folder(tmp_path):
    """Two people who differ on 呉, and a document that nobody has started."""
    for place, keys in {".": [], "annotators/a": [1, 2, 3], "annotators/b": [1, 2, "NIL"]}.items():
        (tmp_path / place).mkdir(parents=True, exist_ok=True)
        links = "".join(f"N{n}\tReference T{n} Wikipedia:{key}\t市{key}\n" for n, key in enumerate(keys, 1))
        (tmp_path / place / "d.txt").write_text("堺津呉", encoding="utf-8")
        (tmp_path / place / "d.ann").write_text(SPANS + links, encoding="utf-8")
    (tmp_path / "e.xml").write_text("<City>柏</City>", encoding="utf-8")
    return tmp_path


def test_agreement_of_folders_or_of_one_annotated_folder(folder):
    assert run("agreement", folder / "annotators/a", folder / "annotators/b").stdout.endswith(" 0.571\n")
    assert json.loads(run("agreement", folder, "--format", "json").stdout)[0]["kappa"] == pytest.approx(4 / 7)
    assert "in common" in refusal("corpus", "agreement", folder / "annotators/a", folder / "e.xml")


def test_an_annotated_folder_counts_only_undisputed_answers(folder):
    figures = json.loads(run("stats", folder, "--format", "json").stdout)
    assert [figures[name] for name in ("documents", "links", "nils", "unanswered")] == [2, 2, 0, 2]
    assert figures["agreement"][0]["agreed"] == 2


def test_convert_says_what_is_lost(folder):
    result = run("convert", folder / "annotators/a", "--format", "inline")
    assert "<City>堺</City><City>津</City>" in result.stdout
    assert result.stderr == "inline cannot hold links: 3 left out\n"


def test_convert_keeps_its_input(folder):
    assert "overwrite the input" in refusal(
        "corpus", "convert", folder / "e.xml", "--format", "jsonl", "--out", folder / "e.xml"
    )
