"""The CPU time of every feature through each way in, on a small input and a large one.

    python benchmarks/features.py [--kb KB] [--scale 1] [--only match stats]

Python works on objects in memory, with the knowledge base loaded. The command reads a file and its time
includes its start. HTTP's is that of the client and of a running server, which is this program's own, on a
loopback port. The sentences and names are those of ../shared/data/corpora/stockmark.jsonl.
"""

import argparse
import csv
import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import orjson
import psutil
from own_entities import write_list
from serving import COMMAND, CORPORA, call, connect, drain, server

import enelink
from enelink import Document, KnowledgeBase, exports
from enelink.corpus import jsonl
from enelink.corpus.reading import read_documents

LARGE = 10_000  # Records.
OWN_ROWS = 50_000
DAY = "2024-09-18"
FIGURES = "令和{0}年4月の売上は{1}億円で、前年比△{0}・2%だった。来週の金曜日に{0}〜{1}人が集まる。"

Request = tuple[str, bytes | None]


@dataclass
class Job:
    """One piece of work in each way. `requests` are made in turn, and `stream` is a file's request."""

    feature: str
    size: str
    python: Callable[[], object]
    command: list[object]
    requests: list[Request]
    stream: Request | None = None


class Jobs:
    """Makes the jobs of one size, with their files in a folder."""

    def __init__(self, kb: KnowledgeBase, folder: Path, count: int) -> None:
        self.kb, self.folder, self.count = kb, folder, count
        corpus = list(read_documents([CORPORA / "stockmark.jsonl"]))
        self.marked = [Document(d.text, d.mentions) for d in islice(cycle(corpus), count)]
        self.raw = [Document(document.text) for document in self.marked]
        self.names = list(islice(cycle(dict.fromkeys(m.text for d in corpus for m in d.mentions)), count))

    def _size(self, unit: str) -> str:
        return f"{self.count:,} {unit}{'s' * (self.count > 1)}"

    def _file(self, name: str, content: bytes) -> Path:
        (path := self.folder / name).write_bytes(content)
        return path

    def linking(self, feature: str, documents: list[Document], *more: object, **options: Any) -> Job:
        def python() -> None:
            linked = self.kb.link_many(documents, **{k: v for k, v in options.items() if k != "format"})
            if "format" in options:
                enelink.to_csv(linked, self.folder / "out.csv")
            else:
                drain(linked)

        content = jsonl.written(documents)
        flags = [f"--{name}" if value is True else f"--{name}={value}" for name, value in options.items()]
        return Job(
            feature,
            self._size("sentence"),
            python,
            ["link", self._file("texts.jsonl", content), "--workers=1", *flags, *more],
            [("/link", orjson.dumps({"texts": [d.to_record() for d in documents]} | options))],
            (f"/link/stream?{urlencode(options)}", content),
        )

    def matching(self) -> Job:
        csv.writer(table := io.StringIO()).writerows([cell] for cell in ["name", *self.names])
        content = table.getvalue().encode()
        return Job(
            "match",
            self._size("name"),
            lambda: drain(self.kb.match(self.names)),
            ["match", self._file("names.csv", content), "--column=name", "--workers=1"],
            [("/match", orjson.dumps({"rows": self.names}))],
            ("/match/stream", content),
        )

    def counting(self) -> Job:
        linked = list(self.kb.link_many(self.raw))
        content = jsonl.written(linked)
        return Job(
            "stats",
            self._size("sentence"),
            lambda: enelink.count_entities(linked),
            ["corpus", "stats", self._file("linked.jsonl", content), "--format=json"],
            [("/stats", orjson.dumps({"documents": [document.to_record() for document in linked]}))],
            ("/stats/stream", content),
        )

    def typing(self) -> Job:
        names = list(islice(cycle(filter(self.kb.type_of, ["楽天", *self.names])), self.count))
        return Job(
            "type",
            self._size("name"),
            lambda: drain(map(self.kb.type_of, names)),
            ["type", "--json", *names],
            [
                ("/type", orjson.dumps({"names": names[at : at + LARGE]}))
                for at in range(0, len(names), LARGE)
            ],
        )

    def exporting(self, format_: str) -> Job:
        options = {"format": format_} | ({"types": "Country"} if self.count == 1 else {})
        return Job(
            f"export {format_}",
            "countries" if self.count == 1 else "all",
            lambda: exports.export(self.kb, io.BytesIO(), **options),
            ["export", *(f"--{name}={value}" for name, value in options.items())],
            [(f"/export?{urlencode(options)}", None)],
        )

    def plain(self) -> dict[str, Callable[[], Job]]:
        figures = [Document(FIGURES.format(n % 6 + 1, n + 7)) for n in range(self.count)]
        return {
            "json": lambda: self.linking("link to JSON", self.raw),
            "csv": lambda: self.linking("link to CSV", self.raw, format="csv"),
            "given": lambda: self.linking("given spans", self.marked, given=True),
            "values": lambda: self.linking("values", figures, date=DAY),
            "match": self.matching,
            "stats": self.counting,
            "type": self.typing,
            "export": partial(self.exporting, "tsv"),
            "synonyms": partial(self.exporting, "synonyms"),
        }


def cpu_seconds(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    """The mean of as many runs as fill half a second, since a server's clock ticks 100 times a second."""
    start, runs = clock(), 0
    while not runs or clock() - start < 0.5:
        for _ in range(more := runs or 1):
            work()
        runs += more
    return (clock() - start) / runs


def command_seconds(arguments: list[object], kb: str) -> float:
    command = [*COMMAND, *map(str, arguments)]
    environment = os.environ | {"ENELINK_KB": kb}
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command[:8]}")
    return usage.ru_utime + usage.ru_stime


def send(connection: HTTPConnection, requests: list[Request]) -> None:
    for request in requests:
        call(connection, *request)


def report(job: Job, kb: str, port: int, process: psutil.Process, *, warm_up: bool) -> None:
    def both_sides() -> float:
        return time.process_time() + sum(process.cpu_times()[:2])

    def http_seconds(requests: list[Request]) -> float:
        work = partial(send, connect(port), requests)
        if warm_up:
            work()
        return cpu_seconds(work, both_sides)

    if warm_up:
        job.python()
    times = (
        cpu_seconds(job.python),
        command_seconds(job.command, kb),
        http_seconds(job.requests),
        job.stream and http_seconds([job.stream]),
    )
    cells = [
        f"{seconds * 1000:,.{int(seconds < 0.1) + int(seconds < 0.001)}f}" if seconds else "-"
        for seconds in times
    ]
    print(f"| {job.feature} | {job.size} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--kb", help="default: the one that `enelink.load()` opens")
    parser.add_argument("--scale", type=float, default=1, help="of the large inputs and the own entities")
    parser.add_argument(
        "--only", nargs="+", help="json, csv, given, values, match, stats, type, export, synonyms or own"
    )
    arguments = parser.parse_args()
    kb, counts = enelink.load(arguments.kb), (1, max(2, int(LARGE * arguments.scale)))
    path = kb.info["path"]
    print("CPU milliseconds.\n\n| Feature | Input | Python | Command | HTTP | HTTP, as a file |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sizes = [Jobs(kb, folder, count).plain() for count in counts]
        with server(path, 1) as running:
            for feature in sizes[0]:
                for jobs in sizes if feature in (arguments.only or sizes[0]) else ():
                    report(jobs[feature](), path, *running, warm_up=jobs is sizes[0])
        if "own" not in (arguments.only or ["own"]):
            return
        write_list(own := folder / "own.csv", rows := int(OWN_ROWS * arguments.scale))
        kb = enelink.load(path, entities=own)
        with server(path, 1, "--entities", own) as running:
            for count in counts:
                jobs = Jobs(kb, folder, count)
                job = jobs.linking(f"{rows:,} own entities", jobs.raw, "--entities", own)
                report(job, path, *running, warm_up=count == 1)


if __name__ == "__main__":
    main()
