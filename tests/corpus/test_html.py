import subprocess
import sys

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

import enelink
from enelink import Document, Mention
from enelink.corpus.html import picture
from enelink.kb.locations import STARTER

MARKUP = '"><script>alert(1)</script>&amp;'


def without_labels(document):
    tree = lxml.html.fromstring(picture(document))
    for label in list(tree.iter("small")):
        label.drop_tree()
    return tree


def test_a_mention_shows_its_type_and_article():
    mention = Mention(0, 3, "名古屋", "City", "名古屋市", url="https://ja.wikipedia.org/wiki/名古屋市")
    tree = lxml.html.fromstring(picture(Document("名古屋で", [mention])))
    assert tree.find(".//mark").text_content() == "名古屋City 名古屋市"
    assert tree.find(".//a").get("href") == mention.url


@pytest.mark.parametrize(
    ("url", "links"), [("javascript:alert(1)", []), (f"https://a/{MARKUP}", [f"https://a/{MARKUP}"])]
)
def test_users_text_stays_text(url, links):
    document = Document(
        MARKUP * 3, [Mention(len(MARKUP), 2 * len(MARKUP), MARKUP, MARKUP, MARKUP, url=url)], MARKUP
    )
    tree = lxml.html.fromstring(picture(document))
    assert {element.tag for element in tree.iter()} <= {"div", "mark", "small", "b", "a"}
    assert tree.text_content().count(MARKUP) == 6
    assert tree.xpath("//a/@href") == links


def test_nested_and_crossing_mentions():
    mentions = [Mention(3, 6, "学病院"), Mention(0, 2, "東京"), Mention(0, 4, "東京大学")]
    marks = without_labels(Document("東京大学病院", mentions)).iter("mark")
    assert [mark.text_content() for mark in marks] == ["東京大学", "東京", "病院"]


@given(
    st.text("<&東😀a", min_size=10, max_size=10),
    st.lists(st.sets(st.integers(0, 10), min_size=2, max_size=2)),
)
def test_the_text_is_drawn_once_and_so_is_each_mention(text, spans):
    tree = without_labels(Document(text, [Mention(*sorted(span), "") for span in spans]))
    assert tree.text_content() == text
    assert len(list(tree.iter("mark"))) == len(spans)


def test_the_command_and_a_notebook_draw_the_same():
    text = "名古屋でW杯の予選が開かれた。"
    command = [sys.executable, "-m", "enelink", "link", "--kb", STARTER, "--format", "html", "--text", text]
    page = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    document = enelink.load(STARTER).link(text)
    assert "<mark" in picture(document)
    assert picture(document) in page
    assert picture(document) in document._repr_html_()
    assert not lxml.html.fromstring(page).xpath("//*[@src] | //link")
