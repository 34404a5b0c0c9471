"""A user's own entities and corrections."""

import json
import pickle

import pytest
from commands import succeeds
from hypothesis import given, settings
from hypothesis import strategies as st

import enelink
from enelink import Document, EnelinkError, Mention
from enelink.kb.locations import STARTER
from enelink.linking.own.names import keys_of

HEADER = "name,type,aliases,id,article,context\n"


@pytest.fixture
def load(tmp_path):
    def with_rows(*tables, header=HEADER, kb=STARTER):
        paths = [tmp_path / f"own{number or ''}.csv" for number in range(len(tables))]
        for path, rows in zip(paths, tables, strict=True):
            path.write_text(header + rows, "utf-8")
        return enelink.load(kb, entities=paths)

    return with_rows


def ids(base, text, **options):
    return [(m.text, m.id) for m in base.link(text, **options).mentions if m.id]


def titles(base, text, **options):
    return {m.text: m.title for m in base.link(text, **options).mentions}


@pytest.mark.parametrize("method", ["default", "dictionary"])
def test_they_are_found_by_any_name_and_outrank_articles(load, method):
    base = load("ホゲテック,Company,HGT|ほげ社,c-1\nパリ,Product_Other,,007\n京都,Dish\n")
    found = base.link("ＨＧＴがパリを東京都で発売した。", method=method).mentions
    assert [(m.text, m.type, m.title, m.id) for m in found] == [
        ("ＨＧＴ", "Company", "ホゲテック", "c-1"),
        ("パリ", "Product_Other", "パリ", "007"),
        ("東京都", "Province", "東京都", None),
    ]
    assert (found[1].page_id, found[1].url) == (None, None)
    assert base.link(Document("ほげ社", [Mention(0, 3, "")]), given=True).mentions[0].id == "c-1"
    assert base.type_of("hgt")[0].title == "ホゲテック"


FORMS = [
    "株式会社青葉技研",
    "(株)青葉技研",
    "青葉技研",
    "青葉技研（株）",
    "㈱青葉技研",
    "株式会社　青葉技研",
    "青葉技研株式会社",
]


@pytest.mark.parametrize("listed", FORMS)
def test_legal_forms_make_no_other_name(load, listed):
    base = load(f"{listed},Company,,c-1\n")
    for written in FORMS:
        assert ids(base, f"昨日、{written}に発注した。") == [(written, "c-1")]
    assert [row["enelink_id"] for row in base.match(FORMS)] == ["c-1"] * len(FORMS)


def test_but_another_form_is_another_company(load):
    base = load("株式会社青葉技研,Company,,1\n有限会社青葉技研,Company,,2\n青葉技研株式会社,Company,,3\n")
    names = ["(株)青葉技研", "(有)青葉技研", "青葉技研㈱", "合同会社青葉技研", "青葉技研"]
    assert [row["enelink_id"] for row in base.match(names)] == ["1", "2", "3", None, None]
    assert ids(base, "有限会社青葉技研を訪ねた。青葉技研は黒字だ。") == [
        ("有限会社青葉技研", "2"),
        ("青葉技研", "2"),
    ]


def test_a_company_may_be_called_by_its_name_and_sha(load):
    base = load("株式会社ミライテック,Company,,1\n")
    assert [id_ for _, id_ in ids(base, "ミライテック社の製品を買う。")] == ["1"]


def test_old_kanji_tell_rows_apart_only_where_both_are_listed(load):
    base = load("渡邊技研,Company,,1\n渡辺技研,Company,,2\n")
    assert [row["enelink_id"] for row in base.match(["渡邊技研", "渡辺技研", "渡邉技研"])] == ["1", "2", None]


def test_names_are_read_as_texts_are(load):
    base = load('髙橋ﾎｹﾞ工務店,Company,,1\n"Hogetech Co., Ltd.",Company,,2\n')
    assert ids(base, "高橋ホゲ工務店とHOGETECHの契約") == [("高橋ホゲ工務店", "1"), ("HOGETECH", "2")]
    assert ids(base, "髙橋ホゲ工務店とHogetech, Inc.の契約") == [
        ("髙橋ホゲ工務店", "1"),
        ("Hogetech, Inc.", "2"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("大阪の青葉商事に送る。", ["1"]),
        ("青葉商事に送る。住所は博多だ。", ["2"]),
        ("大阪は雨だ。福岡の青葉商事に送る。", ["2"]),
        ("大阪の青葉商事と福岡の青葉商事が合併した。", ["1", "2"]),
        ("青葉商事（福岡）と青葉商事（大阪）が合併した。", ["2", "1"]),
        ("京都の青葉商事に送る。", ["3"]),
        ("東京都の青葉商事に送る。", []),
        ("青葉商事に送る。", []),
        ("大阪と福岡の青葉商事に送る。", []),
        ("大阪は雨だ。" + "それはそれとして、" * 15 + "青葉商事に送る。", []),
    ],
)
def test_context_decides_between_rows_that_share_a_name(load, text, expected):
    base = load("青葉商事,Company,,1,,大阪\n青葉商事,Company,,2,,福岡|博多\n青葉商事,Company,,3,,京都\n")
    assert [id_ for _, id_ in ids(base, text)] == expected


def test_with_nothing_to_decide_by_there_is_no_id(load):
    base = load("青葉商事,Company,,1\n青葉商事,Company,,2\n赤松商事,Company,,3\n", "赤松商事,Company,,3\n")
    found = base.link("青葉商事と赤松商事に送る。").mentions
    assert [(m.text, m.id) for m in found] == [("青葉商事", None), ("赤松商事", "3")]


def test_context_stays_in_its_document_or_row(load):
    base = load("青葉商事,Company,,1,,大阪\n青葉商事,Company,,2,,福岡\n")
    assert not any(m.id for d in base.link_many(["大阪", "青葉商事に送る。"]) for m in d.mentions)
    rows = [{"name": "青葉商事", "住所": place} for place in ("福岡市中央区", "大阪市北区", "")]
    assert [row["enelink_id"] for row in base.match(rows)] == ["2", "1", None]


@pytest.mark.parametrize("method", ["default", "dictionary"])
@pytest.mark.parametrize("listed", ["さくら", "株式会社さくら"])
def test_an_everyday_word_stays_one(load, listed, method):
    base = load(f"{listed},Company,,1\n株式会社情報システム,Company,,2\n株式会社これから,Company,,3\n")
    assert ids(base, "さくらが咲いた。これから情報システムを学ぶ。", method=method) == []
    assert ids(base, "株式会社さくらに発注した。", method=method) == [("株式会社さくら", "1")]
    assert ids(base, "株式会社さくらの庭で、さくらが咲いた。", method=method) == [("株式会社さくら", "1")]
    assert next(base.match(["さくら"]))["enelink_id"] == "1"


def test_a_company_is_not_the_person_or_place_that_it_is_named_after(load):
    base = load("株式会社田中,Company,,1\n有限会社名古屋,Company,,2\n")
    assert ids(base, "田中さんは名古屋に住んでいる。") == []
    assert next(base.match(["田中"], types="Person"))["enelink_id"] is None


def test_a_row_with_an_article_keeps_its_ids_and_gives_its_own(load, kb, kb_path):
    article = kb.entity("名古屋市")
    base = load("中部支社,,,b-1,名古屋市\n", kb=kb_path)
    given_span = Document("名古屋に行く。", [Mention(0, 3, "", "City")])
    for mention in base.link("中部支社に行く。").mentions[0], base.link(given_span, given=True).mentions[0]:
        assert mention[3:8] == ("City", "名古屋市", article.page_id, article.qid, article.url)
        assert mention.id == "b-1"
    assert base.type_of("中部支社")[0] == article._replace(id="b-1", confidence=1.0)


@pytest.mark.parametrize("method", ["default", "dictionary"])
def test_the_articles_other_names_get_the_id(load, method):
    base = load("トヨタ自動車株式会社,Company,,c-1,https://ja.wikipedia.org/wiki/トヨタ自動車\n")
    assert ids(base, "トヨタが新車を発表した。", method=method) == [("トヨタ", "c-1")]


def test_a_correction_holds_always_or_near_its_words(load):
    base = load("マック,,,,マクドナルド\nマック,,,,Apple,パソコン iphone\n")
    assert titles(base, "マックに行く。")["マック"] == "マクドナルド"
    assert titles(base, "ＩＰｈｏｎｅをマックにつなぐ。")["マック"] == "Apple"


def test_a_correction_and_a_list_may_be_two_files(load):
    [mention] = (
        load("青葉,Company,,c-1\n", "青葉,,,,トヨタ自動車\n")
        .link(Document("青葉", [Mention(0, 2, "")]), given=True)
        .mentions
    )
    assert (mention.title, mention.id) == ("トヨタ自動車", "c-1")


@pytest.mark.parametrize("method", ["default", "dictionary"])
def test_an_ignored_string_is_never_a_mention(load, method):
    base = load("東京,Ignored\n今日,Ignored\n100円,Ignored\n北海道,Ignored,,,,バター\n")
    assert list(titles(base, "今日は東京から北海道へ100円で行く。", method=method)) == ["北海道"]
    assert list(titles(base, "東京大学の教室。", method=method))[:1] == ["東京大学"]
    assert "北海道" not in titles(base, "バターは北海道の物だ。", method=method)
    assert base.search("東京")[0].type != "Ignored"
    assert base.link(Document("東京", [Mention(0, 2, "")]), given=True).mentions[0][3:5] == ("Ignored", None)


@pytest.mark.parametrize(
    "table",
    [
        "名前,種類,別名,ID\n青葉技研,Company,AGK,007\n",
        "顧客一覧\n\n顧客ID,会社名,種別,略称\n007,青葉技研,企業,AGK\n",
        "\ufeffコード;名称;タイプ;別名\r\n007;青葉技研;会社;AGK\r\n;;;\r\n",
    ],
)
def test_japanese_headers(load, table):
    [entity] = load(table, header="").type_of("AGK")
    assert (entity.title, entity.type, entity.id) == ("青葉技研", "Company", "007")


def test_a_name_and_a_type_need_no_header(load):
    assert load("青葉技研,Company\n", header="").type_of("青葉技研")[0].type == "Company"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("会社名,顧客ID\n青葉技研,1\n", "no column is headed 'type'"),
        ("お客様,連番\n青葉技研,1\n", "no column is headed 'name'"),
        ("お客様,連番,type\n青葉技研,1,Company\n", "no column is headed 'name'"),
        (HEADER + "甲社,Company\n乙社,Compny\n", "3.*did you mean 'Company'"),
        (HEADER + "甲社,Company\n乙社,Organization\n", "3.*not a leaf"),
        (HEADER + "甲社,Company\n乙社,,,,ない記事\n", "3.*no type.*ない記事"),
        (HEADER + "甲社,Company\n,Company\n", "3.*no name"),
        (HEADER + f"甲社,Company,{'あ' * 81}\n", "2.*at most 80"),
        (HEADER, "no entities"),
    ],
)
def test_a_bad_table_is_named(load, table, message):
    with pytest.raises(EnelinkError, match=rf"own\.csv.*{message}"):
        load(table, header="")


def test_an_article_that_the_base_lacks_is_announced(load, capsys):
    [mention] = load("青葉技研,Company,,1,青葉技研工業\n").link("青葉技研へ").mentions
    assert (mention.title, mention.url, mention.id) == ("青葉技研工業", None, "1")
    assert "lacks the article '青葉技研工業'" in capsys.readouterr().err


def test_a_worker_unpacks_the_list_once(load):
    packed = pickle.dumps(load("青葉技研,Company,,1\n").own_entities)
    assert pickle.loads(packed) is pickle.loads(packed)
    assert pickle.loads(packed).named("(株)青葉技研")[0].id == "1"


@settings(derandomize=True)
@given(
    st.lists(
        st.lists(st.sampled_from([*"あ青 Aｱﾞ・\0\n<>(", "株式会社", "(株)", " Inc.", "<a ", "&amp;"])).map(
            "".join
        )
    )
)
def test_a_names_key_does_not_depend_on_its_neighbours(names):
    assert keys_of(names) == [keys_of([name])[0] for name in names]


def test_the_option_may_be_repeated(tmp_path):
    (tmp_path / "a.csv").write_text("name,type,id\n青葉技研,Company,1\n", "utf-8")
    (tmp_path / "b.csv").write_text("name,type\n東京,Ignored\n", "utf-8")
    options = "--entities", tmp_path / "a.csv", "--entities", tmp_path / "b.csv"
    record = json.loads(succeeds("link", "--text", "東京の青葉技研へ", *options).stdout)
    assert [(m["text"], m["id"]) for m in record["mentions"]] == [("青葉技研", "1")]
