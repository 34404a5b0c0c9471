"""Each format is loaded by the program that it is for."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from listed_kb import ListedKb

from enelink import load
from enelink.classify.labels import read_labels
from enelink.ene.hierarchy import CLASSES, LEAVES, PARENT
from enelink.exports import export
from enelink.kb.locations import STARTER
from enelink.text import sudachi

NOT_TEXT = [
    "=LOVE",
    "+Ultra",
    "-",
    "@x",
    "1-1",
    "007",
    "1E5",
    "3月1日",
    "May 5",
    "TRUE",
    "50%",
    "＝ラブ",
    "'71",
]
TEXT = [
    '"Heroes"',
    'Say "Yes"',
    "I, Robot",
    "Steins;Gate",
    "a\tb",
    "A\\u0041",
    "AC/DC",
    "𠮷野家",
    "AKB48",
    "*",
]
ENTRIES = [
    {"title": "FIFAワールドカップ", "type": "Game", "qid": "Q19317", "lead": "サッカーの大会:\t4年に\n1度。"},
    {"title": "W杯", "type": "Game", "redirect_to": "FIFAワールドカップ", "reading": "だぶりゅー はい"},
    {
        "title": "月見里凪沙",
        "type": "Person",
        "confidence": 1.0,
        "source": "seed",
        "reading": "やまなし なぎさ",
    },
    {"title": "青空電機製作所 (企業)", "type": "Company", "confidence": 0.12341},
    {"title": "イコラブ", "redirect_to": "=LOVE"},
    *({"title": title, "type": "Date" if "月" in title else "Music"} for title in NOT_TEXT + TEXT),
]
TITLES = [entry["title"] for entry in ENTRIES]
NAMES = [title.removesuffix(" (企業)") for title in TITLES]
FIELDS = ["title", "type", "confidence", "page_id", "qid", "redirect_to", "source"]
RECORDS = [
    {field: entry[field] for field in FIELDS} | {"confidence": round(entry["confidence"], 4)}
    for entry in ListedKb(ENTRIES).entries
]


@pytest.fixture
def exported(tmp_path):
    def write(format, kb=None):
        path = tmp_path / f"dictionary.{format}"
        export(kb or ListedKb(ENTRIES), path, format=format)
        return path

    return write


def json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def csv_rows(content, **dialect):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""), **dialect))


def test_jsonl_has_exactly_the_entry_fields(exported):
    records = json_lines(exported("jsonl"))
    assert records == RECORDS
    assert all(list(record) == FIELDS and isinstance(record["confidence"], float) for record in records)


@pytest.mark.parametrize("format", ["tsv", "jsonl", "parquet"])
def test_duckdb_reads_the_same_entries(exported, format):
    rows = duckdb.sql(f"SELECT {', '.join(FIELDS)} FROM '{exported(format)}'").fetchall()
    assert [dict(zip(FIELDS, row, strict=True)) for row in rows] == RECORDS


def test_parquet_carries_readings_and_the_attribution(exported):
    table = pq.read_table(exported("parquet"))
    assert table["reading"][2].as_py() == "やまなし なぎさ"
    assert b"CC BY-SA 4.0" in table.schema.metadata[b"attribution"]


def test_csv_guards_just_what_a_spreadsheet_would_convert(exported):
    content = exported("csv").read_bytes()
    rows = csv_rows(content)
    assert content.startswith(b"\xef\xbb\xbf")
    assert [row["title"] for row in rows] == ["'" * (title in NOT_TEXT) + title for title in TITLES]
    assert rows[4]["redirect_to"] == "'=LOVE"


@given(st.lists(st.text(st.sampled_from("\"',;\t\r\n\\=1 a\0\x1fあ😀"), min_size=1), max_size=9))
def test_any_title_survives_in_the_tables(titles):
    def written(format):
        export(ListedKb([{"title": title} for title in titles]), stream := io.BytesIO(), format=format)
        return stream.getvalue()

    assert [row["title"] for row in csv_rows(written("tsv"), delimiter="\t")] == titles
    assert [row["title"].removeprefix("'") for row in csv_rows(written("csv"))] == titles
    assert [json.loads(line)["title"] for line in written("jsonl").splitlines()] == titles


@pytest.mark.parametrize(("format", "version"), [("shinra", 8), ("shinra2022", 9), ("jsonl", None)])
def test_an_export_reads_back_as_labels(exported, format, version):
    labels = list(read_labels(exported(format), version=version))
    assert [(label.name, label.page_id) for label in labels] == [(r["title"], r["page_id"]) for r in RECORDS]
    assert all(record["type"] in label.types for record, label in zip(RECORDS, labels, strict=True))


def test_shinra_has_each_layouts_fields_and_an_id_for_every_class(exported):
    kb = ListedKb([{"title": name, "type": name} for name in CLASSES])
    old, new = json_lines(exported("shinra", kb)), json_lines(exported("shinra2022", kb))
    at = CLASSES.index("Person")
    label = {"ENE_id": "1.1", "ENE_name": "Person", "score": 0.75}
    assert old[at] == {"pageid": at + 1, "title": "Person", "ENEs": [label]}
    assert new[at]["ENEs"] == {"AUTO.ENELINK": [{"prob": 0.75, "ENE": "1.1"}]}
    assert all(record["ENEs"][0]["ENE_id"] for record in old)


def test_sudachi_builds_it_and_finds_the_names(exported, tmp_path):
    import sudachidict_core
    from sudachipy import Config, Dictionary

    system = Path(sudachidict_core.__file__).parent / "resources" / "system.dic"
    built = tmp_path / "user.dic"
    build = [Path(sys.executable).with_name("sudachipy"), "ubuild", "-s", system, "-o", built]
    subprocess.run([*build, exported("sudachi")], check=True, capture_output=True)
    dictionary = Dictionary(config=Config(user=[str(built)]))
    words = dictionary.tokenizer().tokenize("月見里凪沙が青空電機製作所で=LOVEとＷ杯を見た")
    assert [
        (word.surface(), word.user_data(), word.reading_form()) for word in words if word.user_data()
    ] == [
        ("月見里凪沙", "Person", "ヤマナシナギサ"),
        ("青空電機製作所", "Company", "アオゾラデンキセイサクショ"),
        ("=LOVE", "Music", ""),
        ("Ｗ杯", "Game", "ダブリューハイ"),
    ]
    assert words[0].part_of_speech()[:3] == ("名詞", "固有名詞", "人名")
    for name in NAMES:
        assert name in [word.normalized_form() for word in dictionary.lookup(name) if word.user_data()]


def test_mecab_builds_it_and_finds_the_names(exported, tmp_path):
    fugashi, ipadic = pytest.importorskip("fugashi"), pytest.importorskip("ipadic")
    built = tmp_path / "user.dic"
    build = [Path(sys.executable).with_name("fugashi-build-dict"), "-d", ipadic.DICDIR, "-u", built]
    subprocess.run([*build, exported("mecab")], check=True, capture_output=True)
    tagger = fugashi.GenericTagger(f'{ipadic.MECAB_ARGS} -u "{built}"')
    person, _, game, *_ = tagger("月見里凪沙がW杯を見た")
    assert person.feature[:4] == ("名詞", "固有名詞", "人名", "一般")
    assert person.feature[6:] == ("月見里凪沙", "ヤマナシナギサ", "ヤマナシナギサ", "Person", "月見里凪沙")
    assert game.feature[9:] == ("Game", "FIFAワールドカップ")
    for name in NAMES:
        paths = tagger.nbestToNodeList(name, 10)
        assert any(len(path[0].feature) == 11 and path[0].feature[6] == name for path in paths), name


def test_spacy_loads_the_patterns(exported, tmp_path):
    nlp = pytest.importorskip("spacy").blank("xx")
    ruler = nlp.add_pipe("entity_ruler").from_disk(exported("spacy").rename(tmp_path / "patterns.jsonl"))
    assert sorted(pattern["pattern"] for pattern in ruler.patterns) == sorted(NAMES)
    assert [(entity.text, entity.label_, entity.ent_id_) for entity in nlp("青空電機製作所 と W杯").ents] == [
        ("青空電機製作所", "Company", "青空電機製作所 (企業)"),
        ("W杯", "Game", "FIFAワールドカップ"),
    ]


def test_a_qualified_title_lends_its_name_only_where_that_is_safe(exported):
    titles = [
        "愛 (企業)",
        "桜",
        "桜 (企業)",
        "卒業 (甲の企業)",
        "卒業 (乙の企業)",
        "翼 (企業)",
        "旅路 (企業)",
    ]
    entries = [
        *({"title": title, "type": "Company"} for title in titles),
        {"title": "翼 (船)", "type": "Ship"},
    ]
    kb = ListedKb(entries, unlisted={"愛": False, "卒業": True, "翼": True})
    assert json_lines(exported("spacy", kb)) == [
        {"label": "Company", "pattern": "桜", "id": "桜"},
        {"label": "Company", "pattern": "卒業"},
        {"label": "Company", "pattern": "旅路", "id": "旅路 (企業)"},
    ]


@pytest.mark.parametrize("format", ["sudachi", "mecab", "spacy"])
def test_works_named_by_everyday_phrases_are_left_out(exported, format):
    everyday = [
        "会いたかった",
        "お葬式",
        "ある男",
        "言葉にできない",
        "ありがとう",
        "卒業 (曲)",
        "明日があるさ",
    ]
    distinct = ["千と千尋の神隠し", "となりのトトロ", "世界に一つだけの花"]
    written = exported(format, ListedKb([{"title": title} for title in everyday + distinct])).read_text(
        "utf-8"
    )
    assert [title for title in everyday + distinct if title.split()[0] in written] == distinct


def test_synonyms_join_the_names_of_one_thing(exported):
    entries = [
        {"title": "読売ジャイアンツ", "type": "Pro_Sports_Organization"},
        {"title": "読売巨人軍", "type": "Pro_Sports_Organization", "redirect_to": "読売ジャイアンツ"},
        {"title": "闘魂こめて (球団歌)", "redirect_to": "読売ジャイアンツ"},
        {"title": "#A, B=>C (企業)", "type": "Company"},
        {"title": "堺市", "type": "City"},
    ]
    aliases = [(name, "読売ジャイアンツ") for name in ("巨人", "G", "ジャイアンツ", "堺市")] + [
        ("ABC", "#A, B=>C (企業)")
    ]
    assert exported("synonyms", ListedKb(entries, aliases=aliases)).read_text("utf-8").splitlines() == [
        "読売ジャイアンツ, ジャイアンツ, 読売巨人軍",
        r"\#A\, B\=>C, ABC",
    ]


def test_the_starters_aliases_are_exported(exported):
    patterns = {p["pattern"]: p.get("id") for p in json_lines(exported("spacy", load(STARTER)))}
    assert [patterns[name] for name in ("日銀", "スタバ", "NHK")] == [
        "日本銀行",
        "スターバックス",
        "日本放送協会",
    ]


def test_headwords_for_older_sudachi_are_normalised_as_sudachi_does():
    names = [*NAMES, "ＮＨＫ", "ｶﾞﾝﾀﾞﾑ", "ドラゴンクエストⅢ", "㈱山﨑", "すごーーい", "Ça"]
    assert list(map(sudachi.normalizer_from_rules(), names)) == list(map(sudachi.normalizer(), names))


def test_brat_has_a_line_for_each_article_with_its_redirects(exported):
    records = {}
    for line in exported("brat").read_text(encoding="utf-8").splitlines():
        page_id, *fields = line.split("\t")
        records[int(page_id)] = [tuple(field.split(":", 2)) for field in fields]
    assert list(records) == [record["page_id"] for record in RECORDS if not record["redirect_to"]]
    assert records[1] == [
        ("name", "Title", "FIFAワールドカップ"),
        ("name", "Redirect", "W杯"),
        ("attr", "Type", "Game"),
        ("info", "Lead", "サッカーの大会: 4年に 1度。"),
    ]
    names = [text for fields in records.values() for kind, _, text in fields if kind == "name"]
    assert sorted(names) == sorted(title.replace("\t", " ") for title in TITLES)


def test_rdflib_reads_the_hierarchy_and_its_entries(exported):
    rdflib = pytest.importorskip("rdflib")
    from rdflib import DCTERMS, FOAF, SKOS, Literal, Namespace

    graph = rdflib.Graph().parse(exported("skos"), format="turtle")
    ene, terms = Namespace("urn:enelink:ene7:"), Namespace("urn:enelink:terms:")
    entries = {str(graph.value(entry, SKOS.prefLabel)): entry for entry in graph.subjects(terms.pageId)}
    assert sorted(entries) == sorted(TITLES)
    assert all(graph.value(ene[leaf], SKOS.broader) == ene[PARENT[leaf]] for leaf in LEAVES if PARENT[leaf])
    assert (ene.Person, SKOS.prefLabel, Literal("人名", lang="ja")) in graph
    cup = entries["FIFAワールドカップ"]
    assert ene.Event in graph.transitive_objects(cup, SKOS.broader)
    assert str(graph.value(cup, SKOS.exactMatch)) == "http://www.wikidata.org/entity/Q19317"
    assert graph.value(entries["W杯"], terms.redirectTo) == cup
    assert str(graph.value(entries["イコラブ"], FOAF.page)) == "https://ja.wikipedia.org/wiki/%3DLOVE"
    assert "by-sa/4.0" in graph.value(ene.scheme, DCTERMS.license)
