"""Train the ranker that ships, in five CPU-minutes. Rerun it when the recogniser or the gazetteer changes.

    python -m enelink.build.starter
    python train/ranker.py WORK_FOLDER --all

It learns with two knowledge bases, the starter and the sample dump's, from the sample's links, from the
model-labelled links of `labels/`, from `linked-news.txt` and from the shipped sentences. The sample's
knowledge base is kept in WORK_FOLDER; delete it after a change to the build or the gazetteer. The articles
that `benchmarks/linking_accuracy.py` sets aside are emptied first. Without `--all`, a fifth of the labelled
sentences only scores the result.
"""

import argparse
import csv
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import orjson

import enelink
from enelink.build import examples
from enelink.ene.hierarchy import CLASS_INDEX
from enelink.kb.catalogue import Catalogue
from enelink.kb.locations import STARTER
from enelink.kb.names import NO_ARTICLE
from enelink.linking.linker import Linker
from enelink.linking.ranking import model
from enelink.text.keys import name_key
from enelink.training import linked_sentences, lone_names, ranker
from enelink.training.ranker import (
    GIVEN_SENTENCES,
    RAW_SENTENCES,
    link_choices,
    name_choices,
    sentence_choices,
)
from enelink.training.ranker_examples import UNSURE, Conditions, Link, LinkedPassage, choices_of
from enelink.training.ranker_fitting import Choices, Schedule, averaged, fit, joined, quality

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
import linking_accuracy as benchmark

SCHEDULE = Schedule(epochs=16, rate=0.008, decay=0.1)
MODELS, FROM_EACH_TEMPLATE, LONE_NAMES = 3, 42, 3000
NEWS_WITHHELD = 0.1  # A model writes of better-known things than real news does.
# How much a mention counts. Real sentences are few, and nearest to what users link.
REAL_RAW, REAL_GIVEN, WRITTEN_NEWS = 3.0, 2.0, 0.7
NOT_NAMES = {"DATE", "TIME", "MONEY", "PERCENT", "QUANTITY", "ORDINAL", "CARDINAL", "TITLE_AFFIX", "PHONE"}


def labelled(name: str, catalogue: Catalogue) -> tuple[list[LinkedPassage], list[LinkedPassage]]:
    """A corpus's sentences that have labels: those to learn from, and those set aside."""
    labels = defaultdict(dict)
    with (Path(__file__).parent / "labels" / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        for label in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            labels[int(label["line"])][int(label["start"]), int(label["end"])] = label
    lines, parts = (benchmark.DATA / "corpora" / f"{name}.jsonl").read_bytes().splitlines(), ([], [])
    for number, own in labels.items():
        record = orjson.loads(lines[number - 1])
        links = {
            (m["start"], m["end"]): Link(m["start"], m["end"], UNSURE)
            for m in record["mentions"]
            if m["type"] not in NOT_NAMES
        }
        for (start, end), label in own.items():
            title, row = label["title"], UNSURE
            if title:
                row = linked_sentences.row_of_label(
                    catalogue, title * (title != "NIL"), record["text"][start:end]
                )
            links[start, end] = Link(start, end, row, leaf=CLASS_INDEX.get(label["type"]))
        passage = LinkedPassage(record["text"], [links[span] for span in sorted(links)], complete=True)
        parts[benchmark.bucket(f"ranker {record['id']}", 5) == 0].append(passage)
    return parts


def news(catalogue: Catalogue) -> tuple[list[LinkedPassage], list[LinkedPassage]]:
    """Model-written news and small talk, whole and as lone sentences: to learn from, and set aside."""
    parts = [], []
    for article in (Path(__file__).parent / "linked-news.txt").read_text("utf-8").strip().split("\n\n"):
        lines = article.split("\n")
        parts[benchmark.bucket(f"ranker {lines[0][-12:]}", 5) == 0].extend([*lines, "".join(lines)])
    return tuple(linked_sentences.passages_of(part, catalogue) for part in parts)


def articles(catalogue: Catalogue, emptied: set[str]) -> list[examples.Article]:
    """The sample's real articles, as a build reads them."""

    def row_of(title: str) -> int:
        row = catalogue.row_of(title)
        return NO_ARTICLE if row is None else catalogue.pages["target"].item(row)

    found = []
    for page in benchmark.all_article_pages():
        if page["title"] not in emptied and page["links"]:
            rows = [
                (link["start"], link["end"], name_key(link["anchor"]), row_of(link["target"]))
                for link in page["links"]
            ]
            table = np.array(sorted(rows), np.int64)
            usable = (
                (table[:, 0] >= 0)
                & (table[:, 1] > table[:, 0])
                & ~catalogue.pages["disambiguation"][table[:, 3]]
            )
            found.append(
                examples.Article(
                    row_of(page["title"]),
                    page["title"],
                    page["text"],
                    table[usable, :2],
                    table[usable, 2:],
                    table[:, 2:],
                )
            )
    return found


def weighted(weight: float, batches: list[Choices]) -> list[Choices]:
    return [batch._replace(weights=batch.weights * weight) for batch in batches]


def examples_for_training(folder: Path, everything: bool):
    """The choices to learn from, and those of each check."""
    emptied = {page["title"] for part in ("test", "dev") for page in benchmark.article_pages(part)}
    if not (folder / "sample").exists():
        folder.mkdir(exist_ok=True)
        ranker.LEAST_LINKS = sys.maxsize  # There is nothing to adapt yet.
        benchmark.build_without(folder / "sample", emptied, set())
    training, checks = [], {}
    for seed, (name, path) in enumerate({"starter": STARTER, "sample": folder / "sample" / "kb"}.items()):
        arrays = enelink.load(path).stored.arrays
        linker, catalogue, seed = Linker(arrays, "ja"), Catalogue(arrays, None), 100 * seed
        for corpus in ("gsd", "stockmark"):
            learned, aside = labelled(corpus, catalogue)
            learned += aside * everything
            training += weighted(
                REAL_RAW, choices_of(linker, learned, RAW_SENTENCES._replace(withheld=0.02), seed)
            )
            training += weighted(REAL_GIVEN, choices_of(linker, learned[::2], GIVEN_SENTENCES, seed + 1))
            checks[f"{corpus}, {name}"] = choices_of(linker, aside, Conditions())
        learned, aside = news(catalogue)
        learned += aside * everything
        raw = RAW_SENTENCES._replace(withheld=NEWS_WITHHELD)
        training += weighted(WRITTEN_NEWS, choices_of(linker, learned, raw, seed + 20))
        training += weighted(WRITTEN_NEWS, choices_of(linker, learned[::3], GIVEN_SENTENCES, seed + 21))
        checks[f"news, {name}"] = choices_of(linker, aside, Conditions())
        lines = [*linked_sentences.written() * 5, *linked_sentences.generated(FROM_EACH_TEMPLATE, seed)]
        written = linked_sentences.passages_of(lines, catalogue)
        training += sentence_choices(linker, written if name == "starter" else written[::2], seed + 2)
        training += name_choices(linker, LONE_NAMES, seed + 10)
        ordinary = linked_sentences.passages_of(linked_sentences.ordinary_check(), catalogue)
        checks[f"ordinary text, {name}"] = choices_of(linker, ordinary, Conditions())
        if linker.has_links:
            passages = examples.linked_passages(articles(catalogue, emptied), arrays["pages.types"][:, 0])
            training += link_choices(linker, passages, seed + 4)
        else:  # Neither knowledge base has many links with everyday names as their text, and a full one will.
            linker.knowledge = linker.knowledge._replace(links_counted=True)
            training += choices_of(linker, written, RAW_SENTENCES._replace(invented_links=True), seed + 6)
            training += choices_of(
                linker, written[::2], GIVEN_SENTENCES._replace(invented_links=True), seed + 7
            )
        training += name_choices(linker, LONE_NAMES, seed + 50, invented_links=True)
        # Wikis in other languages start from these weights too, without the features that need Japanese.
        linker.knowledge = linker.knowledge._replace(japanese=False)
        training += name_choices(linker, LONE_NAMES // 3, seed + 70, invented_links=not linker.has_links)
        if linker.has_links:
            training += link_choices(linker, passages[::3], seed + 8)
        else:
            lines = [*linked_sentences.written() * 3, *lone_names.aliases(catalogue, LONE_NAMES, seed)]
            conditions = RAW_SENTENCES._replace(invented_links=True, inflected=0.5)
            names = [*linked_sentences.passages_of(lines, catalogue), *learned[::3]]
            training += choices_of(linker, names, conditions, seed + 9)
    return joined(training), checks


def trained(choices: Choices) -> model.RankerWeights:
    # A mention with no candidate teaches only how far NIL can be trusted, which a few of them do as well.
    kept = choices.take(np.flatnonzero((choices.sizes > 1) | (choices.starts % 4 == 0)))
    return averaged([fit(kept, SCHEDULE, seed=seed) for seed in range(MODELS)])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--all", action="store_true", help="also learn from the labelled sentences set aside")
    arguments = parser.parse_args()
    choices, checks = examples_for_training(arguments.folder, arguments.all)
    print(
        f"{len(choices.starts):,} mentions, {len(choices.features):,} candidates, {time.process_time():.0f} s"
    )
    weights = trained(choices)
    np.savez(model.SHIPPED, **model.to_arrays(weights))
    for name, own in checks.items():
        print(f"{name:28} accuracy {(scored := quality(weights, own)).accuracy:.3f}  loss {scored.loss:.3f}")
    print(f"{time.process_time():.0f} CPU-seconds")


if __name__ == "__main__":
    main()
