"""What templates, their redirects and `page_props` say of a page, as the knowledge base has it."""

import pytest
from commands import succeeds
from dumps import write_dump
from mirror import sql_dump

import enelink
from enelink.build.pipeline import Inputs, build

PAGES = {
    "青葉 (一覧)": "'''青葉'''は、日本の漫画作品。[[Category:同名の作品]]",
    "若葉": "'''若葉'''\n* [[青葉 (一覧)]]",
    "双葉 (曖昧さ回避)": "'''双葉'''\n* [[若葉]]",
    "ミナモ商事": "'''ミナモ商事'''は、日本の企業。[[若葉]]{{Disambiguation needed}}にある。",
    "IPhone": "{{小文字}}'''iPhone'''は、Appleのスマートフォン。",
    "EBay": "{{DISPLAYTITLE:eBay}}'''eBay'''は、アメリカ合衆国の企業。[[iPhone]]を売る。",
    "IPhone端末": "#REDIRECT [[iPhone]]",
    "Apple iPhone": "#REDIRECT [[iPhone]]",
    "ソラニワ": "{{停車場の箱|名=ソラニワ}}'''ソラニワ'''。",
    "三葉": "'''三葉'''\n* [[若葉]]\n{{同名}}",
    "Template:停車場の箱": "#REDIRECT [[Template:駅の箱]]",
    "Template:駅の箱": "#REDIRECT [[Template:駅情報]]",
    "Template:同名": "#REDIRECT [[Template:Aimai]]",
    "Template:輪": "#REDIRECT [[Template:輪]]",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marks")
    rows = ["(1,'wikibase_item','Q1')", "(2,'disambiguation','')", "(3,'wikibase_item','Q3')"]
    (folder / "props").write_bytes(sql_dump("page_props", ["pp_page", "pp_propname", "pp_value"], rows))
    return build(Inputs([write_dump(folder / "dump.xml", PAGES)], folder / "props"), folder / "kb")


def test_page_props_decides_what_is_a_disambiguation_page_where_it_knows_the_page(folder):
    kb = enelink.load(folder)
    assert [kb.entity(title).disambiguation for title in list(PAGES)[:4]] == [False, True, True, False]
    assert kb.entity("ミナモ商事").type == "Company"


def test_template_redirects_are_followed(folder):
    kb = enelink.load(folder)
    assert kb.entity("ソラニワ").type == "Station"
    assert kb.entity("三葉").disambiguation


def test_titles_keep_their_small_first_letter(folder):
    kb = enelink.load(folder)
    assert {kb.entity(written).title for written in ("IPhone", "iPhone")} == {"iPhone"}
    assert kb.entity("IPhone端末").title == "iPhone端末"
    assert kb.entity("Apple iPhone").redirect_to == "iPhone"
    assert [mention.title for mention in kb.link("eBayで買った。").mentions] == ["eBay"]
    for format in ("tsv", "spacy"):
        exported = succeeds("export", "--kb", folder, "--format", format, "--threshold", 0).stdout
        assert "iPhone" in exported and "eBay" in exported
        assert "IPhone" not in exported and "EBay" not in exported
