"""Ordinary files open, and nothing in them is dropped in silence."""

import datetime
import gzip
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from enelink.classify.labels import read_labels
from enelink.corpus.documents import Document, Mention
from enelink.corpus.reading import read_annotated, read_documents
from enelink.corpus.tables import read_table, split_list
from enelink.errors import EnelinkError


def save(path, rows, encoding="utf-8"):
    """A table in the format that its name gives."""
    name = path.name.removesuffix(".gz")
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        for row in [["一覧"], [], *rows]:
            book.active.append(row)
        book.save(path)
        return path
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    piped = ["|" + "|".join(row) + "|" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:])]
    content = {
        "csv": "\n".join(map(",".join, rows)),
        "txt": "\r\n".join(map("\t".join, rows)),
        "json": json.dumps(records, indent=2),
        "jsonl": "\n".join(map(json.dumps, records)),
        "md": "# 一覧\n\n" + "\n".join(piped),
        "html": "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows),
    }[name.rpartition(".")[2]].encode(encoding)
    path.write_bytes(content if name == path.name else gzip.compress(content))
    return path


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_documents([tmp_path / name], **options))

    return read


TABLES = ["a.csv", "a.csv.gz", "a.txt", "a.xlsx", "a.json", "a.json.gz", "a.jsonl", "a.md", "a.html"]


@pytest.mark.parametrize("name", TABLES)
def test_every_kind_of_table_gives_texts_and_labels(tmp_path, name):
    path = save(tmp_path / name, [["id", "感想", "date"], ["007", "堺へ行く", "2024-04-01"]])
    assert list(read_documents([path], column="感想")) == [
        Document("堺へ行く", [], "007", {"date": "2024-04-01"})
    ]
    path = save(tmp_path / name, [["title", "type"], ["堺市", "City"]])
    assert [label[:2] for label in read_labels(path)] == [("堺市", ("City",))]
    assert [row for _, row in read_table(path, {"title": ()}, ["title"])] == [{"title": "堺市"}]


def test_excels_unicode_text_is_a_table(tmp_path):
    path = save(tmp_path / "a.txt", [["番号", "本文"], ["1", '"堺\n津"'], ["2", "呉"]], "utf-16")
    assert list(read_documents([path], encoding="utf-16")) == [
        Document("堺\n津", [], "1", {"番号": "1"}),
        Document("呉", [], "2", {"番号": "2"}),
    ]


@pytest.mark.parametrize("content", ["一覧\t\n\t\nid\t本文\n1\t堺\n", "id,本文\n1,堺\n"])
def test_a_table_saved_as_txt_is_known_by_its_header(read, content):
    assert read("a.txt", content) == [Document("堺", [], "1")]


def test_a_stray_comma_is_noticed_where_lines_end_with_one(read):
    with pytest.raises(EnelinkError, match="line 2: 3 cells"):
        read("a.csv", "text,\n1,000円,\n")


def test_an_annotated_folder_keeps_other_fields_and_its_readme_is_no_gold(tmp_path):
    record = {"id": "d", "text": "堺", "date": "2024", "mentions": [{"start": 0, "end": 1, "note": "n"}]}
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    (tmp_path / "README.md").write_text("津", "utf-8")
    assert [document.id for document in read_documents([tmp_path], answered_only=True)] == ["d"]
    (tmp_path / "annotators").mkdir()
    *_, document = read_documents([tmp_path])
    assert (document.extra, document.mentions[0].extra) == ({"date": "2024"}, {"note": "n"})


def test_a_workbooks_cells_are_read_as_shown_and_its_other_sheets_are_named(tmp_path, capsys):
    book = openpyxl.Workbook()
    book.active.append(["表紙"])
    sheet = book.create_sheet("データ")
    sheet.append(["text", "code", "postcode", "date", "price"])
    sheet.append(["堺_x000D_", 42, 10001, datetime.datetime(2024, 4, 1), 1.5])
    sheet["B2"].number_format, sheet["C2"].number_format = "00000", r"000\-0000"
    book.save(tmp_path / "a.xlsx")
    extra = {"code": "00042", "postcode": "001-0001", "date": "2024-04-01", "price": "1.5"}
    assert list(read_documents([tmp_path / "a.xlsx"])) == [Document("堺\r", extra=extra)]
    assert "read 'データ' only, and passed over 'Sheet'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.md", "# 堺\n\n**大阪**府の[市](http://a.example/)。\n- 津 &amp; 呉", "堺\n大阪府の市。\n津 & 呉"),
        (
            "a.html",
            "<title>題</title><style>p{}</style><p><ruby>堺<rt>さかい</rt></ruby>市へ\n 行く<!-- 注 -->。"
            "<br>New\nYork<script>x</script>も<table><tr><td>a<td>b</table><pre>c\n d</pre>",
            "題\n堺市へ行く。\nNew Yorkも\na\tb\nc\n d",
        ),
        ("a.html", "", ""),
        ("a.txt.gz", gzip.compress("堺\n".encode()), "堺\n"),
        ("a.json", '["堺"]', "堺"),
        ("a.json", '{\n "text": "堺"\n}', "堺"),
        ("a.json", '{"documents":[{"text": "堺"}]}', "堺"),
        ("a.csv", "text\n1,000円\n", "1,000円"),
        ("a.csv", 'text\n"はい"と言う\n', '"はい"と言う'),
        ("a.csv", 'text\n"1,000円\nです"\n', "1,000円\nです"),
        (
            "a.xml",
            '<?xml version="1.0"?>\n<!DOCTYPE d [<!ENTITY co "社">]><TEXT>&#x583A;&#27941;&nbsp;&co;'
            "<!-- 注 --><![CDATA[<City>&amp;</TEXT>]]>&amp;lt;&x;</TEXT>",
            "堺津\xa0社<City>&amp;</TEXT>&lt;&x;",
        ),
    ],
    ids=lambda value: value if value in ("a.md", "a.html", "a.xml") else "",
)
def test_the_text_of_a_file(read, name, content, text):
    assert [(d.text, d.mentions) for d in read(name, content)] == [(text, [])]


@pytest.mark.parametrize(
    "text",
    [
        "前<TEXT>中</TEXT>後",
        "説明\n<TEXT>\n例\n</TEXT>\n以上",
        "閉じは</URL>。",
        "<URL>a</URL>と書く",
        "</Person> &amp;",
        "[速報] 堺",
    ],
)
def test_a_text_that_quotes_tags_is_read_as_saved(read, text):
    assert read("a.txt", text) == [Document(text, [], "a")]


def test_tags_in_a_text_count_only_where_mentions_are_wanted_or_it_is_a_corpus(tmp_path):
    (tmp_path / "a.txt").write_text("例: <City>堺</City>", "utf-8")
    (tmp_path / "b.txt").write_text("<DOC>\n<ID>1</ID>\n<TEXT>\n<City>堺</City>\n</TEXT>\n</DOC>\n", "utf-8")
    texts = [item.document.text for item in read_annotated([tmp_path], wants_mentions=False)]
    assert texts == ["例: <City>堺</City>", "堺"]


def test_quotes_in_an_unquoted_tsv_do_not_join_rows(read):
    assert [d.text for d in read("a.tsv", 'id\ttext\n1\t"堺\n2\t津\n3\t呉"\n4\t柏')] == [
        '"堺',
        "津",
        '呉"',
        "柏",
    ]
    assert [d.text for d in read("a.tsv", 'id\ttext\n1\t"堺\n津"\n')] == ["堺\n津"]
    with pytest.raises(EnelinkError, match=r"line 2: .* one quoted cell, or rows"):
        read("a.tsv", 'text\n"堺\n津\n呉"\n')


@pytest.mark.parametrize(
    "spans",
    [
        {"label": [[0, 1, "City"]]},
        {"labels": [[0, 1, "City"]]},
        {"entities": [{"start_offset": 0, "end_offset": 1, "label": "City"}]},
        {"annotations": [{"start_offset": 0, "end_offset": 1, "label": "City"}]},
    ],
)
def test_doccanos_spans_are_mentions(read, spans):
    assert read("a.jsonl", json.dumps({"text": "堺へ"} | spans)) == [
        Document("堺へ", [Mention(0, 1, "堺", "City")])
    ]


JSON = st.recursive(
    st.none() | st.integers(-9, 9) | st.text(max_size=3), lambda inner: st.lists(inner, max_size=2)
)


@given(st.dictionaries(st.sampled_from(["date", "source", "label", "title", ""]), JSON), JSON, JSON)
def test_other_fields_come_out_again(tmp_path_factory, fields, id_, note):
    path = tmp_path_factory.mktemp("fields") / "a.jsonl"
    mention = {"start": 0, "end": 1, "id": id_, "note": note, "url": "u"}
    path.write_text(json.dumps({"text": "堺", "mentions": [mention]} | fields))
    [record] = (document.to_record() for document in read_documents([path]))
    assert record.items() >= fields.items()
    assert record["mentions"][0].items() >= mention.items()


def test_a_column_whose_name_is_taken_is_kept_under_another(read):
    [document] = read("a.csv", "text,感想,mentions,,a,a\n1,堺,2,3,4,5\n", column="感想")
    assert document.extra == {"input_text": "1", "input_mentions": "2", "column_4": "3", "a": "4", "a_6": "5"}


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.txt"])
@pytest.mark.parametrize(
    ("saved", "given"),
    [("cp932", "utf-8"), ("euc-jp", "utf-8"), ("utf-16", "utf-8"), ("utf-16", "cp932"), ("utf-8", "cp932")],
)
def test_the_wrong_encoding_gets_one_message_that_names_the_right_one(read, name, saved, given):
    content = '{"text": "日本"}\n' * 500 if name == "a.jsonl" else "text\n" + "日本\n" * 500
    errors = []
    assert read(name, content.encode(saved), encoding=given, on_error=errors.append) == []
    [error] = errors
    assert f"try --encoding {saved}" in str(error)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", gzip.compress(b"text\na"), "gzip data"),
        ("a.csv.gz", gzip.compress(b"text\na" * 99)[:20], "cannot read"),
        ("a.xlsx", b"text\na", "not an .xlsx workbook"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "save it as .xlsx"),
        ("a.json", b'[\n{"text": "a"},\n{"text"}]', "line 3: not valid JSON"),
        ("a.json", b'[{"text": "a"}, 7]', "item 2: expected an object"),
        ("a.jsonl", b'{"text": "a", "x": %b}' % (b"[" * 300 + b"]" * 300), "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_what_its_name_says_is_explained(read, name, content, cause):
    with pytest.raises(EnelinkError, match=cause):
        read(name, content)


def test_a_row_with_a_damaged_line_is_left_out_whole(read):
    content, errors = (
        'id,text\n1,堺\n2,"津\n呉?\n柏"\n3,"蕨?\n燕"\n4,関\n'.encode().replace(b"?", b"\xff"),
        [],
    )
    assert [d.text for d in read("a.csv", content, on_error=errors.append)] == ["堺", "関"]
    [error] = errors
    assert "line 4" in str(error)


def test_a_folder_names_what_it_passes_over(tmp_path, capsys):
    for name in ("a.md", "b.pdf", "c.pdf", "annotation.conf"):
        (tmp_path / name).write_text("堺", "utf-8")
    (tmp_path / "d.txt.gz").write_bytes(gzip.compress(b"d"))
    assert [document.id for document in read_documents([tmp_path])] == ["a", "d"]
    assert capsys.readouterr().err.endswith("known format: 2 .pdf\n")


@pytest.mark.parametrize("separator", ["|", "｜", "、", "，", ",", ", ", ";", "\n"])
def test_a_list_in_a_cell(separator):
    assert split_list(f"HGT{separator}ほげ社{separator}") == ["HGT", "ほげ社"]


def test_a_comma_that_belongs_to_a_name_stays():
    assert split_list("Hoge Co., Ltd.、1,000円堂") == ["Hoge Co., Ltd.", "1,000円堂"]
    assert split_list("君、僕|きみぼく") == ["君、僕", "きみぼく"]
