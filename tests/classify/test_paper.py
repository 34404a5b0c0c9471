"""The paper's seed dictionary, features and classifier."""

import numpy as np
import pyarrow as pa
import pytest

from enelink.build.classify_input import load_pages
from enelink.build.classify_paper import category_paths
from enelink.classify import paper
from enelink.classify.category_graph import paths_to_root, shortest_path
from enelink.classify.labels import Label
from enelink.classify.linear import feature_table
from enelink.classify.pages import Page
from enelink.classify.paper_features import GROUPS, Resources, paper_features
from enelink.classify.seeds import match, seed_dictionary
from enelink.ene.hierarchy import CLASS_INDEX, leaves_of
from enelink.errors import EnelinkError


def labels(*pairs, in_text=False):
    return [Label(name, leaves_of(label) if label else (), None, in_text=in_text) for name, label in pairs]


def titles(*names):
    rows = list(range(len(names)))
    return pa.table({"title": names, "page_id": rows, "target": rows, "disambiguation": [False] * len(names)})


def test_the_seed_dictionary_applies_every_filter():
    corpus = labels(
        ("楽天", "Company"), ("楽天", "Pro_Sports_Organization"), ("見出し", None), ("東京", "City"),
        ("東京", "City"), ("川崎", "City"), ("米", "Country"), ("２００２", "Date"), ("タイ", "Country"),
        ("iPhone", "Product_Other"), ("ない題", "City"), ("国連", "Organization"),
        in_text=True,
    )  # fmt: skip
    gazetteer = labels(("川崎", "Company"), ("楽天", "Company"))
    known = titles("楽天", "東京", "川崎", "米", "２００２", "タイ", "IPhone", "国連")
    seeds = match(seed_dictionary([corpus, gazetteer]), known, paper=True)
    assert seeds.types == {0: ("Company",), 1: ("City",), 6: ("Product_Other",)}
    assert +seeds.dropped == {
        "not an ENE type": 1,
        "with several types in one source": 2,
        "repeated": 1,
        "on which sources disagree": 2,
        "of one character": 1,
        "bare numbers": 1,
        "of two kana": 1,
        "not a title in the dump": 1,
        "coarser than a leaf": 1,
    }
    assert seeds.read == 14 == len(seeds.types) + seeds.dropped.total()


def test_a_page_id_survives_a_rename_and_the_filters():
    dictionary = seed_dictionary(
        [[Label("旧題", ("Country",), 1), Label("山", ("Concept",), 0, in_text=True)]]
    )
    assert match(dictionary, titles("山", "新題"), paper=True).types == {0: ("Concept",), 1: ("Country",)}


def test_a_users_label_of_a_short_title_is_used():
    dictionary = seed_dictionary([labels(("パリ", "Company"), ("米", "Food_Other"))])
    assert match(dictionary, titles("パリ", "米"), paper=False).types == {0: ("Company",), 1: ("Food_Other",)}


GRAPH = {
    "交通": ["主要カテゴリ", "鉄道"],
    "鉄道": ["交通"],
    "日本の鉄道駅": ["鉄道"],
    "輪": ["環"],
    "環": ["輪"],
    "主要カテゴリ": [],
}


@pytest.mark.parametrize("root", ["主要カテゴリ", None])
def test_the_shortest_path_survives_cycles(root):
    paths = paths_to_root(GRAPH, root)
    assert shortest_path(["輪", "日本の鉄道駅"], paths) == ["日本の鉄道駅", "鉄道", "交通"]
    assert shortest_path(["日本の鉄道駅", "交通"], paths) == ["交通"]
    assert shortest_path(["輪", "赤リンク"], paths) == []
    assert shortest_path(["鉄道"], paths_to_root({}, root)) == []


STATION = Page(
    "ロンドン駅",
    "ロンドン駅（ロンドンえき）は、イギリスにある建物である。",
    categories=["日本の鉄道駅"],
    attributes=["駅名"],
    headings=["歴史", "脚注"],
    dbpedia=["Station"],
)


def test_all_22_features():
    resources = Resources(
        "ja", {"ロンドン": "City", "ロンドン駅": "Station"}, paths_to_root(GRAPH, "主要カテゴリ")
    )
    [features] = paper_features([STATION], resources).to_pylist()
    synonyms = set(features.pop("T8")), set(features.pop("T12"))
    assert set() < synonyms[0] < synonyms[1]
    place, noun = "名詞-固有名詞-地名-一般", "名詞-普通名詞-一般"
    assert len(GROUPS) == 22
    assert features == {
        "T1": ["ロンドン", "駅"],
        "T2": ["ロンドン 駅"],
        "T3": list("ロンドン駅"),
        "T4": ["ロ ン", "ン ド", "ド ン", "ン 駅"],
        "T5": [place, noun],
        "T6": [f"{place} {noun}"],
        "T7": ["駅"],
        "T9": ["駅"],
        "T10": ["ン駅"],
        "T11": ["ドン駅"],
        "T13": ["City"],
        "T14": ["LOCATION"],
        "T15": ["C"],
        "T16": ["K-K-K-K-C"],
        "C17": ["建物"],
        "C18": ["歴史"],
        "M19": ["鉄道駅"],
        "M20": ["鉄道駅", "鉄道", "交通"],
        "M21": ["駅名"],
        "M22": ["Station"],
    }


def test_a_redirect_has_its_own_features_and_its_targets():
    [features] = paper_features([Page("倫敦", target=STATION)], Resources("ja")).to_pylist()
    assert (features["T9"], features["M21"]) == (["敦", "駅"], ["駅名"])


def test_a_seed_is_not_told_its_own_type():
    assert paper_features([Page("東京")], Resources("ja", {"東京": "City"}))["T13"].to_pylist() == [[]]


def test_each_regression_is_liblinears():
    from sklearn.linear_model import LogisticRegression

    features = feature_table(["T1"], [[["a"]], [["a", "b"]], [["b"]], [["c", "c"]]])
    numbers = np.array([CLASS_INDEX[name] for name in ("City", "City", "Person", "River")])
    matrix = [[1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1]]
    expected = LogisticRegression(solver="liblinear").fit(matrix, numbers == numbers[0]).predict_proba(matrix)
    probabilities = paper.predict(paper.train(features, numbers), features)
    assert probabilities[:, numbers[0]] == pytest.approx(expected[:, 1], abs=1e-4)
    assert probabilities[:, CLASS_INDEX["Dish"]].max() < 1e-9


WIKI = {
    **{f"{name}{end}": "[[Category:場所]]" for name in ("青葉", "若葉", "双葉", "紅葉") for end in "駅川"},
    "もみじ": "#REDIRECT [[紅葉川]]",
    "Category:場所": "[[Category:地理]]",
    "Category:地理": "[[Category:主要カテゴリ]][[Category:場所]]",
}
SEEDS = {
    f"{name}{end}": label
    for name in ("青葉", "若葉", "双葉")
    for end, label in (("駅", "Station"), ("川", "River"))
}


def test_a_build_by_the_papers_method(classify):
    typed = classify(WIKI, seeds=SEEDS, method="paper", without=("t3",))
    assert [typed.type(title) for title in ("紅葉駅", "紅葉川", "もみじ")] == ["Station", "River", "River"]
    assert typed.seed("青葉駅") and not typed.seed("紅葉駅")
    assert "T9: 駅" in typed.reasons("紅葉駅") and "T3: 駅" not in typed.reasons("紅葉駅")
    assert shortest_path(["場所"], category_paths(typed.workspace, "ja")) == ["場所", "地理"]
    pages = load_pages(typed.workspace, np.array([typed.rows["もみじ"]]))
    assert [page.title for page in pages.values()] == ["紅葉川", "もみじ"]


def test_without_seeds_it_trains_on_the_gazetteer(classify):
    typed = classify({"ドイツ": "", "フランス": "", "東京駅": "", "大阪駅": "", "紅葉駅": ""}, method="paper")
    assert (typed.type("紅葉駅"), typed.reasons("ドイツ")[0]) == ("Station", "seed: the gazetteer")
    with pytest.raises(EnelinkError, match="nothing to learn from"):
        classify({"紅葉駅": ""}, method="paper")
