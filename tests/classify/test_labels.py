import json

import pytest

from enelink.classify.labels import Label, read_labels
from enelink.ene.hierarchy import leaves_under
from enelink.errors import EnelinkError


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        (tmp_path / name).write_text(text, encoding="utf-8")
        return list(read_labels(tmp_path / name, **options))

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "title\ttype\n=LOVE\tShow_Organization\n"),
        ("a.txt", "=LOVE\tshow organization\n"),
        ("a.csv", "種類,名前\n公演組織名,'=LOVE\n"),
        ("a.jsonl", [{"title": "=LOVE", "type": "Show_Organization"}]),
        (
            "a.jsonl",
            [{"text": "=LOVEの曲", "mentions": [{"start": 0, "end": 5, "type": "Show_Organization"}]}],
        ),
        ("a.txt", "<Show_Organization>=LOVE</Show_Organization>の曲"),
    ],
)
def test_every_format_gives_the_same_label(read, name, content):
    assert [label[:3] for label in read(name, content)] == [("=LOVE", ("Show_Organization",), None)]


@pytest.mark.parametrize(
    ("cell", "title"),
    [("'1-1", "1-1"), ("'3月1日", "3月1日"), ("'＠", "＠"), ("''Tis", "'Tis"), ("'Tis", "'Tis")],
)
def test_an_exported_csv_gives_its_titles_back(read, cell, title):
    assert [label.name for label in read("a.csv", f"title,type\n{cell},Music\n")] == [title]


def test_a_gold_table_has_second_answers_and_groups(read):
    assert read("a.tsv", "title\ttype\talso\tsample\nジャズ\tStyle\tConcept\tdev\n楽天\t法人名\n") == [
        Label("ジャズ", ("Style",), None, ("Concept",), "dev"),
        Label("楽天", leaves_under("Corporation"), None),
    ]


def test_a_corpus_tag_that_is_no_type_has_no_types(read):
    labels = read("a.xml", "<TEXT>\n<rejectedBlock>図</rejectedBlock><City>堺</City>\n</TEXT>")
    assert labels == [Label("図", (), None, in_text=True), Label("堺", ("City",), None, in_text=True)]


def test_a_brat_folder(tmp_path):
    for name, content in {"a.txt": "堺へ", "a.ann": "T1\tCity 0 1\t堺", "b.txt": "まだ"}.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    assert list(read_labels(tmp_path)) == [Label("堺", ("City",), None, in_text=True)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "title\ttype\n堺\tCty\n", "line 2: unknown type 'Cty'; did you mean 'City'"),
        ("a.tsv", "title\ttype\n堺\n", "line 2: this row has no type"),
        ("a.tsv", "title\ttype\tpage_id\n堺\tCity\tx\n", "line 2: the page id 'x'"),
        ("a.tsv", "title\ttype\n姫路城\tCastle\n", "line 2: .*--seed-version"),
        ("a.jsonl", [{"title": "堺", "type": "City", "also": [[]]}], 'line 1: "also"'),
        ("a.jsonl", [{"title": "堺"}], "line 1: expected a document"),
        ("a.json", [{"title": "堺", "ENEs": [{"ENE_id": "1.5.1.1"}]}], "line 1: .*--seed-version 8"),
    ],
)
def test_a_bad_label_names_its_line(read, name, content, message):
    with pytest.raises(EnelinkError, match=f"{name}, {message}"):
        read(name, content)


def test_shinra_2020(read):
    record = {"pageid": 9, "title": "Tea", "ja_pageid": 4, "ja_title": "茶"}
    labels = [{"ENE_id": "1.10.4.9", "ENE_name": "Flora"}, {"ENE_id": "1.7.18.0", "ENE_name": "Food_Other"}]
    expected = [Label("茶", ("Flora",), 4), Label("茶", ("Food_Other",), 4)]
    assert read("a.json", [record | {"ENEs": labels}], version=8) == expected
    assert (
        read("a.json", [record | {"ENEs": {"HAND.1": labels, "AUTO.1": [{"ENE_id": "0"}]}}], version=8)
        == expected
    )
    with pytest.raises(EnelinkError, match="use --seed-version 8"):
        read("a.json", [record | {"ENEs": labels[1:]}], version=9)


def test_shinra_2022(read):
    record = {"page_id": "12", "title": "日本ダービー", "ENEs": {"AUTO.1": [{"prob": 0.9, "ENE": "1.8.3.3"}]}}
    assert read("a.jsonl", [record], version=9) == [Label("日本ダービー", ("Game",), 12)]


def test_our_own_export_stays_in_version_7(read):
    entries = [{"title": "a", "type": "Game", "source": "seed"}, {"title": "b", "type": "Game"}]
    assert [label.types for label in read("a.jsonl", entries, version=9)] == [("Game",), ("Product_Other",)]
