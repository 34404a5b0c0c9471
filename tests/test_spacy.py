import pickle
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, DocBin

import enelink
from enelink import Document, EnelinkError, Mention
from enelink.ene.hierarchy import leaves_of
from enelink.kb.locations import STARTER

TEXTS = [
    "名古屋でW杯の予選が開かれた。",
    "",
    " ",
    " 😀 New York と  楽天は\r\n2020年に東京で 会った。 ",
    "夏目漱石は松山で教えた。日米の首脳が会った。",
]


@pytest.fixture(scope="module")
def starter():
    return enelink.load(STARTER)


def linking(nlp, **config):
    nlp.add_pipe("enelink", config={"kb": str(STARTER)} | config)
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return linking(spacy.blank("ja"), candidates=2)


def entities(doc):
    return [(ent.start_char, ent.end_char, ent.label_, ent.kb_id_) for ent in doc.ents]


def as_entities(document):
    return [(m.start, m.end, m.type, m.title or "NIL") for m in document.mentions]


def check(docs, starter):
    for doc, expected in zip(docs, starter.link_many(TEXTS, candidates=2), strict=True):
        assert entities(doc) == as_entities(expected)
        assert doc._.enelink == expected
        assert [ent._.enelink for ent in doc.ents] == expected.mentions


def test_one_by_one_and_in_batches_it_answers_as_the_library(nlp, starter):
    assert nlp(TEXTS[0]).ents
    assert nlp(TEXTS[0])[:3]._.enelink is None
    check(map(nlp, TEXTS), starter)
    check(nlp.pipe(TEXTS, batch_size=2), starter)


def test_several_processes(nlp, starter):
    check(nlp.pipe(TEXTS, n_process=2, batch_size=2), starter)


def test_pickling(nlp, starter):
    component = pickle.loads(pickle.dumps(nlp.get_pipe("enelink")))
    check(component.pipe(map(nlp.make_doc, TEXTS)), starter)


def test_docs_keep_their_links_on_disk(nlp, starter):
    saved = DocBin(docs=nlp.pipe(TEXTS), store_user_data=True).to_bytes()
    check(DocBin().from_bytes(saved).get_docs(spacy.blank("ja").vocab), starter)


def test_a_saved_pipeline_loads_without_importing_enelink(nlp, starter, tmp_path):
    nlp.to_disk(tmp_path)
    check(linking(spacy.blank("ja"), candidates=2).from_disk(tmp_path).pipe(TEXTS), starter)
    program = "import spacy, sys; print(ascii([e.kb_id_ for e in spacy.load(sys.argv[1])(sys.argv[2]).ents]))"
    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path, TEXTS[0]], text=True)
    assert printed.strip() == ascii([ent.kb_id_ for ent in nlp(TEXTS[0]).ents])


@pytest.mark.parametrize(
    "annotation",
    [{}, {"sent_starts": [True, False, True, False]}, {"heads": [1, 1, 3, 3], "deps": ["obl", "ROOT"] * 2}],
)
def test_tokens_are_split_at_mentions_and_sentences_stay(nlp, starter, annotation):
    words = ["今日は名古屋と大阪で", "会う。", "東京へ", "行く。"]
    doc = nlp(Doc(nlp.vocab, words, spaces=[False] * 4, **annotation))
    assert doc.text == "".join(words)
    assert len(doc) > len(words)
    assert entities(doc) == as_entities(starter.link(doc.text))
    assert doc.has_annotation("DEP") == ("deps" in annotation)
    if not annotation:
        doc = spacy.pipeline.Sentencizer(punct_chars=["会う。"])(doc)
    assert [sentence.text for sentence in doc.sents] == ["今日は名古屋と大阪で会う。", "東京へ行く。"]


def with_ruler(**config):
    nlp = spacy.blank("ja")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "LOC", "pattern": "名古屋", "id": "mine"}])
    return linking(nlp, **config)


def test_earlier_entities_are_linked_and_keep_their_labels(starter):
    nlp = with_ruler()
    doc = nlp(TEXTS[0])
    [mention] = starter.link(Document(TEXTS[0], [Mention(0, 3, "名古屋", "LOC")]), given=True).mentions
    assert entities(doc) == [(0, 3, "LOC", mention.title)]
    assert (doc.ents[0].id_, doc.ents[0]._.enelink) == ("mine", mention)
    assert nlp(TEXTS[4]).ents == ()


def test_given_false_replaces_earlier_entities(starter):
    assert entities(with_ruler(given=False)(TEXTS[0])) == as_entities(starter.link(TEXTS[0]))


def test_own_entities_give_their_id(tmp_path):
    path = tmp_path / "entities.csv"
    path.write_text("name,type,aliases,id\n青葉技研,Company,,c-1\n", encoding="cp932")
    nlp = linking(spacy.blank("ja"), entities=str(path), encoding="cp932", types=["Organization"])
    assert entities(nlp("青葉技研は名古屋にある。")) == [(0, 4, "Company", "c-1")]


def test_a_bad_setting_fails_when_the_component_is_added():
    with pytest.raises(EnelinkError, match="unknown method"):
        linking(spacy.blank("ja"), method="best")


def test_after_ginza(starter):
    pytest.importorskip("ja_ginza")
    nlp = spacy.load("ja_ginza")
    assert all(leaves_of(label) == (label,) for label in nlp.get_pipe("ner").labels)
    texts = [text for text in TEXTS if text.strip()]
    found = [
        Document(doc.text, [Mention(e.start_char, e.end_char, e.text, e.label_) for e in doc.ents])
        for doc in nlp.pipe(texts)
    ]
    expected = [as_entities(document) for document in starter.link_many(found, given=True)]
    assert expected[0][0][3] != "NIL"
    assert [entities(doc) for doc in linking(nlp).pipe(texts)] == expected


@pytest.mark.parametrize("given", [False, True])
def test_a_docs_own_date_comes_before_the_settings(given):
    nlp = linking(spacy.blank("ja"), date="2024-09-18", given=given)
    docs = [nlp.make_doc("明日だ。") for _ in range(2)]
    docs[1]._.enelink_date = "2020-01-01"
    for doc in docs:
        doc.set_ents([doc.char_span(0, 2, "Date")])
    assert [doc.ents[0]._.enelink.value for doc in nlp.pipe(docs)] == ["2024-09-19", "2020-01-02"]
    with pytest.raises(EnelinkError, match="is not a day"):
        linking(spacy.blank("ja"), date="soon")
