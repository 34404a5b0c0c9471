"""The speed of each way in (Python, the command, HTTP, spaCy), and the server under many clients.

    python benchmarks/serving.py [--kb KB] [--scale 0.1] [--seconds 60] [--workers 1]

The texts are the sentences and openings in ../shared/data/corpora, repeated to reach each size. Every way
links in one process. The servers are this program's own, on a loopback port.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPException
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import orjson
import psutil

import enelink

if TYPE_CHECKING:
    from spacy import Language

CORPORA = Path(__file__).parents[2] / "shared" / "data" / "corpora"
COMMAND = [sys.executable, "-m", "enelink"]
CLIENTS = 32
MOST_REQUESTS = 20_000  # For each client.
SUDACHI_PIECE = 10_000  # Characters. spaCy's Japanese tokenizer refuses more than 49,149 bytes.


def read_texts(folder: Path) -> list[str]:
    lines = [line for path in sorted(folder.glob("*.jsonl")) for line in path.read_bytes().splitlines()]
    if not lines:
        sys.exit(f"{folder}: no corpora here; see --corpora")
    return [orjson.loads(line)["text"] for line in lines]


def inputs(texts: list[str], scale: float) -> dict[str, list[str]]:
    whole = "\n".join(texts).encode()
    size, records = int(10_000_000 * scale), int(100_000 * scale)
    long = whole * (size // len(whole) + 1)
    short = [text for text in texts if len(text) <= 60]
    return {
        "a short query": [short[0][:20]],
        "an article": [whole.decode()[:1500]],
        **{f"a {cut / 1e6:g} MB text": [long[:cut].decode(errors="ignore")] for cut in (size // 10, size)},
        f"{records:,} records": list(islice(cycle(short), records)),
    }


def seconds(job: Callable[..., object], *arguments: object) -> float:
    """The median wall time of a job, which is repeated for up to two seconds."""
    times: list[float] = []
    while sum(times) < 2 and len(times) < 200:
        start = time.perf_counter()
        job(*arguments)
        times.append(time.perf_counter() - start)
    return median(times)


def drain(results: Iterable[object]) -> None:
    for _ in results:
        pass


@contextmanager
def server(kb: str, workers: int, *options: object) -> Iterator[tuple[int, psutil.Process]]:
    """The port and the process of a new server."""
    command = [*COMMAND, "serve", "--port", "0", "--kb", kb, "--workers", str(workers), "--max-mb", "100"]
    command += map(str, options)
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process,
        ThreadPoolExecutor() as pool,
    ):
        try:
            while not (line := process.stderr.readline()).startswith("Open "):
                if not line:
                    sys.exit("the server did not start")
                sys.stderr.write(line)
            pool.submit(sys.stderr.writelines, process.stderr)
            yield urlsplit(line.split()[1]).port, psutil.Process(process.pid)
        finally:
            process.terminate()


def call(connection: HTTPConnection, path: str, body: bytes | None = None) -> bytes:
    connection.request("GET" if body is None else "POST", path, body)
    response = connection.getresponse()
    content = response.read()
    if response.status != 200:
        raise HTTPException(f"{response.status}: {content[:200]!r}")
    return content


def connect(port: int) -> HTTPConnection:
    return HTTPConnection("127.0.0.1", port, timeout=300)


def command_seconds(kb: str, texts: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "texts.jsonl"
        path.write_bytes(b"".join(orjson.dumps({"text": text}) + b"\n" for text in texts))
        command = [*COMMAND, "link", path, "--kb", kb, "--workers", "1"]
        return seconds(
            lambda: subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        )


def component_seconds(nlp: "Language", texts: list[str]) -> float:
    """The time of the component alone, on documents that are tokenized a few at a time."""
    from spacy.util import minibatch

    pieces = [text[at : at + SUDACHI_PIECE] for text in texts for at in range(0, len(text), SUDACHI_PIECE)]
    component, times, began = nlp.get_pipe("enelink"), [], time.perf_counter()
    while not times or (time.perf_counter() - began < 2 and len(times) < 200):
        times.append(0.0)
        for batch in minibatch(pieces, nlp.batch_size if len(texts) > 1 else 10):
            docs = [nlp.make_doc(piece) for piece in batch]
            start = time.perf_counter()
            drain(component.pipe(docs, batch_size=nlp.batch_size))
            times[-1] += time.perf_counter() - start
    return median(times)


def compare(kb: enelink.KnowledgeBase, sized: dict[str, list[str]]) -> None:
    import spacy

    path = kb.info["path"]
    nlp = spacy.blank("ja")
    nlp.add_pipe("enelink", config={"kb": path})
    [article] = sized["an article"]
    kb.link(article)
    nlp(article)
    start_up = command_seconds(path, ["東京で1人に会う。"])
    print(f"Milliseconds, and the speed as a share of Python's. The command starts in {start_up:.2f} s.\n")
    print("| Input | Characters | Python | Command | Command less start-up | HTTP | spaCy less tokenizer |")
    print("|---|---|---|---|---|---|---|")
    with server(path, 1) as (port, _):
        for name, texts in sized.items():
            python = seconds(lambda texts: drain(kb.link_many(texts)), texts)
            command = command_seconds(path, texts)
            http = seconds(call, connect(port), "/link", orjson.dumps({"texts": texts}))
            # Of a job that is shorter than the start-up, the difference shows only noise.
            ways = (
                command,
                command - start_up if python > start_up else None,
                http,
                component_seconds(nlp, texts),
            )
            cells = [f"{way * 1000:,.1f} ({python / way:.0%})" if way else "-" for way in ways]
            print(
                f"| {name} | {sum(map(len, texts)):,} | {python * 1000:,.1f} | {' | '.join(cells)} |",
                flush=True,
            )
        for name, texts in list(sized.items())[-2:]:
            print(f"\nThe slowest /health during {name}: {slowest_health(port, texts) * 1000:.0f} ms")


def slowest_health(port: int, texts: list[str]) -> float:
    slowest, connection = 0.0, connect(port)
    with ThreadPoolExecutor() as pool:
        long = pool.submit(call, connect(port), "/link", orjson.dumps({"texts": texts}))
        while not long.done():
            start = time.perf_counter()
            call(connection, "/health")
            slowest = max(slowest, time.perf_counter() - start)
            time.sleep(0.02)
        long.result()
    return slowest


def client(port: int, cases: list[tuple[bytes, object]], deadline: float) -> tuple[list[float], int, int]:
    """One client's latencies, its errors, and its answers that differ from the library's."""
    connection, latencies, errors, different = connect(port), [], 0, 0
    for body, expected in islice(cycle(cases), MOST_REQUESTS):
        if (start := time.perf_counter()) > deadline:
            break
        try:
            different += orjson.loads(call(connection, "/link", body)) != expected
        except (OSError, HTTPException):
            errors += 1
            connection.close()
        latencies.append(time.perf_counter() - start)
    return latencies, errors, different


def crowd(kb: enelink.KnowledgeBase, texts: list[str], duration: float, workers: int) -> bool:
    """Whether every request of many clients got the library's answer."""
    cases = [(orjson.dumps({"text": linked.text}), linked.to_record()) for linked in kb.link_many(texts)]
    with server(kb.info["path"], workers) as (port, process), ThreadPoolExecutor(CLIENTS) as pool:
        start, memory = time.perf_counter(), []
        running = [pool.submit(client, port, cases[at::CLIENTS], start + duration) for at in range(CLIENTS)]
        for _ in range(6):
            time.sleep(duration / 6)
            memory.append(sum(each.memory_full_info().uss for each in [process, *process.children()]))
        latencies, errors, different = zip(*(future.result() for future in running), strict=True)
        elapsed = time.perf_counter() - start
    times = [latency for own in latencies for latency in own]
    print(
        f"\n{CLIENTS} clients for {elapsed:.0f} s with --workers {workers}: {len(times):,} requests "
        f"({len(times) / elapsed:,.0f} a second), {sum(errors)} errors, {sum(different)} unlike the library's"
    )
    print(f"Latency: median {median(times) * 1000:.0f} ms, 99% {quantiles(times, n=100)[-1] * 1000:.0f} ms")
    print("The server's unshared memory over time, in MB:", *(round(size / 1e6) for size in memory))
    return not sum(errors) and not sum(different)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--kb", help="default: the one that `enelink.load()` opens")
    parser.add_argument("--corpora", type=Path, default=CORPORA, help="a folder of JSON lines with `text`")
    parser.add_argument("--scale", type=float, default=1, help="of the large inputs; 0 skips the table")
    parser.add_argument("--seconds", type=float, default=60, help="of the many clients; 0 skips them")
    parser.add_argument("--workers", type=int, default=1, help="of the server that the many clients call")
    arguments = parser.parse_args()
    kb, texts = enelink.load(arguments.kb), read_texts(arguments.corpora)
    if arguments.scale:
        compare(kb, inputs(texts, arguments.scale))
    if arguments.seconds and not crowd(kb, texts, arguments.seconds, arguments.workers):
        sys.exit(1)


if __name__ == "__main__":
    main()
