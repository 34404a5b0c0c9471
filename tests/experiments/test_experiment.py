"""Whole runs, on a dump in which only the categories tell the types apart."""

import json
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import lxml.html
import pytest
from browsers import PHONE, overflows
from dumps import write_dump

from enelink.errors import EnelinkError
from enelink.experiments import Study, plots, run, to_html
from enelink.experiments.trials import Split, Trials

CATEGORIES = {"River": "日本の河川", "Movie": "日本の映画", "Company": "日本の企業"}
COMMAND = [Path(sys.executable).with_name("enelink"), "experiment"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("study"), random.Random(0)
    types = {"".join(chance.choices("カキクケコサシスセソ", k=7)): name for name in [*CATEGORIES] * 40}
    pages = {
        title: f"'''{title}'''である。\n[[Category:{CATEGORIES[name]}]]" for title, name in types.items()
    }
    rows = [f"{title}\t{name}\n" for title, name in list(types.items())[:90]]
    (folder / "labels.tsv").write_text(f"title\ttype\n{''.join(rows)}どこにもない\tRiver\n", encoding="utf-8")
    return Study([write_dump(folder / "dump.xml", pages)], [folder / "labels.tsv"])


@pytest.fixture(scope="module")
def results(study):
    return run(study)


def relabelled(study, folder, change):
    """The study with each of its labelled (title, type) pairs changed to (title, type, also)."""
    rows = [line.split("\t") for line in study.labels[0].read_text(encoding="utf-8").splitlines()[1:]]
    lines = ["title\ttype\talso", *("\t".join(change(*row)) for row in rows)]
    (folder / "labels.tsv").write_text("\n".join(lines), encoding="utf-8")
    return replace(study, labels=[folder / "labels.tsv"])


def test_the_experiments_find_the_one_feature_that_matters(results):
    assert [group for group, accuracy in results.with_t1.items() if accuracy > 0.9] == ["M19"]
    assert results.families["M"] == 1 > 0.7 > results.families["T+C"]
    assert min(results.leave_one_out, key=results.leave_one_out.get) == "M19"
    assert {"M20", "M22"} <= set(results.empty_groups)


def test_the_counts_add_up(results):
    labelled = results.labelled
    assert (labelled.read, labelled.titles, labelled.training, labelled.test) == (91, 90, 72, 18)
    assert labelled.dropped == {"not a title in the dump": 1}
    assert sum(score.titles for score in results.by_type) == 18
    assert results.learning_curve[-1].accuracy == results.thresholds[0].accuracy == results.best_features
    assert results.dictionary.titles == 120 >= results.dictionary.entries > 100
    assert results.dictionary.types.keys() == CATEGORIES.keys()


def test_selection_never_sees_the_test_titles_and_also_counts_as_right(study, tmp_path, monkeypatch):
    seen, real = {}, Trials.run

    def watched(self, stage, trials):
        seen.setdefault(stage.split(",")[0], set()).update(trial.split for trial in trials)
        return real(self, stage, trials)

    monkeypatch.setattr(Trials, "run", watched)
    found = run(relabelled(study, tmp_path, lambda title, name: (title, name, "|".join(CATEGORIES))))
    assert seen["Backward selection"] == {Split(58, 58, 72)}
    assert seen["Each feature with T1"] == {Split(72, 72, 90)}
    assert set(found.with_t1.values()) == {1}


def test_too_few_labels_are_refused_with_the_reasons(study, tmp_path):
    few = relabelled(study, tmp_path, lambda title, name: (title + "x" * (title[0] != "カ"), name, ""))
    with pytest.raises(EnelinkError, match=r"labels.tsv: .* at least 20 .* not a title in the dump"):
        run(few)


def test_the_report_stands_alone_and_keeps_names_as_text(results):
    pytest.importorskip("matplotlib")
    page = lxml.html.fromstring(to_html(replace(results, labels=["<script>a&b</script>.tsv"])))
    assert "<script>a&b</script>.tsv" in page.text_content() and not page.xpath("//script")
    assert all(link.startswith(("#", "data:")) for link in page.xpath("//@src | //@href"))
    assert (len(page.xpath("//section")), len(page.xpath("//img[@alt]"))) == (10, 5)
    assert page.xpath("//*[@id='part-2']//tr[td='M19']/td/text()")[2:] == ["100.00%", "72.54%"]


def test_the_plots_show_what_the_tables_do(results, monkeypatch):
    pytest.importorskip("matplotlib")
    drawn = []
    monkeypatch.setattr(plots, "_svg", lambda axes, is_narrow: drawn.append(axes) or b"")
    types = {"River": 40, "City": 30, "Movie": 15, "Person": 5}
    page = lxml.html.fromstring(to_html(replace(results, labelled=replace(results.labelled, types=types))))
    ranks, with_t1 = drawn[1], drawn[3]
    rows = [row.xpath("td/text()") for row in page.xpath("//*[@id='part-1']//tbody/tr")]
    in_table = [(int(row[0]), row[-1]) for row in rows if row[-1] != "–"]
    assert (
        [(x, f"{y:.2f}%") for x, y in ranks.lines[1].get_xydata()]
        == in_table
        == [(2, "3.80%"), (4, "18.93%")]
    )
    heights = dict(zip(results.with_t1, (bar.get_height() for bar in with_t1.patches), strict=True))
    assert [group for group, height in heights.items() if not height] == results.empty_groups
    assert page.xpath("//*[@id='part-2']//tr[td='M20']/td/text()")[2] == "–"


@pytest.fixture(scope="module")
def report_with_long_names(results):
    pytest.importorskip("matplotlib")
    return to_html(results).replace(">Company<", ">International_<wbr>Organization<")


def test_the_report_can_be_read_on_a_phone(page, report_with_long_names):
    page.set_viewport_size(PHONE)
    page.set_content(report_with_long_names.replace("<details>", "<details open>"))
    assert not overflows(page, "html, .table")
    scales = page.evaluate("[...document.images].map((image) => image.width / image.naturalWidth)")
    assert len(scales) == 5 and min(scales) > 0.9


def test_the_command_gives_the_same_results_with_workers(study, results, tmp_path):
    pytest.importorskip("matplotlib")
    options = ["--labels", *study.labels, "--out", "r.html", "--json", "r.json", "--workers", "2"]
    subprocess.run([*COMMAND, *study.dumps, *options], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "r.json").read_bytes() == results.to_json()
    assert (tmp_path / "r.html").read_text(encoding="utf-8") == to_html(results)
    assert json.loads(results.to_json())["paper"]["best_features"] == 0.7963


def test_the_command_does_not_write_over_its_labels(study):
    arguments = [*COMMAND, *study.dumps, "--labels", *study.labels, "--json", *study.labels]
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert done.returncode == 1 and "choose another name" in done.stderr
    assert study.labels[0].read_bytes().startswith(b"title\ttype")
