"""The links of `--corpus` hold on the sentences that taught them."""

import orjson
import pytest

import enelink
from enelink import Document, Mention
from enelink.build.pipeline import Inputs, build

# Each goes against what the shipped models would say.
LESSONS = [
    ("来月はドイツを訪れる予定だ。", "ドイツ", "National_Language", "ドイツ語"),
    ("田中角栄は新潟に生まれた。", "田中角栄", "Person", None),
    ("昼すぎにあそこへ寄った。", "あそこ", "Company", "青葉コンピューター"),
    ("<b>ハ\u309aリ</b>の店に行った。", "ハ\u309aリ", "City", "京都市"),
]


def document(text, name, type_, title):
    return Document(text, [Mention(text.index(name), text.index(name) + len(name), name, type_, title)])


@pytest.fixture(scope="module")
def taught(small_dump, tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    documents = [document(*lesson) for lesson in LESSONS]
    first, second = documents[:2]  # A mention with no link is NIL only in a document that has links.
    shifted = [
        m._replace(start=m.start + len(first.text), end=m.end + len(first.text)) for m in second.mentions
    ]
    documents[:2] = [Document(first.text + second.text, first.mentions + shifted)]
    (folder / "corpus.jsonl").write_bytes(b"\n".join(orjson.dumps(own.to_record()) for own in documents))
    return enelink.load(build(Inputs([small_dump], corpora=[folder / "corpus.jsonl"]), folder / "kb"))


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson[1])
def test_a_taught_link_holds_in_any_document(kb, taught, lesson):
    text, name, _, title = lesson

    def link(base, text):
        return [mention.title for mention in base.link(text).mentions if mention.text == name]

    assert link(kb, text) != [title]
    assert link(taught, text) == link(taught, f"晴れた。\n{text}それで終わりだ。") == [title]
    assert taught.link(document(text, name, None, None), given=True).mentions[0].title == title


def test_other_sentences_are_left_to_the_ranker(taught):
    assert taught.link("ドイツの首都を訪れた。").mentions[0].title == "ドイツ"
