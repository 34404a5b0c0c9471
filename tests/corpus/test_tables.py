import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from enelink.corpus.tables import open_table, read_table
from enelink.errors import EnelinkError

COLUMNS = {"name": ("name", "名前"), "type": ("type", "種類"), "id": ("id",)}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(content, **options):
        path.write_bytes(content.encode())
        return list(read_table(path, COLUMNS, ["name", "type"], **options))

    return read


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("name,type\n堺,City\n", 2),
        ("\ufeffName;TYPE\r\n堺;City", 2),
        ("種類\t名前\t備考\rCity\t堺\t\r", 2),
        ("ｎａｍｅ | type\n堺 | City\n", 2),
        ('Cities, 2026,\n,,\n"name", "type",\n\n"堺", "City",\n,,\nname,type,\n', 5),
        ("sep=;\nname;type\n堺;City\n", 3),
        ("\n堺,City\n", 2),
    ],
)
def test_a_table_as_people_save_it(read, content, line):
    assert read(content) == [(line, {"name": "堺", "type": "City", "id": ""})]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,kind\n堺,City\n", "line 1: no column is headed 'type' or '種類'; this row has 'name', 'kind'"),
        ("堺,City,7\n", "line 1: no column is headed 'name'"),
        ("name,type,Type\n", "line 1: two columns are named"),
        ("name,type\n堺,大阪,City\n", "line 2: 3 cells for 2 columns"),
        ("name,type\n堺, \n", "line 2: this row has no type"),
        ('name,type\n"堺,City\n津,City\n', "line 2: a quote is not closed"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(read, content, message):
    with pytest.raises(EnelinkError, match=message):
        read(content)


def test_a_tsv_need_not_be_quoted(read):
    rows = read('name\ttype\n"Weird\tPerson\n"Al" Y\tPerson\n堺\tCity\n')
    assert [(line, row["name"]) for line, row in rows] == [(2, '"Weird'), (3, '"Al" Y'), (4, "堺")]


def test_bad_rows_can_be_passed_over(read):
    errors = []
    assert [line for line, _ in read('name,type\n堺\n"a"b,c\n津,City\n', on_error=errors.append)] == [4]
    assert len(errors) == 2


@given(st.lists(st.text('堺a,;\t" \r\n', max_size=8), max_size=5), st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, names, separator):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows([("name", "type"), *((name, "City") for name in names)])
    path = tmp_path_factory.mktemp("written") / "table.csv"
    path.write_bytes(stream.getvalue().encode())
    assert [cells[0] for _, cells in open_table(path, COLUMNS, ["name", "type"]).rows] == names
