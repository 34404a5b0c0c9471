"""Names as newspapers shorten them lead to their articles, with no redirect or link to help."""

import pytest
from dumps import write_dump
from small_wiki import PAGES

import enelink
from enelink.build.pipeline import Inputs, build

ARTICLES = {
    "青葉県立川辺東高等学校": "公立の高等学校",
    "若葉学園中学校・高等学校": "私立の中高一貫校",
    "川辺警察署": "警察署",
    "青葉地方裁判所": "地方裁判所",
    "川辺第一原子力発電所": "原子力発電所",
    "川辺ジャンクション": "ジャンクション",
    "青葉工業大学": "私立大学",
    "若葉台駅": "鉄道駅",
    "青葉県の知事": "役職",
}


@pytest.fixture(scope="module")
def local_kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("short-names")
    pages = {title: f"'''{title}'''は、[[青葉県]]の{kind}である。" for title, kind in ARTICLES.items()}
    write_dump(folder / "dump.xml.bz2", PAGES | pages)
    return enelink.load(build(Inputs([folder / "dump.xml.bz2"]), folder / "kb"))


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("川辺東高", "青葉県立川辺東高等学校"),
        ("川辺東高校", "青葉県立川辺東高等学校"),
        ("若葉学園高", "若葉学園中学校・高等学校"),
        ("川辺署", "川辺警察署"),
        ("青葉地裁", "青葉地方裁判所"),
        ("川辺第1原発", "川辺第一原子力発電所"),
        ("川辺JCT", "川辺ジャンクション"),
        ("青葉工業大", "青葉工業大学"),
        ("JR若葉台駅", "若葉台駅"),
        ("青葉県知事", "青葉県の知事"),
        ("山辺署", None),
    ],
)
def test_a_short_name(local_kb, name, title):
    document = enelink.Document(f"{name}について調べた。", [enelink.Mention(0, len(name), name)])
    assert local_kb.link(document, given=True).mentions[0].title == title
