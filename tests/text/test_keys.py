import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from enelink.kb.index import buckets_of, find
from enelink.linking.candidates.variants import loose
from enelink.linking.mentions.analysis import cut_points
from enelink.linking.mentions.lexicon import find_all
from enelink.linking.ranking.likeness import common_length
from enelink.text.codes import encode, exact_span_key, folding_table, span_key
from enelink.text.keys import MASK, exact_key, name_key, scatter

NAMES = st.text(
    st.characters(exclude_categories=["Mn", "Mc", "Cs"]) | st.sampled_from("ガｶﾞ㈱・ Ａaß\U000e0100")
)


@given(NAMES)
def test_kernels_and_python_agree_on_keys(name):
    assert span_key(folding_table(), encode(name), 0, len(name)) == name_key(name)
    assert exact_span_key(encode(name), 0, len(name)) == exact_key(name)


@pytest.mark.parametrize("other", ["ｶﾞｲｱ･abc", "カ\u3099イア ＡＢＣ", "ガイア＝Abc"])
def test_width_case_and_dots_share_a_key(other):
    assert name_key(other) == name_key("ガイアABC") != name_key("カイアABC")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ヴェネツィア", "ベネチア"),
        ("コンピューター", "コンピュータ"),
        ("キヤノン株式会社", "㈱キャノン"),
        ("霞ヶ関", "霞ケ関"),
    ],
)
def test_spellings_share_a_loose_form(one, other):
    assert loose(one) == loose(other) != loose("バス") != loose("パス")


@given(st.sets(st.integers(0, MASK), max_size=50), st.integers(0, MASK))
def test_the_index_finds_exactly_its_keys(keys, other):
    stored = np.array(sorted(map(scatter, keys)), np.int64)
    wanted = [*keys, other]
    expected = [stored.tolist().index(scatter(key)) if key in keys else -1 for key in wanted]
    assert [find(buckets_of(stored), stored, key) for key in wanted] == expected
    assert find_all(buckets_of(stored), stored, np.array(wanted, np.int64)).tolist() == expected


@given(st.text("あ。、\n ", max_size=80), st.integers(2, 20))
def test_cuts_cover_the_text_in_bounded_pieces(text, longest):
    cuts = list(cut_points(text, longest))
    assert cuts[-1] == len(text)
    assert all(0 < size <= longest for size in np.diff([0, *cuts])) or not text


@given(st.text("abc", max_size=40), st.text("abc", max_size=40))
def test_common_length_is_that_of_the_textbook_table(first, second):
    table = np.zeros((len(first) + 1, len(second) + 1), int)
    for i, one in enumerate(first):
        for j, other in enumerate(second):
            table[i + 1, j + 1] = table[i, j] + 1 if one == other else max(table[i, j + 1], table[i + 1, j])
    assert common_length(folding_table(), encode(first), encode(second)) == table[-1, -1]
