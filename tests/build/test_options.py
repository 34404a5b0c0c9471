import bz2
import json
import os
import shutil

import pytest
from commands import contents, succeeds
from dumps import write_dump
from mirror import page_props_dump, sql_dump

import enelink
from enelink.build import counting, pipeline
from enelink.wiki.dump import partition


def links(kb, text):
    record = json.loads(succeeds("link", "--kb", kb, "--text", text).stdout)
    return {mention["text"]: mention["title"] for mention in record["mentions"]}


def test_any_number_of_workers_gives_the_same_bytes(japanese, tmp_path, monkeypatch):
    monkeypatch.setattr("enelink.wiki.tables.scan_partition", None)  # Only other processes can read.
    succeeds(*japanese.command, "--workers", 2, "--out", tmp_path / "kb")
    assert contents(tmp_path / "kb") == contents(japanese.folder)


def test_partitions_and_shards_do_not_change_the_tables(japanese, kb):
    """The same pages, in six files and in one. Their page ids differ."""
    split, whole = enelink.load(japanese.folder).stored.arrays, kb.stored.arrays
    for name in whole:
        if name.startswith(("titles.", "names.", "anchors.", "context.", "lexicon.", "pages.types")):
            assert split[name].tobytes() == whole[name].tobytes(), name


def test_links_counted_in_many_shards_give_the_same_bytes(esperanto, tmp_path, monkeypatch):
    monkeypatch.setattr(counting, "_ROWS_A_SHARD", 1)
    monkeypatch.setattr(pipeline, "partition", lambda paths: partition(paths, xml_bytes=2_000_000))
    succeeds(*esperanto.command, "--workers", 1, "--out", tmp_path / "kb")
    assert contents(tmp_path / "kb") == contents(esperanto.folder)


def test_a_dump_named_twice_counts_once(esperanto, tmp_path):
    succeeds(*esperanto.command, esperanto.dumps[0], "--workers", 1, "--out", tmp_path / "kb")
    assert enelink.load(tmp_path / "kb").info["file"] == enelink.load(esperanto.folder).info["file"]


def test_another_language_is_typed_from_seeds_and_linked_by_its_anchors(esperanto):
    kb = enelink.load(esperanto.folder)
    assert [
        (kb.entity(title).type, kb.entity(title).source) for title in ("Parizo", "Munkeno", "Hispanio")
    ] == [
        ("City", "seed"),
        ("City", "model"),
        ("Country", "model"),
    ]
    assert kb.entity("Parizo").url == "https://eo.wikipedia.org/wiki/Parizo"
    found = links(esperanto.folder, "li iris de Lutecio al Germanujo.")
    assert found == {"Lutecio": "Parizo", "Germanujo": "Germanio"}


def test_the_latgalian_wikipedia(shared_data, tmp_path):
    seeds = {"Country": "Latveja Lītova Igauneja Krīveja", "City": "Rēzekne Daugpiļs Reiga Ludza"}
    rows = (f"{title},{kind}\n" for kind, titles in seeds.items() for title in titles.split())
    (tmp_path / "seeds.csv").write_text("".join(rows), encoding="utf-8")
    dump = shared_data / "formats" / "ltgwiki-pages-articles.xml.gz"
    succeeds("build", dump, "--seeds", tmp_path / "seeds.csv", "--out", tmp_path / "kb")
    # Neither inflected form is a title: the wiki's own links and spellings lead to the articles.
    found = links(tmp_path / "kb", "Jis dzeivoj Rēzeknē, Latvejis reitūs.")
    assert (found["Rēzeknē"], found["Latvejis"]) == ("Rēzne", "Latveja")
    assert "Jis" not in found  # "He", with a capital only because it begins the sentence.
    assert not any(map(enelink.load(tmp_path / "kb").entity, ("Rēzeknē", "Latvejis")))


@pytest.mark.parametrize("text", ["", "本文。"])
def test_a_dump_of_one_article_without_links(seeds, tmp_path, text):
    dump = write_dump(tmp_path / "one.xml", {"Parizo": text}, language="eo")
    succeeds("build", dump, "--seeds", seeds, "--out", tmp_path / "kb")
    assert enelink.load(tmp_path / "kb").entity("Parizo").type == "City"
    assert links(tmp_path / "kb", "") == {}


def test_page_props_give_wikidata_ids(esperanto_dump, seeds, tmp_path):
    (props := tmp_path / "props.sql.gz").write_bytes(page_props_dump({1: 90, 9999: 5}))
    succeeds("build", esperanto_dump, "--seeds", seeds, "--page-props", props, "--out", tmp_path / "kb")
    kb = enelink.load(tmp_path / "kb")
    assert (kb.entity("Parizo").qid, kb.entity("Liono").qid) == ("Q90", None)
    assert "props.sql.gz" in succeeds("info", "--kb", tmp_path / "kb").stdout


@pytest.mark.parametrize(("method", "group"), [("default", "dbpedia"), ("paper", "M22")])
def test_dbpedia_decides_between_pages_that_look_alike_unless_switched_off(tmp_path, method, group):
    kinds = {f"Nomo{chr(0x4E00 + number)}": ("City", "Person")[number % 2] for number in range(42)}
    dump = write_dump(tmp_path / "eo.xml", dict.fromkeys(kinds, "Teksto."), language="eo")
    *known, city, person = kinds
    (tmp_path / "seeds.tsv").write_text("".join(f"{title}\t{kinds[title]}\n" for title in known), "utf-8")
    rows = [f"({number},'en','Page {number}')" for number in range(1, len(kinds) + 1)]
    (tmp_path / "langlinks").write_bytes(sql_dump("langlinks", ["ll_from", "ll_lang", "ll_title"], rows))
    triples = (
        f"<http://dbpedia.org/resource/Page_{number}> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> "
        f"<http://dbpedia.org/ontology/{kind}> .\n"
        for number, kind in enumerate(kinds.values(), 1)
    )
    (tmp_path / "dbpedia").write_bytes(bz2.compress("".join(triples).encode()))
    command = ["build", dump, "--seeds", tmp_path / "seeds.tsv", "--method", method, "--out", tmp_path / "kb"]
    command += ["--langlinks", tmp_path / "langlinks", "--dbpedia", tmp_path / "dbpedia"]
    succeeds(*command)
    kb = enelink.load(tmp_path / "kb")
    assert (kb.entity(city).type, kb.entity(person).type) == ("City", "Person")
    succeeds(*command, "--without", group.lower())
    kb = enelink.load(tmp_path / "kb")
    assert kb.entity(city).type == kb.entity(person).type
    assert (kb.info["classifier"]["method"], kb.info["classifier"]["without"]) == (method, [group])


def test_the_papers_method_takes_the_gazetteer_as_its_seeds(small_dump, tmp_path):
    succeeds("build", small_dump, "--method", "paper", "--without", "T3, M21", "--out", tmp_path / "kb")
    kb = enelink.load(tmp_path / "kb")
    assert kb.info["classifier"]["without"] == ["M21", "T3"]
    assert kb.entity("ドイツ").type == "Country"
    assert links(tmp_path / "kb", "ドイツとフランスの国境。")["フランス"] == "フランス"


@pytest.mark.parametrize(
    "name",
    ["日本語 の [a] * ? {b,c} 'd' \"e\" %41 $f #g", "back\\slash[1]", "key=1/row=2/count=x/target=y/title=z"],
)
def test_odd_characters_in_paths(esperanto, seeds, tmp_path, monkeypatch, name):
    (tmp_path / name).mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    dumps = [shutil.copy(dump, name) for dump in esperanto.dumps]
    out = tmp_path / name / "[k]b *"
    succeeds("build", *dumps, "--seeds", shutil.copy(seeds, name), "--workers", 1, "--out", out)
    assert contents(out) == contents(esperanto.folder)
    assert links(out, "li iris de Lutecio al Germanujo.")["Lutecio"] == "Parizo"


def test_a_dump_whose_name_is_not_utf8(esperanto_dump, seeds, tmp_path):
    dump = esperanto_dump.rename(tmp_path / os.fsdecode("日本.bz2".encode("cp932")))
    succeeds("build", dump, "--seeds", seeds, "--out", tmp_path / "kb")
    assert ".bz2" in succeeds("info", "--kb", tmp_path / "kb").stdout


def test_with_no_out_the_other_commands_find_the_result(esperanto_dump, seeds, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    succeeds("build", esperanto_dump, "--seeds", seeds)
    assert "City" in succeeds("type", "Parizo").stdout


def test_a_corpus_teaches_the_recogniser_its_names(esperanto, esperanto_dump, seeds, tmp_path):
    records = [
        {
            "text": f"hodiaŭ venis sinjoro {name} hejmen",
            "mentions": [{"start": 21, "end": 26, "type": "God"}],
        }
        for name in ("Bruno", "Karlo", "Petro", "Marko", "Ivano", "Frico")
    ]
    (corpus := tmp_path / "corpus.jsonl").write_text("".join(f"{json.dumps(it)}\n" for it in records))
    succeeds("build", esperanto_dump, "--seeds", seeds, "--corpus", corpus, "--out", tmp_path / "kb")
    for folder, learned in ((esperanto.folder, False), (tmp_path / "kb", True)):
        mentions = enelink.load(folder).link("hodiaŭ venis sinjoro Paŭlo hejmen").mentions
        assert ([(it.text, it.type) for it in mentions] == [("Paŭlo", "God")]) == learned
