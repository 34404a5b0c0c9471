import bz2
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mirror import page_props_dump, sql_dump

from enelink.errors import EnelinkError
from enelink.wiki import compression
from enelink.wiki.dbpedia import instance_types
from enelink.wiki.sql import english_titles, page_props

LANGLINKS = ["ll_from", "ll_lang", "ll_title"]


def saved(folder, contents):
    (folder / "table.sql.gz").write_bytes(contents)
    return folder / "table.sql.gz"


def rows(table):
    return [tuple(row.values()) for row in table.to_pylist()]


@pytest.mark.parametrize("separator", [",", ",\n", ",\r\n"])
def test_page_props(tmp_path, separator, monkeypatch):
    monkeypatch.setattr(compression, "CHUNK", 50)
    values = [
        "(7,'wikibase_item','Q17',NULL)",
        r"(7,'defaultsort','x),(8,\'wikibase_item\',\'Q1\',NULL),(\\',NULL)",
        "(2,'disambiguation','',NULL)",
        "(2,'templatedata','\udc8b\udcff',1.5e-3)",
        "(2,'wikibase_item','Q5',NULL)",
        "(3,'disambiguation','',NULL)",
    ]
    dump = sql_dump("page_props", ["pp_page", "pp_propname", "pp_value", "pp_sortkey"], values, separator)
    assert rows(page_props(saved(tmp_path, dump))) == [(2, 5, True), (3, 0, True), (7, 17, False)]


def test_columns_are_found_by_name(tmp_path):
    values = ["('Japan','a,b','en',1)", "('Japon',NULL,'fr',1)", "('',NULL,'en',2)", "('A_b#c',0,'en',3)"]
    dump = sql_dump("langlinks", ["ll_title", "ll_new", "ll_lang", "ll_from"], values)
    assert rows(english_titles(saved(tmp_path, dump))) == [(1, "Japan"), (3, "A b")]


@given(st.lists(st.lists(st.sampled_from([*"'\\\"(),é日a", "(1,'en','x')"]), min_size=1).map("".join)))
def test_any_title_survives_its_escapes(tmp_path_factory, titles):
    escaped = [title.translate({ord(mark): "\\" + mark for mark in "\\'\""}) for title in titles]
    values = [f"({page},'{code}','{title}')" for page, title in enumerate(escaped) for code in ("de", "en")]
    path = saved(tmp_path_factory.getbasetemp(), sql_dump("langlinks", LANGLINKS, values))
    assert rows(english_titles(path)) == list(enumerate(titles))


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "no CREATE TABLE"),
        (sql_dump("langlinks", LANGLINKS, []), "it holds `langlinks`"),
        (sql_dump("page_props", ["pp_page"], []), "no column pp_propname"),
        (page_props_dump({1: 2})[:-10], "cut short"),
        (gzip.decompress(page_props_dump({1: 2, 3: 4}))[:-50], "cut short"),
    ],
    ids=range(5),
)
def test_bad_tables(tmp_path, contents, message):
    with pytest.raises(EnelinkError, match=message):
        page_props(saved(tmp_path, contents))


def test_real_tables(shared_data):
    table = page_props(shared_data / "formats" / "rmwiki-20240301-page_props.sql.gz")
    assert rows(table) == [(1, 5296, False), (799, 72, False), (3824, 662541, False)]
    with pytest.raises(EnelinkError, match="it holds `categorylinks`"):
        page_props(shared_data / "formats" / "aawiki-20260101-categorylinks.sql.gz")


def test_dbpedia_types(tmp_path):
    ontology = "http://dbpedia.org/ontology/"
    types = {
        "Kyōto_(city)": ontology + "City",
        "Who%3F": ontology + "Film",
        "Pelé__CareerStation__1": ontology + "CareerStation",
        "Thing": "http://www.w3.org/2002/07/owl#Thing",
    }
    predicate = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
    lines = [f"<http://dbpedia.org/resource/{name}> {predicate} <{kind}> .\n" for name, kind in types.items()]
    path = saved(tmp_path, bz2.compress("".join(["# started\n", *lines]).encode()))
    assert rows(instance_types(path)) == [("Kyōto (city)", "City"), ("Who?", "Film")]
    with pytest.raises(EnelinkError, match="not DBpedia's"):
        instance_types(saved(tmp_path, b"<html>"))
