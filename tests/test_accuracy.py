"""Floors a little under the figures in docs/figures.md, on the real sample where it is present."""

import csv

import linking_accuracy as benchmark
import pytest
import recognising
from types_accuracy import held_out

import enelink
from enelink.classify import gazetteer
from enelink.corpus.scores import given_scores
from enelink.evaluation import evaluate_links
from enelink.kb.locations import STARTER


@pytest.fixture(scope="module")
def unseen_pages(shared_data):
    return benchmark.article_pages("test")


@pytest.fixture(scope="module")
def sample(unseen_pages, tmp_path_factory):
    emptied = {page["title"] for page in unseen_pages}
    return benchmark.build_without(tmp_path_factory.mktemp("accuracy") / "sample", emptied, set())


def test_links_of_unseen_articles(sample, unseen_pages):
    gold = [benchmark.with_gold_links(sample, page) for page in unseen_pages]
    linked = benchmark.link_given(sample, gold)
    report = given_scores(gold, linked)
    assert report["accuracy"] >= 0.905
    assert report["calibration_error"] <= 0.05
    assert given_scores(*benchmark.piped(gold, linked))["accuracy"] >= 0.49


def test_links_of_translated_texts(sample):
    report = evaluate_links(sample, benchmark.corpus("linked-docred", "test"))["given_spans"]
    assert report["accuracy"] >= 0.71


def test_types_of_openings_outside_the_gazetteer(sample, shared_data):
    with (shared_data / "jawiki" / "types.tsv").open(encoding="utf-8", newline="") as file:
        labels = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    listed = {entry.title for entry in gazetteer.shipped()}
    right = [
        entity.type in (label["type"], label["also"])
        for label in labels
        if label["sample"] == "openings" and held_out(label) and label["title"] not in listed
        if (entity := sample.entity(label["title"]))
    ]
    assert sum(right) / len(right) >= 0.78


@pytest.mark.parametrize(("corpus", "floor"), [("stockmark", 0.78), ("gsd", 0.79)])
def test_names_in_raw_text(shared_data, sample, corpus, floor):
    assert recognising.scores(enelink.load(STARTER), corpus)["f"] >= floor
    assert recognising.scores(sample, corpus)["f"] >= floor


def test_links_in_raw_text(shared_data):
    report = benchmark.news_scores(enelink.load(STARTER))
    assert report["link_precision"] >= 0.94
    assert report["link_recall"] >= 0.56
