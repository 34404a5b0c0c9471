"""A dump's files must hold every page once, and its tables must be its own."""

import gzip
import shutil
from pathlib import Path

import pytest
from commands import refusal
from dumps import write_dump
from mirror import page_props_dump

from enelink.build import consistency, titles
from enelink.build.workspace import Workspace
from enelink.errors import EnelinkError
from enelink.wiki.parts import check_names

MONTHLY = "jawiki-20260101-pages-articles-multistream1.xml-{}.bz2"
EXPORT = "jawiki-2026-01-01-{}.xml.bz2"


def paths(form, ranges):
    return [Path(form.format(it)) for it in ranges.split()]


@pytest.mark.parametrize("form", [MONTHLY, EXPORT])
@pytest.mark.parametrize(
    ("ranges", "message"),
    [
        ("p21p30 p1p10", "the part p11p20 is missing, between .*p1p10.* and .*p21p30"),
        ("p11p20 p21p30", "the part p1p10 is missing, before .*p11p20"),
        ("p1p10 p11p20 p11p25", "p11p20.* and .*p11p25.* both hold the pages from id 11"),
    ],
)
def test_a_gap_or_an_overlap_in_the_names_is_refused(form, ranges, message):
    with pytest.raises(EnelinkError, match=message):
        check_names(paths(form, ranges))


def test_only_an_export_may_skip_a_few_deleted_pages():
    check_names(paths(MONTHLY, "p114795p390428 p1p114794"))
    check_names(paths(EXPORT, "p5p114790 p114795p390428"))
    with pytest.raises(EnelinkError, match="p114791p114794 is missing"):
        check_names(paths(MONTHLY, "p1p114790 p114795p390428"))


def test_the_command_names_a_missing_part(tmp_path):
    files = [write_dump(tmp_path / path, {path.name: "国"}) for path in paths(MONTHLY, "p1p10 p21p30")]
    assert "p11p20 is missing" in refusal("build", *files, "--out", tmp_path / "kb")


def test_a_copied_part_is_refused_under_any_name(tmp_path):
    part = write_dump(tmp_path / MONTHLY.format("p1p10"), {"甲": "[[乙]]", "乙": "国"})
    copies = [shutil.copy(part, tmp_path / name) for name in (f"{part.stem} (1).bz2", "copy")]
    later_pages = write_dump(tmp_path / "other.xml", {"丙": "国", "乙": "国"})
    for other in (*copies, later_pages):
        message = refusal("build", part, other, "--out", tmp_path / "kb")
        assert str(part) in message and str(other) in message and "both hold" in message


def test_a_table_of_another_wiki_is_refused(small_dump, tmp_path):
    table = b"-- Host: db1    Database: enwiki\n" + gzip.decompress(page_props_dump({1: 1}))
    (props := tmp_path / "page_props.sql").write_bytes(table)
    message = refusal("build", small_dump, "--page-props", props, "--out", tmp_path / "kb")
    assert "is of enwiki, but the dump is of jawiki" in message


@pytest.mark.parametrize(
    ("ids", "notice"), [([1, 2, 3], ""), ([1], "only 1 of 3 articles"), ([1, 2, 3, 9], "last part missing")]
)
def test_page_props_that_does_not_fit_the_dump_is_told(tmp_path, ids, notice):
    (props := tmp_path / "props").write_bytes(page_props_dump(dict.fromkeys(ids, 7)))
    titles.prepare(Workspace(tmp_path), [write_dump(tmp_path / "dump", dict.fromkeys("甲乙丙", "国"))], props)
    notices = list(consistency.page_props_notices(Workspace(tmp_path)))
    assert [notice in said for said in notices] == [True] * bool(notice)
