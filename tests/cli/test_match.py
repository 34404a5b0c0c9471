import csv
import io
import json

import openpyxl
import pytest
from commands import enelink, refusal, succeeds

from enelink import EnelinkError, load
from enelink.matching import COLUMNS

TABLE = 'code,社名,備考\n007,(株)日立製作所,"=1+1"\n008,,-5\n,,\n010, ソニー ,"a\nb"\n011,ホゲテック,@x\n'


@pytest.fixture
def table(tmp_path):
    (tmp_path / "a.csv").write_text(TABLE, "utf-8")
    return tmp_path / "a.csv"


def rows_of(output, **dialect):
    return list(csv.reader(io.StringIO(output.removeprefix("\ufeff"), newline=""), **dialect))


def test_the_table_comes_back_whole_with_its_matches(table):
    header, *rows = rows_of(succeeds("match", table, "--column", "社名", "--types", "Company").stdout)
    assert header == ["code", "社名", "備考", *COLUMNS]
    assert [row[:4] for row in rows] == [
        ["007", "(株)日立製作所", "'=1+1", "日立製作所"],
        ["008", "", "-5", ""],
        ["", "", "", ""],
        ["010", " ソニー ", "a\nb", "ソニー"],
        ["011", "ホゲテック", "'@x", ""],
    ]
    assert [row[4] for row in rows] == ["Company", "", "", "Company", "Company"]


def test_a_workbook_keeps_every_cell_as_text(table):
    succeeds("match", table, "--column", "社名", "--out", table.with_suffix(".xlsx"))
    first = openpyxl.load_workbook(table.with_suffix(".xlsx")).active[2]
    assert [(cell.value, cell.data_type) for cell in first[:3:2]] == [("007", "s"), ("=1+1", "s")]


def test_a_lone_column_keeps_its_empty_cells(tmp_path):
    (tmp_path / "a.txt").write_text("name\n東京都\n\n京都府\n\n", "utf-8")
    rows = rows_of(succeeds("match", tmp_path / "a.txt", "--column", "name").stdout)
    assert [row[1] for row in rows[1:]] == ["東京都", "", "京都府"]


def test_own_ids_and_an_earlier_match_are_kept(table, tmp_path):
    (tmp_path / "own.csv").write_text("name,type,id\nホゲテック,Company,001\n", "utf-8")
    succeeds(
        "match", table, "--column", "社名", "--entities", tmp_path / "own.csv", "--out", tmp_path / "b.tsv"
    )
    printed = succeeds("match", tmp_path / "b.tsv", "--column", "社名", "--format", "jsonl").stdout
    last = json.loads(printed.splitlines()[-1])
    assert (last["input_enelink_id"], last["enelink_id"]) == ("001", None)


def test_mistakes_are_named(table):
    assert "no column is headed 'name'" in refusal("match", table, "--column", "name")
    assert "did you mean 'Company'" in refusal("match", table, "--column", "社名", "--types", "Compny")
    assert enelink("match", table, "--column", "社名", "--out", table).status == 1
    assert table.read_text("utf-8") == TABLE


def test_types_say_what_the_names_are():
    def titles(names, types):
        return [row["enelink_title"] for row in load().match(names, types=types)]

    assert titles(["名古屋", "夏目漱石", None, float("nan")], "Station") == ["名古屋駅", None, None, None]
    assert titles(["名古屋", "夏目漱石"], "Station,Person") == ["名古屋駅", "夏目漱石"]
    assert titles(["ライオン", "キリン", "明治"], "Company") == [
        "ライオン (企業)",
        "キリンホールディングス",
        "明治 (企業)",
    ]


def test_the_other_cells_are_context():
    rows = [{"市": "府中市", "県": "広島県"}, {"市": "府中市", "県": "東京都"}]
    assert [row["enelink_title"] for row in load().match(rows, "市")] == [
        "府中市 (広島県)",
        "府中市 (東京都)",
    ]


def test_repeated_rows_get_the_same_answers_in_order():
    names = ["東京都", "", "ホゲテック", "京都府"] * 2000
    assert [row["enelink_title"] for row in load().match(names)] == ["東京都", None, None, "京都府"] * 2000


def test_a_bad_row_is_named_by_its_position():
    with pytest.raises(EnelinkError, match=r"rows\[1\]: no column 'a'"):
        list(load().match([{"a": "堺"}, {"b": "堺"}], "a"))


def test_a_match_below_the_least_confidence_is_left_empty(tmp_path):
    names = ["東京都", "府中市", "東京都", "府中市"]
    sure, unsure, *_ = load().match(names)
    least = (sure["enelink_confidence"] + unsure["enelink_confidence"]) / 2
    assert list(load().match(names, min_confidence=least)) == [sure, unsure | dict.fromkeys(COLUMNS)] * 2
    (path := tmp_path / "a.csv").write_text("\n".join(["name", *names]), "utf-8")
    rows = rows_of(succeeds("match", path, "--column", "name", "--min-confidence", str(least)).stdout)
    assert [row[1] for row in rows[1:]] == ["東京都", ""] * 2
    refused = enelink("match", path, "--column", "name", "--min-confidence", "90")
    assert (refused.status, refused.stdout) == (1, "")
