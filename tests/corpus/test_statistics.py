from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from enelink.corpus.agreement import agreements
from enelink.corpus.annotated import Annotated
from enelink.corpus.documents import Document, Mention
from enelink.corpus.report import as_html, as_text
from enelink.corpus.statistics import Ambiguity, TypeRate, describe


def document(id_, *answers):
    """One character a mention, each given as (character, type, title, page id)."""
    return Document(
        "".join(a[0] for a in answers), [Mention(i, i + 1, *a) for i, a in enumerate(answers)], id_
    )


@pytest.fixture
def figures():
    first = document(
        "<b>", ("林", "Person", "林A", 1), ("林", "Person", "林B", 2), ("5", "Date"), ("森", "Person")
    )
    second = document(
        "2", ("林", "Person", "林A"), ("林", "Person", "旧名", 1), ("堺", "City", "堺市"), ("津", "City")
    )
    return describe([Annotated(first, Path()), Annotated(second, Path(), 1, frozenset({3}))], min_mentions=2)


def test_the_measures(figures):
    assert (figures.mentions, figures.links, figures.nils, figures.unanswered, figures.excluded) == (
        6,
        5,
        1,
        1,
        1,
    )
    assert (figures.distinct_mentions, figures.distinct_entities, figures.one_sense_rate) == (3, 3, 0.5)
    assert figures.types == [TypeRate("Person", 5, 4, 0.8)]
    assert figures.ambiguities == [Ambiguity("<b>", "林", [("林A", 1), ("林B", 1)])]


def test_reports_show_the_figures_and_keep_markup_as_text(figures):
    assert "50.0% (1 of 2)" in as_text(figures, 2)
    page = as_html(figures, 2)
    assert (page.count("<svg"), "&lt;b&gt;" in page, "<b>" in page) == (4, True, False)


def test_an_empty_corpus_has_no_rate():
    assert describe([]).one_sense_rate is None


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30))
def test_kappa_is_scikit_learns(pairs):
    assume(len({label for pair in pairs for label in pair}) > 1)
    labels = list(zip(*pairs, strict=True))
    first, second = ([document("d", *(("林", "Person", None, n or None) for n in side))] for side in labels)
    [found] = agreements({"a": first, "b": second})
    assert found.kappa == pytest.approx(cohen_kappa_score(*labels))


def test_only_shared_documents_and_mentions_are_compared():
    both = document("d", ("林", "Person", "林A", 1), ("森", "Person"))
    part = Document(both.text, [Mention(0, 1, "林", "Person", "林A")], "d")
    [found] = agreements({"a": [both], "b": [part], "c": [document("e", ("林", "Person"))]})
    assert found == ("a", "b", 1, 1, 1, 1, None)
