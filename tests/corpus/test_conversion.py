from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from enelink.corpus.annotated import Annotated
from enelink.corpus.conversion import convert
from enelink.corpus.documents import Document, Mention
from enelink.corpus.neleval import read_neleval
from enelink.corpus.reading import read_annotated, read_documents
from enelink.errors import EnelinkError

NAMES = {"jsonl": "out.jsonl", "brat": "out", "inline": "out.xml", "conll": "out.conll", "neleval": "out.tab"}
PIECES = [
    "堺",
    "a",
    "😀",
    " ",
    "\t",
    "\r",
    "\n",
    "\u2028",
    "\ufeff",
    "&lt;",
    "<City>",
    "</TEXT>",
    "#",
    "U+0020",
]


@st.composite
def documents(draw):
    text = "".join(draw(st.lists(st.sampled_from(PIECES), max_size=12)))
    cuts = sorted(draw(st.lists(st.integers(0, len(text)), max_size=8)))
    titles = st.sampled_from([None, "堺市", "NIL (曲)", "A & B", "C#", "#1 a_b%20", "Wikipedia:12", "12"])
    types = st.sampled_from([None, "City", "my label", "my_label", 'a%20\u3000"b'])
    spans = [(a, b) for a, b in zip(cuts[::2], cuts[1::2], strict=False) if a < b]
    return Document(text, [Mention(a, b, text[a:b], draw(types), draw(titles)) for a, b in spans], "d")


def corpus(*documents):
    return [Annotated(document, Path("source")) for document in documents]


@pytest.mark.parametrize("format_", NAMES)
@given(document=documents())
def test_texts_and_offsets_survive_every_format(tmp_path_factory, format_, document):
    out = tmp_path_factory.mktemp("converted") / NAMES[format_]
    convert(corpus(document), format_, out)
    [read] = read_neleval([out], corpus(document), "utf-8") if format_ == "neleval" else read_annotated([out])
    kept = 4 if format_ in ("inline", "conll") else 6
    assert read.document.text == document.text
    assert [m[:kept] for m in read.document.mentions] == [m[:kept] for m in document.mentions]


@pytest.mark.parametrize("format_", ["brat", "neleval"])
@pytest.mark.parametrize("link", [(None, 12, None), (None, None, "Q5")])
def test_a_link_that_is_only_an_id_survives(tmp_path, format_, link):
    source, out = corpus(Document("堺", [Mention(0, 1, "堺", "City", *link)], "d")), tmp_path / NAMES[format_]
    assert convert(source, format_, out).keys() <= {"texts"}
    [read] = read_neleval([out], source, "utf-8") if format_ == "neleval" else read_annotated([out])
    assert read.document == source[0].document


def test_what_a_format_cannot_hold_is_counted(tmp_path):
    mentions = [Mention(0, 3, "堺高校", "School", "堺高校", 4), Mention(0, 1, "堺"), Mention(2, 4, "校へ")]
    source = corpus(Document("堺高校へ", mentions))
    assert {name: convert(source, name, tmp_path / out) for name, out in NAMES.items()} == {
        "jsonl": {},
        "brat": {},
        "inline": {"links": 1, "mentions that cross another": 1},
        "conll": {"links": 1, "mentions that overlap another": 2},
        "neleval": {"texts": 1, "page and Wikidata ids": 1},
    }
    assert (tmp_path / "out.tab").read_text(encoding="utf-8").startswith("1\t0\t2\t堺高校\t1.0\tSchool\n")


def test_sections_and_open_mentions_survive_json_lines(tmp_path):
    document = Document("堺津", [Mention(0, 1, "堺", "City", "堺市", 4), Mention(1, 2, "津", "City")], "d")
    convert([Annotated(document, Path(), 1, frozenset({1}), {0: "歴史"})], "jsonl", tmp_path / "a.jsonl")
    convert(read_annotated([tmp_path / "a.jsonl"]), "brat", tmp_path / "brat")
    [read] = read_annotated([tmp_path / "brat"])
    assert (read.document, read.unanswered, read.sections) == (document, {1}, {0: "歴史"})


def test_any_id_names_a_file_of_its_own_inside_the_folder(tmp_path):
    ids = ["../up", "/top", "a", "A", "a", "a~2", "", ".hidden", "annotators/x", "長" * 300, "a\0b", "x.ann"]
    convert(corpus(*(Document(str(n), [], id_) for n, id_ in enumerate(ids))), "brat", tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert sorted(int(d.text) for d in read_documents([tmp_path / "out"])) == list(range(len(ids)))


def test_other_work_is_not_overwritten(tmp_path):
    (tmp_path / "d.ann").write_text("#1\tnote")
    with pytest.raises(EnelinkError, match="exists and differs"):
        convert(corpus(Document("堺", [], "d")), "brat", tmp_path)
    assert (tmp_path / "d.ann").read_text() == "#1\tnote"


def test_conll_of_words_from_other_tools(tmp_path):
    (tmp_path / "a.conll").write_text(
        "New 名詞 B-City\nYork 名詞 I-City\n堺 名詞 S-City\nへ 助詞 O\n\n津 I-City", "utf-8"
    )
    found = [(d.text, [m.text for m in d.mentions]) for d in read_documents([tmp_path / "a.conll"])]
    assert found == [("New York堺へ", ["New York", "堺"]), ("津", ["津"])]
