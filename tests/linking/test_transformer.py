"""`--recogniser`, with a real English tagger from the hub and a tiny Japanese one made here."""

import json

import pytest
from commands import refusal, succeeds
from fastapi.testclient import TestClient

import enelink
from enelink.kb.locations import STARTER
from enelink.web.serve.app import create_app

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TEXT = "ﾄﾞｲﾂの 青葉鬱銀行は5日、雨だった。"
TAGS = {"ドイツ": "B-地名", "青葉": "B-法人名", "[UNK]": "I-法人名", "銀行": "I-法人名", "5": "B-DATE"}
FOUND = [("ﾄﾞｲﾂ", "Country", "ドイツ"), ("青葉鬱銀行", "Company", None), ("5日", "Date", None)]


@pytest.fixture(scope="module")
def japanese(tmp_path_factory):
    """It has no layers, and tags each word piece as `TAGS` says. Its tokenizer gives no offsets."""
    folder = tmp_path_factory.mktemp("tagger")
    words = ["[PAD]", "[CLS]", "[SEP]", "[MASK]", *TAGS, "の", "は", "日", "、", "雨", "だっ", "た", "。"]
    labels = ["O", *dict.fromkeys(TAGS.values())]
    (folder / "vocab.txt").write_text("\n".join(words), "utf-8")
    tokenizer = transformers.BertJapaneseTokenizer(
        str(folder / "vocab.txt"), word_tokenizer_type="mecab", mecab_kwargs={"mecab_dic": "ipadic"}
    )
    size = {"hidden_size": len(labels), "num_hidden_layers": 0, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=len(words), id2label=dict(enumerate(labels)), **size)
    model = transformers.BertForTokenClassification(config).requires_grad_(False)
    tags = torch.tensor([labels.index(TAGS.get(word, "O")) for word in words])
    model.bert.embeddings.word_embeddings.weight[:] = torch.eye(len(labels))[tags]
    model.classifier.weight[:] = 5 * torch.eye(len(labels))
    for part in (tokenizer, model):
        part.save_pretrained(folder)
    return folder


def test_its_spans_get_our_leaves_and_links(japanese):
    kb = enelink.load(STARTER, recogniser=japanese)
    assert [(m.text, m.type, m.title) for m in kb.link(TEXT).mentions] == FOUND
    assert [m.text for m in kb.link(TEXT * 60 + "\n" + TEXT).mentions] == [it[0] for it in FOUND] * 61
    assert kb.link("").mentions == kb.link("雨").mentions == []


def test_the_command_and_the_server(japanese):
    printed = json.loads(succeeds("link", "--kb", STARTER, "--recogniser", japanese, "--text", TEXT).stdout)
    with TestClient(
        create_app(enelink.load(STARTER, recogniser=japanese)), base_url="http://localhost"
    ) as client:
        assert client.post("/link", json={"text": TEXT}).json()["mentions"] == printed["mentions"]
    assert [(m["text"], m["type"], m["title"]) for m in printed["mentions"]] == FOUND


def test_a_real_model_from_the_hub():
    kb = enelink.load(STARTER, recogniser="dslim/bert-base-NER")
    mentions = kb.link("Wolfgang Brenninkmeyer left Microsoft and IBM.").mentions
    assert [(m.text, m.type, m.title) for m in mentions] == [
        ("Wolfgang Brenninkmeyer", "Person", None),
        ("Microsoft", "Company", "マイクロソフト"),
        ("IBM", "Company", "IBM"),
    ]


def test_a_folder_without_a_tagger_is_refused(japanese, tmp_path):
    assert "cannot be loaded" in refusal("link", "--kb", STARTER, "--recogniser", tmp_path, "--text", TEXT)
    transformers.AutoTokenizer.from_pretrained(japanese).save_pretrained(tmp_path)
    transformers.AutoModel.from_pretrained(japanese).save_pretrained(tmp_path)
    assert "not a trained" in refusal("link", "--kb", STARTER, "--recogniser", tmp_path, "--text", TEXT)
