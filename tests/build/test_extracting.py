import json
from itertools import islice

import pytest
from commands import refusal, succeeds
from dumps import write_dump

import enelink
from enelink.build import extracting
from enelink.build.pipeline import Inputs, build
from enelink.corpus.reading import read_documents

PAGES = {
    "森川一郎": """'''森川 一郎'''（1950年 - ）は、[[日本]]の[[概論]]家。[[ソラニワ]]と[[ない頁]]にいた。
== 経歴 ==
😀森川一郎選手は日本で日本語を学び、[[アメリカ合衆国|米国]]のソラニワに入った。米国は広い。

何もない段落。

[[高橋健太郎]]と[[花 (映画)|同名の映画]]『[[花 (映画)|花]]』『[[約束 (映画)|約束]]』に出た。
約束を守り『約束』を撮った。
[[Category:1950年生]][[Category:存命人物]]""",
    "日本": "'''日本'''は、東アジアの国家。",
    "アメリカ合衆国": "'''アメリカ合衆国'''は、北アメリカの国家。",
    "米国": "#REDIRECT [[アメリカ合衆国]]",
    "概論": "'''概論'''とは、あらましを述べることである。",
    "ソラニワ": "'''ソラニワ'''は、日本の4人組ロックバンド。[[Category:日本のロック・バンド]]",
    "高橋健太郎": "#REDIRECT [[ソラニワ]]\n[[Category:1980年生]][[Category:存命人物]]",
    **{
        f"{name} (映画)": f"『'''{name}'''』は、日本の映画。[[Category:2003年の映画]]"
        for name in ("花", "約束")
    },
}


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    dump = write_dump(tmp_path_factory.mktemp("extract") / "dump.xml.bz2", PAGES)
    return ["corpus", "extract", dump, "--kb", build(Inputs([dump]), dump.with_name("kb"))]


def records(*arguments):
    return [json.loads(line) for line in succeeds(*arguments).stdout.splitlines()]


def test_links_and_their_repeats_become_mentions(command):
    documents = [record for record in records(*command) if record["article"] == "森川一郎"]
    assert [document["id"] for document in documents] == ["1-1", "1-2", "1-4"]
    assert [[(it["text"], it["type"], it["title"]) for it in d["mentions"]] for d in documents] == [
        [
            ("森川 一郎", "Person", "森川一郎"),
            ("日本", "Country", "日本"),
            ("ソラニワ", "Show_Organization", "ソラニワ"),
        ],
        [
            ("森川一郎", "Person", "森川一郎"),
            ("日本", "Country", "日本"),
            ("米国", "Country", "アメリカ合衆国"),
            ("ソラニワ", "Show_Organization", "ソラニワ"),
            ("米国", "Country", "アメリカ合衆国"),
        ],
        [
            ("高橋健太郎", "Person", None),
            ("花", "Movie", "花 (映画)"),
            *[("約束", "Movie", "約束 (映画)")] * 2,
        ],
    ]
    assert all(d["text"][it["start"] : it["end"]] == it["text"] for d in documents for it in d["mentions"])


def test_the_minimum_confidence(command):
    def confidences(*options):
        return sorted(it["confidence"] for record in records(*command, *options) for it in record["mentions"])

    every = confidences("--min-confidence", 0)
    assert every[0] < every[-1]
    assert confidences("--min-confidence", every[-1]) == [it for it in every if it == every[-1]]
    assert "from 0 to 1" in refusal(*command, "--min-confidence", 75)


@pytest.mark.parametrize(("name", "options"), [("c.xml", []), ("c.conll", []), ("c", ["--format", "brat"])])
def test_other_formats_read_back(command, tmp_path, name, options):
    succeeds(*command, "--out", tmp_path / name, *options)
    expected = [(it["text"], it["type"]) for record in records(*command) for it in record["mentions"]]
    found = [(it.text, it.type) for document in read_documents([tmp_path / name]) for it in document.mentions]
    assert sorted(found) == sorted(expected)


def test_the_first_paragraphs_come_before_the_next_file_is_read(command, tmp_path, monkeypatch):
    other, scan, read = write_dump(tmp_path / "more.xml", {"甲": "[[日本]]"}), extracting.scan_partition, []
    monkeypatch.setattr(
        extracting, "scan_partition", lambda part, **it: read.append(part.path) or scan(part, **it)
    )
    corpus = extracting.extract([command[2], other], enelink.load(command[-1]).stored, 0.75)
    assert len(list(islice(corpus, 3))) == 3 and read == [command[2]]


def test_another_wikis_dump_is_refused(command, esperanto_dump):
    assert "is of eowiki, but the knowledge base is of jawiki" in refusal(
        *command[:2], esperanto_dump, *command[3:]
    )
