"""What a long list of own entities costs, in the time to start and in linking speed.

    python benchmarks/own_entities.py TEXTS.jsonl.gz [--rows 50000] [--show]

The list is synthetic: companies named after the gazetteer's places, people and common nouns, most with a
trade after that, so that many are spelt like other names and words. Times are CPU seconds, and a start's is
the least of three.
"""

import argparse
import csv
import gzip
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import enelink
from enelink.classify import gazetteer
from enelink.kb.locations import STARTER

TRADES = [
    "商事",
    "工業",
    "製作所",
    "建設",
    "電機",
    "運輸",
    "技研",
    "物産",
    "サービス",
    "システム",
    "興産",
    "食品",
]
SENTENCE = "担当者によると、{}は来月から東京で新しい事業を始める予定だという。"
FORMS = ["株式会社{}", "株式会社{}", "{}株式会社", "有限会社{}", "(株){}", "合同会社{}"]


def write_list(path, rows):
    choices = random.Random(0)
    entries = [entry for entry in gazetteer.shipped() if 2 <= len(entry.title) <= 5]
    stems = [
        entry.title[:2] if entry.type == "Person" else entry.title
        for entry in entries
        if entry.type != "Company"
    ]
    companies = [entry.title for entry in gazetteer.shipped() if entry.type == "Company"]
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["顧客ID", "会社名", "種類", "別名", "記事", "文脈"])
        for row in range(rows):
            name = choices.choice(stems) + (choices.choice(TRADES) if row % 20 else "")
            article = companies.pop() if row % 50 == 1 and companies else ""
            alias = f"K{row}社" if row % 5 == 0 else ""
            context = choices.choice(stems) if row % 10 == 3 else ""
            writer.writerow(
                [
                    f"{row:06}",
                    choices.choice(FORMS).format(article or name),
                    "Company",
                    alias,
                    article,
                    context,
                ]
            )


def command_time(*arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "enelink", "link", "--kb", STARTER, *arguments]
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def linking_time(kb, texts):
    started = time.process_time()
    list(kb.link_many(texts))
    return time.process_time() - started


def report(job, pairs):
    without, with_list = map(min, zip(*pairs, strict=True))
    print(f"{job:28} {without:.2f} s, with the list {with_list:.2f} s: {with_list / without:.2f} times")


def compare(job, bases, texts):
    """Each goes first on half of the parts, as the second finds what the first has remembered."""
    totals = [0.0, 0.0]
    for part in range(4):
        for which in (part % 2, 1 - part % 2):
            totals[which] += linking_time(bases[which], texts[part::4])
    report(job, [totals])


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("texts")
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--show", action="store_true", help="Print the matches that have no article.")
    arguments = parser.parse_args()
    with gzip.open(arguments.texts, "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines][::4]
    with tempfile.TemporaryDirectory() as folder:
        own, page = Path(folder, "own.csv"), Path(folder, "page.txt")
        write_list(own, arguments.rows)
        page.write_text("".join(texts)[:2000], "utf-8")
        for job, start in (
            ("start, a sentence", ["--text", "田中さんは東京に行った。"]),
            ("start, a page", [page]),
        ):
            report(job, [(command_time(*start), command_time(*start, "--entities", own)) for _ in range(3)])
        bases = enelink.load(STARTER), enelink.load(STARTER, entities=own)
        for base in bases:
            base.link(texts[0])
        compare("linking articles", bases, texts[1:])
        with open(own, encoding="utf-8") as file:
            rows = list(csv.reader(file))[1::7]
        compare("a customer in each sentence", bases, [SENTENCE.format(row[1]) for row in rows])
        for document in bases[1].link_many(texts) if arguments.show else ():
            for m in document.mentions:
                if m.id and not m.url:
                    before, after = document.text[: m.start][-6:], document.text[m.end :][:6]
                    print(repr(f"{before}[{m.text}]{after}"))


if __name__ == "__main__":
    main()
