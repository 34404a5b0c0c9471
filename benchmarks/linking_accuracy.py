"""How well the linker links, on parts of the real data that are set aside.

    python benchmarks/linking_accuracy.py [--part test|dev] [MEASURE ...]

A third of each corpus, by a hash of its ids, is the test part. A tenth of the articles is the test part
and another tenth the development part, by a hash of their titles. Tune on `dev` only.
"""

import argparse
import bz2
import html
import re
import runpy
import tempfile
import zlib
from functools import cache
from pathlib import Path

import orjson

import enelink
from enelink.build.pipeline import Inputs, build
from enelink.corpus.reading import read_documents
from enelink.corpus.scores import calibration_error, given_scores
from enelink.evaluation import evaluate_links
from enelink.kb.locations import STARTER
from enelink.linking.options import ALL_CANDIDATES
from enelink.wiki.dump import partition
from enelink.wiki.tables import scan_partition

DATA = Path(__file__).parents[2] / "shared" / "data"
DUMPS = sorted((DATA / "jawiki").glob("*.xml.bz2"))
PAGE = re.compile(r"  <page>\s*<title>(.*?)</title>.*?</page>\n", re.DOTALL)
DATE = re.compile(r"(紀元前)?\d+(年|年代|年度|世紀|千年紀|月|月\d+日)|.*\d年 ?\(.*\)")
GIVEN = ("accuracy", "candidate_recall", "calibration_error", "mentions")


def bucket(name, buckets):
    return zlib.crc32(str(name).encode()) % buckets


def corpus(name, part):
    documents = read_documents([DATA / "corpora" / f"{name}.jsonl"])
    return [document for document in documents if (bucket(document.id, 3) == 0) == (part == "test")]


def build_without(folder, emptied, removed):
    """The sample's knowledge base, with some pages' text left out and some pages gone."""

    def change(page):
        title = html.unescape(page[1])
        if title in emptied:
            return re.sub(r"(<text[^>]*>).*</text>", r"\1</text>", page[0], flags=re.DOTALL)
        return "" if title in removed else page[0]

    folder.mkdir()
    for dump in DUMPS:
        (folder / dump.stem).write_text(PAGE.sub(change, bz2.decompress(dump.read_bytes()).decode()), "utf-8")
    return enelink.load(build(Inputs([folder / dump.stem for dump in DUMPS]), folder / "kb"))


@cache
def all_article_pages():
    """The real articles, with their text and links."""
    pieces = partition([DATA / "jawiki" / "articles.xml.bz2"])
    return [
        page for piece in pieces for batch in scan_partition(piece, 1.0) for page in batch.texts.to_pylist()
    ]


def article_pages(part):
    return [page for page in all_article_pages() if bucket(page["title"], 10) == ("test", "dev").index(part)]


def with_gold_links(kb, page):
    """An article with its links as mentions, without the links to dates or to no article."""
    mentions = [
        enelink.Mention(link["start"], link["end"], "", None, entity.redirect_to or entity.title)
        for link in page["links"]
        if 0 <= link["start"] < link["end"] and not DATE.fullmatch(link["target"])
        if (entity := kb.entity(link["target"]))
    ]
    return enelink.Document(page["text"], mentions, page["title"])


def title_look_up(kb, document):
    """The simplest baseline: each span gets the article that has its text as a title."""

    def answer(mention):
        entity = kb.entity(text := document.text[mention.start : mention.end])
        title = entity and (entity.redirect_to or entity.title)
        return mention._replace(text=text, title=title, confidence=1.0, candidates=())

    return enelink.Document(document.text, list(map(answer, document.mentions)))


def link_given(kb, documents, method="default"):
    if method == "title look-up":
        return [title_look_up(kb, document) for document in documents]
    spans = [enelink.Document(d.text, [m._replace(title=None) for m in d.mentions]) for d in documents]
    return list(kb.link_many(spans, given=True, method=method, candidates=ALL_CANDIDATES))


def piped(gold, linked):
    """Only the mentions whose text is not their article's title."""
    kept = [
        [
            (want, got)
            for want, got in zip(one.mentions, other.mentions, strict=True)
            if got.text != want.title
        ]
        for one, other in zip(gold, linked, strict=True)
    ]
    return [[enelink.Document("", [pair[side] for pair in pairs]) for pairs in kept] for side in (0, 1)]


def show(measure, report, *names):
    print(f"{measure:58}", *(f"{name} {report[name]}" for name in names), flush=True)


def measure_docred(kb, part, folder):
    gold = corpus("linked-docred", part)
    untyped = [enelink.Document(d.text, [m._replace(type=None) for m in d.mentions]) for d in gold]
    for method in ("anchor-prior", "typed-prior", "dictionary", "default"):
        show(f"linked-docred, {method}", evaluate_links(kb, gold, method=method)["given_spans"], *GIVEN)
    show("linked-docred, default, without its types", evaluate_links(kb, untyped)["given_spans"], "accuracy")


def measure_links(kb, part, folder):
    gold = [with_gold_links(kb, page) for page in article_pages(part)]
    titles = {document.id for document in gold}
    smaller = build_without(folder / "left-out", titles, set())
    for method in ("anchor-prior", "title look-up", "dictionary", "default"):
        linked = link_given(smaller, gold, method)
        show(f"left-out articles, {method}", given_scores(gold, linked), *GIVEN)
        show(
            f"left-out articles, {method}, piped", given_scores(*piped(gold, linked)), "accuracy", "mentions"
        )
    removed = {m.title for document in gold for m in document.mentions if bucket("-" + m.title, 5) == 0}
    gold = [
        enelink.Document(d.text, [m._replace(title=None) if m.title in removed else m for m in d.mentions])
        for d in gold
    ]
    report = given_scores(
        gold, link_given(build_without(folder / "removed", titles - removed, removed), gold)
    )
    show("a fifth of their targets removed, NIL", report["nil"], "f", "precision", "recall", "gold")


def news_scores(kb, method="default"):
    """score.py's figures for links in raw text, and the calibration on the same names as given spans."""
    gold = list(map(orjson.loads, (DATA / "corpora" / "gsd-linked.jsonl").read_bytes().splitlines()))
    linked = [document.to_record() for document in kb.link_many([r["text"] for r in gold], method=method)]
    scores = runpy.run_path(str(DATA.parent / "score.py"))["score"](gold, linked)
    names = [[m for m in record["mentions"] if "titles" in m] for record in gold]
    spans = [
        enelink.Document(record["text"], [enelink.Mention(m["start"], m["end"], "") for m in own])
        for record, own in zip(gold, names, strict=True)
    ]
    known = [[title for title in m["titles"] if kb.entity(title)] for own in names for m in own]
    answers = [m for document in kb.link_many(spans, given=True, method=method) for m in document.mentions]
    judged = [(m.confidence, m.title in (titles or [None])) for m, titles in zip(answers, known, strict=True)]
    return {name: round(scores[name], 3) for name in ("link_precision", "link_recall")} | {
        "articles_known": round(
            sum(map(bool, known)) / sum(bool(m["titles"]) for own in names for m in own), 3
        ),
        "calibration_error": calibration_error(judged),
    }


def measure_news(kb, part, folder):
    starter = enelink.load(STARTER)
    for method in ("dictionary", "default"):
        report = news_scores(starter, method)
        show(f"gsd-linked, starter, {method}", report, *report)


MEASURES = {"news": measure_news, "docred": measure_docred, "links": measure_links}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", default=list(MEASURES), help=", ".join(MEASURES))
    parser.add_argument("--part", choices=("test", "dev"), default="test")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the knowledge bases")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        kb = enelink.load(build(Inputs(DUMPS), folder / "sample"))
        for measure in arguments.measures:
            MEASURES[measure](kb, arguments.part, folder)


if __name__ == "__main__":
    main()
