import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from enelink.corpus.documents import Document, Mention
from enelink.corpus.reading import read_documents
from enelink.errors import EnelinkError


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_documents([tmp_path / name], **options))

    return read


@pytest.fixture
def piped(monkeypatch):
    def piped(content, **options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        return list(read_documents([Path("-")], **options))

    return piped


def test_a_text_is_kept_as_saved_without_its_bom(read):
    assert read("a.txt", "\ufeff\r\n東京\r\n<b>😀</b>\r") == [Document("\r\n東京\r\n<b>😀</b>\r", [], "a")]


def test_lines_become_documents(read):
    documents = read("a.txt", "東京\r\n\r\n 大阪\u2028府\n", lines=True)
    assert documents == [Document("東京", [], "a:1"), Document(" 大阪\u2028府", [], "a:3")]


@pytest.mark.parametrize(
    ("name", "content"), [("a.txt", "a\n東京"), ("a.csv", "text\n東京"), ("a.jsonl", '\n{"text": "東京"}')]
)
def test_other_encodings_are_named_and_read(read, name, content):
    with pytest.raises(EnelinkError, match=f"{name}, line 2: .*--encoding"):
        read(name, content.encode("cp932"))
    for encoding in ("cp932", "utf-16"):
        assert read(name, content.encode(encoding), encoding=encoding)[0].text.endswith("東京")
    with pytest.raises(EnelinkError, match="unknown --encoding"):
        read(name, content, encoding="base64")


def test_a_text_with_an_undecodable_line_is_not_passed_on_without_it(read):
    errors = []
    assert read("a.txt", b"\xff\nfine\n\xff\n", on_error=errors.append) == []
    assert len(errors) == 1


def test_mentions_need_only_a_span_and_keep_any_label(read):
    mentions = [{"start": 1, "end": 3}, {"start": 0, "end": 1, "type": "絵文字", "page_id": 5.0}]
    [document] = read("a.jsonl", json.dumps({"id": 7, "text": "😀東京", "mentions": mentions}))
    assert document == Document("😀東京", [Mention(1, 3, "東京"), Mention(0, 1, "😀", "絵文字", None, 5)], 7)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "a", "mentions": [{"start": 0, "end": 2}]}', "outside the text"),
        ('{"text": "a", "mentions": [{"start": -1, "end": 1}]}', "outside the text"),
        ('{"text": "a", "mentions": [{"start": 1, "end": 1}]}', "must end after"),
        ('{"text": "a", "mentions": [{"start": 0, "end": 1, "text": "b"}]}', "holds 'a', not"),
        ('{"text": "a", "mentions": [{"start": 0, "end": true}]}', "whole numbers"),
        ('{"text": "a", "mentions": [{"start": 0, "end": 1, "type": 3}]}', '"type"'),
        ('{"text": "a", "mentions": [{"start": 0, "end": 1, "text": [[]]}]}', "must be a string"),
        ('{"text": "a", "mentions": [[0, 1]]}', "must be an object"),
        ('{"text": "a", "mentions": {}}', "must be a list"),
        ('{"text": "a", "id": []}', '"id"'),
        ('{"text": "\\ud83d"}', "surrogate"),
        ('{"body": "a"}', "it has 'body'"),
        ('["a"]', "one object a line"),
        ('{"text": "a"', "not valid JSON"),
    ],
)
def test_a_bad_record_is_reported_and_the_rest_go_on(read, line, cause):
    content, errors = f'{{"text": "前"}}\n{line}\n{{"text": "後"}}\n', []
    assert [d.text for d in read("a.jsonl", content, on_error=errors.append)] == ["前", "後"]
    [error] = errors
    assert "a.jsonl, line 2: " in str(error)
    assert cause in str(error)
    with pytest.raises(EnelinkError, match="line 2"):
        read("a.jsonl", content)


def test_endless_overlap_is_refused(read):
    with pytest.raises(EnelinkError, match="times over"):
        read("a.jsonl", json.dumps({"text": "あ" * 2000, "mentions": [{"start": 1, "end": 2000}] * 60}))


def test_tables_give_their_text_column_untouched(read):
    assert read("a.csv", 'ID,本文\r\n1," 東京,\r\n大阪"\r\n2,\r\n') == [
        Document(" 東京,\r\n大阪", [], "1"),
        Document("", [], "2"),
    ]
    assert read("a.csv", 'id, text\n1, "東京, 大阪"\n') == [Document("東京, 大阪", [], "1")]
    assert read("a.tsv", "text\t感想\n東京\t大阪\n", column="感想") == [
        Document("大阪", extra={"input_text": "東京"})
    ]
    with pytest.raises(EnelinkError, match=r"'感想'.*--column"):
        read("a.csv", "感想\n大阪\n")


def test_stdin_is_json_lines_if_its_first_line_is(piped):
    assert piped('\n{"text": "東京"}\n'.encode()) == [Document("東京")]
    assert piped("{東京}\r\n<City>大阪</City>".encode()) == [Document("{東京}\r\n<City>大阪</City>")]
    errors = []
    assert piped(b'{"text": \n\xff\n{"text": "a"}', on_error=errors.append) == [Document("a")]
    assert [str(error)[:13] for error in errors] == ["stdin, line 1", "stdin, line 2"]


def test_tags_in_a_text_file_are_read_unless_it_is_said_to_be_text(read):
    assert read("a.txt", "<City>大阪</City>")[0].mentions == [Mention(0, 2, "大阪", "City")]
    assert read("a.txt", "<City>大阪</City>", format="text")[0].text == "<City>大阪</City>"


def test_a_folder_gives_each_document_once(tmp_path):
    files = {"b.txt": "東京", "b.ann": "T1\tCity 0 2\t東京\n", "sub/a.TXT": "大阪", "c.png": "", ".d.txt": ""}
    for name, content in (files | {"annotators/me/b.txt": "東京"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
    assert [(d.id, len(d.mentions)) for d in read_documents([tmp_path])] == [("b", 1), ("sub/a", 0)]
    assert len(list(read_documents([tmp_path / "b.ann", tmp_path / "b.txt"]))) == 1


def test_missing_input_is_named(tmp_path):
    with pytest.raises(EnelinkError, match=r"cannot read .*gone\.txt"):
        list(read_documents([tmp_path / "gone.txt"]))
    with pytest.raises(EnelinkError, match="holds no"):
        list(read_documents([tmp_path]))


def test_the_readers_import_nothing_heavy():
    code = "import sys, enelink.corpus.reading; print({'numpy', 'pyarrow', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
