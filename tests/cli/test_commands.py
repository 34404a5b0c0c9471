import json
import subprocess
import sys

import pytest
from commands import enelink, refusal, succeeds

NEWS = "日本とドイツの首脳がパリで会談した。"


def run(*arguments, stdin=""):
    command = [sys.executable, "-m", "enelink", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=False)


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def write_lines(path, lines):
    path.write_text(
        "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines), "utf-8"
    )
    return path


def span(text, name, **fields):
    return {"start": text.index(name), "end": text.index(name) + len(name), **fields}


def test_the_starter_says_so_in_one_line():
    result = run("link", "--text", NEWS)
    (notice,) = result.stderr.splitlines()
    assert "starter" in notice and "enelink build" in notice
    (record,) = records(result.stdout)
    assert [(m["title"], m["page_id"]) for m in record["mentions"]] == [
        ("日本", None),
        ("ドイツ", None),
        ("パリ", None),
    ]


def test_stdin_and_the_environment(kb, kb_path, monkeypatch):
    monkeypatch.setenv("ENELINK_KB", str(kb_path))
    result = run("link", stdin=NEWS)
    assert result.stderr == ""
    assert records(result.stdout)[0]["mentions"] == kb.link(NEWS).to_record()["mentions"]


@pytest.mark.parametrize("arguments", [["--help"], ["type", "ドイツ"], ["link", "--text", NEWS]])
def test_short_jobs_import_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "enelink", *arguments]
    log = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    imported = {line.rsplit("|", 1)[-1].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"numba", "pyarrow", "scipy", "sklearn", "fastapi"}


def test_a_bad_record_is_reported_and_the_others_are_written(kb_path, tmp_path):
    lines = [{"id": 1, "text": NEWS}, "{broken", {"text": NEWS, "mentions": [{"start": 3, "end": 99}]}]
    path = write_lines(
        tmp_path / "in.jsonl", [*lines, {"id": 4, "text": NEWS, "mentions": [span(NEWS, "パリ")]}]
    )
    result = enelink("link", "--kb", kb_path, "--given", path)
    assert result.status == 1
    assert [(r["id"], [m["title"] for m in r["mentions"]]) for r in records(result.stdout)] == [
        (1, []),
        (4, ["パリ"]),
    ]
    second, third, summary = result.stderr.splitlines()
    assert "in.jsonl" in second and "2" in second and "3" in third and summary.endswith(": 2")


def test_the_table_shows_nil_candidates_and_no_control_characters(kb_path, tmp_path):
    text = "ワシントンに\x1b[2J行く。"
    path = write_lines(
        tmp_path / "in.jsonl", [{"text": text, "mentions": [span(text, "ワシントン"), span(text, "\x1b[2J")]}]
    )
    output = succeeds("link", "--kb", kb_path, "--given", "--candidates", 2, "--format", "table", path).stdout
    assert all(word in output for word in ("ワシントンD.C.", "ジョージ・ワシントン", "NIL"))
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--text", "x", "--method", "best"], "unknown method 'best'"),
        (["--text", "x", "--format", "xml"], "unknown format 'xml'"),
        (["--text", "x", "--types", "Persn"], "did you mean 'Person'"),
        (["--text", "x", "--given"], "no spans"),
        (["--text", "\udc93"], "encoding"),
    ],
)
def test_wrong_options(kb_path, arguments, message):
    assert message in refusal("link", "--kb", kb_path, *arguments)


def test_type(kb_path):
    rows = [
        line.split()
        for line in succeeds("type", "--kb", kb_path, "ドイツ連邦共和国", "ワシントン").stdout.splitlines()
    ]
    assert [(row[1], row[-1]) for row in rows[1:]] == [
        ("Country", "ドイツ"),
        ("City", "ワシントンD.C."),
        ("Person", "ジョージ・ワシントン"),
    ]
    assert "基礎情報 会社" in succeeds("type", "--kb", kb_path, "--explain", "青葉コンピューター").stdout
    assert "'ホゲ'" in refusal("type", "--kb", kb_path, "ホゲ")


def test_info(kb_path):
    facts = json.loads(succeeds("info", "--kb", kb_path, "--json").stdout)
    assert (facts["counts"]["redirects"], facts["sources"][0]["name"]) == (3, "small.xml.bz2")
    assert "small.xml.bz2" in succeeds("info", "--kb", kb_path).stdout


class TestEvaluate:
    def report(self, kb_path, *arguments):
        succeeds("evaluate", "--kb", kb_path, *arguments)
        return json.loads(succeeds("evaluate", "--kb", kb_path, "--json", *arguments).stdout)

    def test_types(self, kb_path, tmp_path):
        rows = [
            "title\ttype\talso",
            "パリ\tCity\t",
            "ドイツ\tProvince\tCountry",
            "東京都\tCity\t",
            "日本\tPerson\t",
            "火星\tPlanet\t",
        ]
        path = write_lines(tmp_path / "gold.tsv", rows)
        report = self.report(kb_path, path)
        assert (report["titles"], report["accuracy"], report["titles_not_in_knowledge_base"]) == (4, 0.5, 1)
        assert report["by_type"]["City"] == {
            "precision": 1,
            "recall": 0.5,
            "f": 0.6667,
            "gold": 2,
            "predicted": 1,
        }
        assert self.report(kb_path, path, "--level", 2)["accuracy"] == 0.75

    def test_links_against_a_baseline(self, kb_path, tmp_path):
        text = "名古屋でホゲ商事がドイツの首相を招いた。"
        mentions = [
            span(text, "名古屋", type="City", title="名古屋市"),
            span(text, "ホゲ商事", type="Company", title=None),
            span(text, "ドイツ", type="Country", title="ドイツ連邦共和国"),
            span(text, "首相", type="Position_Vocation", title="ドイツの首相"),
        ]
        path = write_lines(tmp_path / "gold.jsonl", [{"text": text, "mentions": mentions}])
        report = self.report(kb_path, path, "--against", "anchor-prior")
        given, against = report["given_spans"], report["against"]
        assert (given["accuracy"], given["candidate_recall"], given["nil"]["f"]) == (0.75, 0.6667, 1)
        assert (against["accuracy"], [change["text"] for change in against["repaired"]]) == (0.5, ["名古屋"])
        assert against["broken"] == []

    def test_coarse_labels_count_only_their_own_kinds(self, kb_path, tmp_path):
        text = "2002年、首相はドイツとパリを訪れた。"
        mentions = [
            span(text, "ドイツ", type="地名"),
            span(text, "パリ", type="製品名"),
            span(text, "訪れ", type="地名"),
        ]
        path = write_lines(tmp_path / "gold.jsonl", [{"text": text, "mentions": mentions}])
        scores = self.report(kb_path, path, "--proper-only")["end_to_end"]
        assert scores["typed"] == {"precision": 0.5, "recall": 0.3333, "f": 0.4, "gold": 3, "predicted": 2}
        assert scores["spans"]["precision"] == 1
        assert self.report(kb_path, path)["end_to_end"]["typed"]["predicted"] == 3


def test_a_corpus_teaches_the_recogniser(small_dump, kb, tmp_path):
    frames = [
        "{}を再起動してください。",
        "昨日から{}が応答しない。",
        "{}のログを送ります。",
        "担当者が{}を交換した。",
    ]
    names = [f"{word}サーバ" for word in ("受注", "会計", "人事", "在庫", "配送", "認証", "検索", "監視")]
    texts = [(frame.format(name), name) for frame in frames for name in names]
    lines = [{"text": text, "mentions": [span(text, name, type="製品名")]} for text, name in texts]
    succeeds(
        "build", small_dump, "--corpus", write_lines(tmp_path / "own.jsonl", lines), "--out", tmp_path / "kb"
    )
    unseen = "今朝から決済サーバが応答しない。"
    (record,) = records(
        succeeds("link", "--kb", tmp_path / "kb", "--types", "Product", "--text", unseen).stdout
    )
    assert [mention["text"] for mention in record["mentions"]] == ["決済サーバ"]
    assert kb.link(unseen, types="Product").mentions == []


def test_a_corpus_with_an_unknown_type_is_refused(small_dump, tmp_path):
    path = write_lines(
        tmp_path / "own.jsonl", [{"text": NEWS, "mentions": [span(NEWS, "パリ", type="Citty")]}]
    )
    message = refusal("build", small_dump, "--corpus", path, "--out", tmp_path / "kb")
    assert "own.jsonl" in message and "did you mean 'City'" in message
