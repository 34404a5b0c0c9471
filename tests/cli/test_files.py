"""No command harms a file, and what goes in comes out again."""

import csv
import gzip
import io
import json
import shutil

import pytest
from commands import enelink, succeeds

from enelink import Document, EnelinkError, Mention, load, to_csv
from enelink.linking.documents import _passages

RECORD = {"id": "a", "text": "夏目漱石は東京に住んだ。", "date": "2024-04-01", "title": "=1+1", "code": "007"}


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "c").mkdir()
    (tmp_path / "c/a.jsonl").write_text(json.dumps(RECORD) + "\n")
    (tmp_path / "b.txt").write_text("堺", "utf-8")
    (tmp_path / "b.ann").write_text("T1\tCity 0 1\t堺\n", "utf-8")
    (tmp_path / "alias.jsonl").symlink_to("c/a.jsonl")
    return tmp_path


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def rows_of(output):
    return list(csv.DictReader(io.StringIO(output.removeprefix("\ufeff"), newline="")))


@pytest.mark.parametrize(
    "command",
    [
        "corpus stats c --format json --out c/a.jsonl",
        "corpus stats c --format json --out alias.jsonl",
        "corpus convert b.txt --format jsonl --out b.ann",
        "corpus convert b.ann --format jsonl --out b.txt",
        "corpus convert c --format jsonl --out c/all.jsonl",
        "corpus convert c --format brat --out c/brat",
        "corpus convert c --format brat --out -",
        "corpus convert c --format jsonl --out d.xlsx",
        "link c/a.jsonl --out alias.jsonl",
        "link missing.txt --out alias.jsonl",
        "export --kb k --format jsonl --out k/manifest.json",
        "export --kb k --out d.xlsx",
        "export --kb k --out d.json",
        "export --kb k --format tsv --out d.parquet",
    ],
)
def test_what_would_harm_a_file_or_mislead_is_refused(corpus, command):
    if "--kb" in command:
        shutil.copytree(load().stored.folder, corpus / "k")
    before = everything(corpus)
    assert enelink(*command.split()).status == 1
    assert everything(corpus) == before


def test_a_result_keeps_its_files_permissions_and_follows_its_name(corpus):
    (corpus / "d.tsv.gz").touch(0o600)
    succeeds("export", "--types", "Planet", "--out", "d.tsv.gz")
    assert (corpus / "d.tsv.gz").stat().st_mode & 0o777 == 0o600
    assert gzip.decompress((corpus / "d.tsv.gz").read_bytes()).startswith(b"title\ttype")
    succeeds("corpus", "stats", "c", "--out", "report.html")
    assert (corpus / "report.html").read_text("utf-8").startswith("<!doctype html>")


def test_other_fields_come_out_or_are_counted(corpus):
    for command in ("link c", "corpus convert c --format jsonl --out -"):
        assert json.loads(succeeds(*command.split()).stdout).items() >= RECORD.items()
    for command in ("link c --format html", "corpus convert c --format conll"):
        assert "cannot hold the field 'date': 1 left out" in succeeds(*command.split()).stderr


def test_a_given_mention_keeps_its_own_fields(corpus):
    mention = {"start": 0, "end": 4, "id": "m1", "note": "要確認", "url": "https://own.example/1"}
    (corpus / "g.jsonl").write_text(json.dumps(RECORD | {"mentions": [mention]}))
    [linked] = json.loads(succeeds("link", "g.jsonl", "--given").stdout)["mentions"]
    assert (
        linked.items()
        >= {"title": "夏目漱石", "id": "m1", "note": "要確認", "input_url": mention["url"]}.items()
    )
    [row] = rows_of(succeeds("link", "g.jsonl", "--given", "--format", "csv").stdout)
    assert (row["input_id"], row["id"], row["note"], row["input_url"]) == (
        "a",
        "m1",
        "要確認",
        mention["url"],
    )
    counted = succeeds("corpus", "convert", "g.jsonl", "--format", "inline").stderr
    assert all(f"{thing}: 1 left out" in counted for thing in ("'id'", "'note'", "URLs"))


def test_chained_and_crowded_spans_are_linked_in_bounded_passages():
    text = "東京と大阪" * 20_000
    spans = [Mention(at, at + 7, "") for at in range(0, len(text) - 7, 500)]
    spans += [Mention(29_998, 30_002, ""), Mention(5, len(text), ""), *[Mention(0, 2, "")] * 6000]
    passages = list(_passages(Document(text, spans), given=True))
    assert max(len(p.text) for p in passages) <= 32_000 and max(len(p.given) for p in passages) <= 5000
    linked = load().link(Document(text, spans), given=True).mentions
    assert [m[:3] for m in linked] == [(m.start, m.end, text[m.start : m.end]) for m in spans]
    with pytest.raises(EnelinkError, match="times over"):
        load().link(Document(text, [Mention(0, len(text), "")] * 60), given=True)


def test_given_needs_spans(corpus):
    result = enelink("link", "c", "--given")
    assert (result.status, result.stdout) == (1, "")
    assert "--given found no spans" in result.stderr


def test_csv_has_a_row_for_each_mention_and_no_formula(corpus):
    printed = succeeds("link", "c", "--format", "csv").stdout
    first, second = rows_of(printed)
    assert list(first)[:7] == ["id", "date", "input_title", "code", "start", "end", "text"]
    assert (first["input_title"], first["code"], first["title"], second["text"]) == (
        "'=1+1",
        "007",
        "夏目漱石",
        "東京",
    )
    extra = {name: RECORD[name] for name in ("date", "title", "code")}
    to_csv(load().link_many([Document(RECORD["text"], id="a", extra=extra)]), "out.csv")
    assert (corpus / "out.csv").read_bytes().decode() == printed


def test_csv_counts_a_field_that_comes_too_late(corpus):
    (corpus / "late.jsonl").write_text('{"text": ""}\n' * 1000 + '{"text": "", "late": 1}\n')
    assert "the field 'late'" in succeeds("link", "late.jsonl", "--format", "csv").stderr


def test_the_table_has_one_header_and_each_documents_id(corpus):
    lines = succeeds("link", "c", "b.txt", "--format", "table").stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["document", "a", "a", "b"]


def test_a_list_of_entities_has_an_encoding_of_its_own(corpus):
    (corpus / "own.csv").write_text("名前,種類,別名,id\nホゲテック,Company,HGT、ほげ社,c-1\n", "cp932")
    (corpus / "news.txt").write_text("日本のほげ社", "utf-8")
    printed = succeeds("link", "news.txt", "--entities", "own.csv", "--entities-encoding", "cp932").stdout
    assert [(m["text"], m.get("id")) for m in json.loads(printed)["mentions"]] == [
        ("日本", None),
        ("ほげ社", "c-1"),
    ]
    misread = enelink("link", "news.txt", "--entities", "own.csv", "--encoding", "cp932")
    assert (misread.status, misread.stdout) == (1, "")


@pytest.mark.parametrize("bad", [float("nan"), {"text": "堺"}, None, Document(None)])
def test_what_is_no_text_is_refused_by_its_position(bad):
    with pytest.raises(EnelinkError, match=r"texts\[1\]: expected a string"):
        list(load().link_many(["堺", bad]))


@pytest.mark.parametrize("command", [("link", "--given"), ("corpus", "convert")])
def test_doccanos_spans_come_through(tmp_path, command):
    (path := tmp_path / "a.jsonl").write_text(
        json.dumps({"text": "堺へ", "label": [[0, 1, "City"]]}), "utf-8"
    )
    (mention,) = json.loads(succeeds(*command, path, "--format", "jsonl").stdout)["mentions"]
    assert (mention["text"], mention["type"]) == ("堺", "City")
