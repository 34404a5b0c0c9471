"""How the ranker's examples are made, and when a build keeps the ranker that it adapted."""

import numpy as np
import pytest

from enelink.kb.catalogue import Catalogue
from enelink.linking.linker import Linker
from enelink.linking.ranking import model
from enelink.training import linked_sentences, ranker
from enelink.training.ranker_examples import Conditions, choices_of
from enelink.training.ranker_fitting import Schedule, averaged, fit, joined, quality


@pytest.fixture
def linker(kb):
    return Linker(kb.stored.arrays, "ja")


def passages(linker, *lines):
    return linked_sentences.passages_of(lines, Catalogue(linker.arrays, None))


def test_every_template_gives_lines_with_no_slot_left():
    lines = list(linked_sentences.generated(2))
    assert len(lines) > 300
    assert [line for line in lines if "{" in line or line.count("[") != line.count("]")] == []


def test_no_ranker_learns_from_the_check():
    assert not set(linked_sentences.ordinary_check()) & {
        *linked_sentences.written(),
        *linked_sentences.generated(2),
    }


def test_a_withheld_article_makes_its_mention_nil(linker):
    lines = passages(linker, "[ドイツ]を訪れた。")
    (whole,), (without,) = (choices_of(linker, lines, Conditions(withheld=share)) for share in (0, 1))
    assert whole.right[0] > 0
    assert (without.right[0], without.missed[0], len(without.features)) == (0, False, 1)


def test_fitting_learns_against_the_shipped_weights(linker):
    choices = choices_of(linker, passages(linker, *["[ドイツ|ドイツ語]を訪れた。"] * 20), Conditions())
    fitted = fit(joined(choices), Schedule(100, 0.01, 0), model.shipped())
    assert (quality(model.shipped(), choices).accuracy, quality(fitted, choices).accuracy) == (0, 1)
    assert quality(averaged([fitted, fitted]), choices).loss == pytest.approx(
        quality(fitted, choices).loss, abs=1e-4
    )


class TestAdapting:
    @pytest.fixture(autouse=True)
    def _small(self, monkeypatch):
        monkeypatch.setattr(ranker, "LEAST_LINKS", 100)
        monkeypatch.setattr(ranker, "_FROM_EACH_TEMPLATE", 1)
        monkeypatch.setattr(ranker, "_LONE_NAMES", 30)

    def test_a_few_links_change_nothing(self, linker):
        assert ranker.adapt(linker, passages(linker, "[ドイツ]を訪れた。")) == (None, {})

    def test_it_is_kept_when_it_gains_and_ordinary_text_loses_nothing(self, linker, monkeypatch):
        monkeypatch.setattr(linked_sentences, "ordinary_check", lambda: ["[フランス]を訪れた。"])
        weights, checks = ranker.adapt(linker, passages(linker, *["[名古屋|名古屋市]"] * 400))
        before, after = checks["held_out_links"]
        assert after.loss < before.loss
        assert not np.array_equal(weights.linear, model.shipped().linear)

    def test_it_is_dropped_when_ordinary_text_loses(self, linker, monkeypatch):
        monkeypatch.setattr(linked_sentences, "ordinary_check", lambda: ["来月は[ドイツ]を訪れる。"])
        monkeypatch.setattr(ranker, "_SCHEDULE", Schedule(20, 0.01, 0))
        weights, checks = ranker.adapt(linker, passages(linker, *["来月は[ドイツ|ドイツ語]を訪れる。"] * 400))
        assert [quality.accuracy for quality in checks["ordinary_text"]] == [1, 0]
        assert weights is None
