import pytest

from enelink.corpus.inline import parse_inline
from enelink.corpus.reading import read_documents
from enelink.errors import EnelinkError


@pytest.mark.parametrize(
    ("marked", "text", "spans"),
    [
        ("😀<Person>田中</Person>さん", "😀田中さん", [(1, 3, "Person")]),
        ("<School><City>堺</City>高校</School>", "堺高校", [(0, 3, "School"), (0, 1, "City")]),
        ("<速報>A&B &lt;1<2 <人名>林</人名>", "<速報>A&B <1<2 林", [(13, 14, "人名")]),
        ('<rejectedBlock type="図" />a<City x="1">堺</City><City></City>', "a堺", [(1, 2, "City")]),
    ],
)
def test_tags_become_mentions(marked, text, spans):
    document = parse_inline(marked)
    assert (document.text, [(m.start, m.end, m.type) for m in document.mentions]) == (text, spans)


def test_each_text_block_is_a_document(tmp_path):
    path = tmp_path / "a.xml"
    path.write_bytes("<ID>x</ID>\r\n<TEXT>\r\n一\r\n二\r\n</TEXT>\r\n<TEXT><City>堺</City></TEXT>".encode())
    assert [(d.id, d.text) for d in read_documents([path])] == [("x", "一\r\n二"), ("a-2", "堺")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<TEXT>\n\n<City>堺\n</TEXT>", "line 3: <City> is never closed"),
        ("\n<Cty>堺</City>", "line 2: </City> closes no <City>"),
        ("<TEXT>\n<TEXT>", "line 2: <TEXT> tags do not pair up"),
        ("<TEXT>堺", "line 1: <TEXT> is never closed"),
    ],
)
def test_a_broken_tag_names_its_line(tmp_path, content, message):
    (tmp_path / "a.xml").write_text(content, encoding="utf-8")
    with pytest.raises(EnelinkError, match=message):
        list(read_documents([tmp_path / "a.xml"]))
