"""Each sentence of the pages has its Japanese."""

import json
import re
from pathlib import Path

import lxml.html

import enelink.web
from enelink.linking.options import METHODS
from enelink.web.annotate.links import Fate

WEB = Path(enelink.web.__file__).parent
JAPANESE = json.loads((WEB / "shared/ja.json").read_bytes())
SAME_IN_BOTH = {"enelink", "API", "NIL", "Ctrl+Enter", *METHODS}
WORDING = "//body//*[not(self::kbd or self::textarea)]/text() | //@title | //@placeholder | //@aria-label"


def test_each_sentence_is_translated_and_none_is_left_over():
    scripts = "".join(path.read_text("utf-8") for path in WEB.rglob("*.js"))
    sentences = {*re.findall(r'\bsay\("([^"]+)"', scripts), *Fate}
    for path in WEB.rglob("*.html"):
        found = lxml.html.document_fromstring(path.read_text("utf-8").replace("<header>", "<body><header>"))
        sentences |= {text.strip() for text in found.xpath(WORDING) if re.search("[a-z]", text)}
    assert sentences - SAME_IN_BOTH - JAPANESE.keys() == set()
    server = "".join(path.read_text("utf-8") for path in WEB.rglob("*.py"))
    assert [english for english in JAPANESE.keys() - sentences if english not in server] == []


def test_a_translation_has_the_same_blanks():
    for english, japanese in JAPANESE.items():
        assert set(re.findall(r"\{\w+\}", english)) == set(re.findall(r"\{\w+\}", japanese))
