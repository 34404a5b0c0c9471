"""The paths that only a large dump takes, on a small one with their limits lowered."""

import random

import numpy as np
import pyarrow.parquet as pq
import pytest
from commands import succeeds
from dumps import write_dump

import enelink
from enelink.build import classify_input, classifying, columns, scanning
from enelink.build.classifying import Settings
from enelink.build.titles import prepare
from enelink.build.workspace import Workspace
from enelink.classify import calibration, gazetteer, labelling, linear, training
from enelink.ene.hierarchy import CLASSES
from enelink.wiki import dump

KINDS = {"Person": "政治家", "Company": "企業", "Movie": "映画", "River": "河川"}
LIMITS = [
    (dump, "BATCH_BYTES", 30_000),
    (scanning, "_TRAINING_BYTES", 20_000),
    (scanning, "_HELD_OUT_BYTES", 10_000),
    (scanning, "_MAX_HELD_OUT_SHARE", 0.05),
    (columns, "_STRINGS_AT_ONCE", 500),
    (classify_input, "CHUNK_ROWS", 300),
    (labelling, "MAX_EXAMPLES", 700),
    (linear, "MAX_FEATURES", 1500),
    (training, "_FEW_EXAMPLES", 100),
    (training, "_BATCH", 200),
    (training, "_MAX_CALIBRATION", 35),
    (calibration, "MIN_GAZETTEER_PAGES", 30),
]


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    """A dump and its pages' types. A fifth of the pages have only an infobox that no rule knows."""
    chance, types = random.Random(0), {}
    for kind in KINDS:
        types |= dict.fromkeys([it.title for it in gazetteer.shipped() if it.type == kind][:150], kind)
        types |= dict.fromkeys(
            ["".join(chance.sample("アカサタナハマヤラワ青葉森川", 6)) for _ in range(150)], kind
        )
    titles, pages = chance.sample(list(types), len(types)), {}
    for number, title in enumerate(titles):
        head, place = KINDS[types[title]], list(KINDS).index(types[title])
        definition = (
            f"'''{title}'''（1950年）は、{head}。[[Category:日本の{head}]]"
            if number % 5
            else f"'''{title}'''。"
        )
        links = "と".join(f"[[{other}]]" for other in chance.sample(titles, 3))
        pages[title] = f"{{{{Infobox {place}号|欄{place}=1}}}}\n{definition}\n\n{links}に関わる。"
    pages |= {f"{title}2": f"#REDIRECT [[{title}]]" for title in titles[:100]}
    with pytest.MonkeyPatch.context() as patch:
        for limit in LIMITS:
            patch.setattr(*limit)
        yield write_dump(tmp_path_factory.mktemp("large") / "dump.xml", pages), types


@pytest.fixture(scope="module")
def built(wiki):
    out = wiki[0].with_name("kb")
    return succeeds("build", wiki[0], "--out", out).stderr, enelink.load(out)


def test_the_weights_are_fitted_and_the_page_model_types_what_no_rule_covers(wiki, built):
    kb = built[1]
    assert kb.info["report"]["types"]["weights"] == "fitted"
    assert kb.info["classifier"]["pool"]["text"][2] > training.default_pool(has_rules=True).text.page
    assert kb.info["classifier"]["trained_on"] == 700
    # The gazetteer and the rules know the types of at most 0.9 of them.
    assert np.mean([kb.entity(title).type == kind for title, kind in wiki[1].items()]) > 0.93


def test_the_report_ends_the_build_and_info_shows_it(wiki, built):
    log, kb = built
    report = kb.info["report"]
    assert 90 < report["types"]["pages"] < 150 and report["types"]["reweighted"]["accuracy"] > 0.9
    assert 50 < report["links"]["articles"] < 70
    assert min(report["links"][method]["accuracy"] for method in ("default", "dictionary")) > 0.8
    assert kb.info["counts"]["links"] == 3 * (len(wiki[1]) - report["links"]["articles"])
    assert report["rules"]["articles"] == len(wiki[1])
    assert 0.1 < report["rules"]["without_a_rule"] / len(wiki[1]) <= 0.2
    assert sorted(name for name, _ in report["rules"]["infoboxes"]) == [f"Infobox {n}号" for n in range(4)]
    shown = succeeds("info", "--kb", kb.info["path"]).stdout.partition("\n\n")[2].splitlines()
    assert [line.removeprefix("enelink: ") for line in log.splitlines()[-len(shown) - 1 : -1]] == shown
    assert sum("biased" in line for line in shown) == 3


def test_held_out_pages_teach_neither_model_and_many_seeds_take_one_fold(wiki, tmp_path, monkeypatch):
    path, types = wiki
    unlisted = sorted(types.keys() - {entry.title for entry in gazetteer.shipped()})[::10]
    (seeds := tmp_path / "seeds.tsv").write_text(
        "title\ttype\n" + "".join(f"{it}\t{types[it]}\n" for it in unlisted), "utf-8"
    )
    taught, describe, folds, train = set(), training.describe, [], training._train_models
    monkeypatch.setattr(
        training, "describe", lambda pages, *it: taught.update(p.title for p in pages) or describe(pages, *it)
    )
    monkeypatch.setattr(training, "_train_models", lambda *it: folds.append(1) or train(*it))
    prepare(workspace := Workspace(tmp_path), [path])
    typed = classifying.classify_pages(workspace, "ja", Settings(seeds=(seeds,)))
    held_out, examples = (
        {
            title
            for part in tmp_path.glob(f"classify/*/{name}/0*")
            for title in pq.read_table(part)["title"].to_pylist()
        }
        for name in ("held-out", "examples")
    )
    assert held_out and examples and taught and not held_out & (examples | taught)
    assert folds == [1]
    titles = pq.read_table(tmp_path / "titles.parquet")["title"].to_pylist()
    assert all(CLASSES[typed.types[titles.index(title), 0]] == types[title] for title in held_out)
