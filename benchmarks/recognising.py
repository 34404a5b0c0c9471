"""How well names are found and typed in raw text, by ../shared/score.py, on text that was not trained on.

    python benchmarks/recognising.py [--kb KB] [--recogniser MODEL | --ginza]

A tenth of each corpus is held out of training, but the recogniser's settings were chosen on
it, as on half of the questions. `gsd-linked` and the other half were only ever scored.
"""

import argparse
import json
import runpy
import zlib
from pathlib import Path

from linking_speed import ONLY_RECOGNISER

import enelink
from enelink.corpus.scores import calibration_error
from enelink.kb.locations import STARTER

SHARED = Path(__file__).parents[2] / "shared"
# Each corpus, and which of so many parts of it is scored.
PARTS = {"stockmark": (0, 10), "gsd": (0, 10), "wikipedia-openings-irex": (0, 10), "gsd-linked": (0, 1)}


class Ginza:
    """The peer, with as much of a knowledge base's interface as is used here. It links nothing."""

    def link_many(self, texts):
        import spacy

        for doc in spacy.load("ja_ginza", exclude=ONLY_RECOGNISER).pipe(texts):
            names = [enelink.Mention(it.start_char, it.end_char, it.text, it.label_) for it in doc.ents]
            yield enelink.Document(doc.text, names)


def records(corpus, part, parts):
    lines = (SHARED / "data" / "corpora" / f"{corpus}.jsonl").read_text("utf-8").splitlines()
    return [it for it in map(json.loads, lines) if zlib.crc32(str(it["id"]).encode()) % parts == part]


def scores(kb, corpus):
    gold = records(corpus, *PARTS[corpus])
    linked = [document.to_record() for document in kb.link_many(record["text"] for record in gold)]
    return runpy.run_path(str(SHARED / "score.py"))["score"](gold, linked)


def whole_mentions(kb):
    """On `gsd-linked`: each name's confidence, and whether its span, broad type and link are all right."""
    scorer, gold, judged = runpy.run_path(str(SHARED / "score.py")), records("gsd-linked", 0, 1), []
    for record, document in zip(gold, kb.link_many(record["text"] for record in gold), strict=True):
        labelled = {(name["start"], name["end"]): name for name in record["mentions"]}
        for mention in document.mentions:
            node, name = scorer["node_of"](mention.type), labelled.get(mention[:2])
            if node and (name is None or name["type"] in scorer["NAMES"]):
                right = name and name["type"] in scorer["LABELS"][node]
                if right and "titles" in name:  # Otherwise its link cannot be judged, and counts as right.
                    right = mention.title in (
                        [title for title in name["titles"] if kb.entity(title)] or [None]
                    )
                judged.append((mention.confidence, bool(right)))
    return judged


def questions_found(kb):
    """The share of the questions whose marked name is found with its exact span."""
    gold = records("questions", 1, 2)
    marked = [(record["mentions"][0]["start"], record["mentions"][0]["end"]) for record in gold]
    linked = kb.link_many(record["text"] for record in gold)
    return sum(span in [m[:2] for m in it.mentions] for span, it in zip(marked, linked, strict=True)) / len(
        gold
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kb", default=STARTER)
    parser.add_argument("--recogniser")
    parser.add_argument("--ginza", action="store_true", help="score GiNZA, which must be installed")
    arguments = parser.parse_args()
    kb = Ginza() if arguments.ginza else enelink.load(arguments.kb, recogniser=arguments.recogniser)
    for corpus in PARTS:
        print(f"{corpus:24}", *(f"{name} {value:.3f} " for name, value in scores(kb, corpus).items()))
    if not arguments.ginza:
        print(
            f"{'gsd-linked':24} calibration error of whole mentions {calibration_error(whole_mentions(kb))}"
        )
    print(f"{'questions':24} found {questions_found(kb):.3f}")


if __name__ == "__main__":
    main()
