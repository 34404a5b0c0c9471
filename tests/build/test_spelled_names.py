import io

from commands import succeeds
from dumps import write_dump
from mirror import sql_dump

import enelink
from enelink.exports import export


def test_a_build_keeps_aliases_well_attested_anchors_and_english_titles(tmp_path):
    pages = {
        "青葉電機製作所": "'''青葉電機製作所'''（略称: '''ADSK'''）は、日本の企業である。",
        "若葉電機": "'''若葉電機'''は、日本の企業である。[[青葉電機製作所|かの会社]]と競う。",
    }
    for number in range(6):
        either = ("青葉電機製作所", "若葉電機")[number % 2]
        pages[f"製品{number}"] = f"[[青葉電機製作所|アオデン]]が作り、[[{either}|葉電]]が売る。"
    (tmp_path / "langlinks").write_bytes(
        sql_dump("langlinks", ["ll_from", "ll_lang", "ll_title"], ["(1,'en','Aoba Electric')"])
    )
    dump = write_dump(tmp_path / "ja.xml", pages)
    succeeds("build", dump, "--langlinks", tmp_path / "langlinks", "--out", tmp_path / "kb")
    kb = enelink.load(tmp_path / "kb")
    assert sorted(kb.aliases()) == [("ADSK", "青葉電機製作所"), ("アオデン", "青葉電機製作所")]
    assert [kb.entity(title).english_title for title in list(pages)[:2]] == ["Aoba Electric", None]
    export(kb, stream := io.BytesIO(), format="skos", threshold=0, all_classes=True)
    assert b'skos:altLabel "Aoba Electric"@en' in stream.getvalue()
