"""The layer that a dump or a corpus adds to the shipped network."""

import pytest
from commands import succeeds
from taught_corpus import FOUND, UNSEEN, write_corpus

import enelink
from enelink.linking.groups import mask_under
from enelink.linking.linker import Linker
from enelink.training import recogniser_adapting, sentences
from enelink.training.recogniser import Example, Label
from enelink.training.recogniser_adapting import adapt, untrained_weights
from enelink.training.recogniser_check import check


def recogniser_of(kb):
    return Linker(kb.stored.arrays, "ja").recogniser


@pytest.fixture
def layer(kb):
    return Linker(kb.stored.arrays, "ja").with_layer(untrained_weights())


def test_a_corpus_teaches_its_names_and_leaves_other_text_as_it_was(kb, small_dump, tmp_path):
    succeeds("build", small_dump, "--corpus", write_corpus(tmp_path / "shop.jsonl"), "--out", tmp_path / "kb")
    taught = enelink.load(tmp_path / "kb")
    assert [(m.text, m.type) for m in kb.link(UNSEEN).mentions] == FOUND[1:]
    assert [(m.text, m.type) for m in taught.link(UNSEEN).mentions] == FOUND
    ordinary = sentences.check_sentences()
    assert check(recogniser_of(taught), ordinary).f_score > check(recogniser_of(kb), ordinary).f_score - 0.02


def test_links_that_mislead_are_not_kept(layer):
    wrong = [Example(it.text, [Label(0, 2, mask_under("Movie"))]) for it in sentences.check_sentences()]
    assert adapt(layer, wrong, []) == (None, 0)


def test_links_are_learned_for_as_long_as_they_help(layer, monkeypatch):
    helpful = sentences.check_sentences() * 3
    monkeypatch.setattr(recogniser_adapting, "_SENTENCES_A_ROUND", len(helpful))
    weights, learned = adapt(layer, helpful + [Example(it.text, []) for it in helpful], [])
    assert learned == len(helpful)
    assert weights.spans.any()
