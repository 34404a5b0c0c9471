"""Time, memory and disk of `enelink build`, on dumps that `synthetic.py` wrote.

    python benchmarks/building.py FOLDER... [--workers 1 2] [--peers PYTHON] [--stages] [--out KB]
        [--rate MB/S [--shared]]

Each FOLDER is built once for each number of workers. PYTHON has wikipedia2vec, mecab-python3 and
unidic-lite installed; its dump, dictionary and mention steps then run on the smallest dump.
"""

import argparse
import bz2
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

SECONDS_BETWEEN_SAMPLES = 0.25
STAGE = re.compile(r"enelink: \[[\d:]+\] ([^:\n]+)")


@dataclass
class Usage:
    """Seconds, and peaks in bytes. `memory` is the proportional set size summed over all processes."""

    wall: float = 0
    cpu: float = 0
    memory: int = 0
    main_memory: int = 0
    disk: int = 0
    stages: dict[str, "Usage"] = field(default_factory=dict)


def folder_bytes(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.stat(os.path.join(parent, name)).st_size
    return total


def sample(main: psutil.Process) -> tuple[float, list[int]]:
    """The CPU time so far of a process and its descendants, and the memory of each."""
    cpu, memory = 0.0, []
    for process in (main, *main.children(recursive=True)):
        with suppress(psutil.Error):
            cpu += sum(process.cpu_times()[:4])
            sizes = process.memory_full_info()
            memory.append(getattr(sizes, "pss", sizes.rss))
    return cpu, memory


def children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(command: list[object], folder: Path, *, echo: bool = False) -> Usage:
    """Run a command that works in `folder`. Its stages are those that it logs."""
    whole, log, stages = Usage(), [], ["Starting"]
    cpu_before, began = children_cpu(), time.monotonic()
    process = subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, encoding="utf-8")

    def follow() -> None:
        for line in process.stderr:
            log.append(line)
            stages.extend(STAGE.findall(line))
            if echo:
                print(f"{line.rstrip()}  ({whole.memory / 1e9:.2f} GB so far)", file=sys.stderr, flush=True)

    follower = threading.Thread(target=follow)
    follower.start()
    main, samples, disk = psutil.Process(process.pid), 0, 0
    while follower.is_alive():
        with suppress(psutil.Error):
            cpu, memory = sample(main)
            cpu = max(cpu, whole.cpu)  # A worker that is ending is briefly counted nowhere.
            disk = disk if samples % 8 else folder_bytes(folder)
            stage, wall = whole.stages.setdefault(stages[-1], Usage()), time.monotonic() - began
            stage.wall, stage.cpu = stage.wall + wall - whole.wall, stage.cpu + cpu - whole.cpu
            whole.wall, whole.cpu, samples = wall, cpu, samples + 1
            for usage in (whole, stage):
                usage.memory, usage.disk = max(usage.memory, sum(memory)), max(usage.disk, disk)
                usage.main_memory = max(usage.main_memory, *memory[:1], 0)
        follower.join(SECONDS_BETWEEN_SAMPLES)
    if process.wait():
        sys.exit("".join(log))
    whole.wall, whole.cpu = time.monotonic() - began, children_cpu() - cpu_before
    whole.disk = max(whole.disk, folder_bytes(folder))
    return whole


def xml_bytes(dump: Path) -> int:
    return json.loads((dump / "counts.json").read_text(encoding="utf-8"))["xml_bytes"]


def parts(dump: Path) -> list[Path]:
    return sorted(dump.glob("*.xml*.bz2"), key=lambda path: list(map(int, re.findall(r"\d+", path.name))))


def page_props(dump: Path) -> Path:
    return next(dump.glob("*page_props.sql.gz"))


def build(dump: Path, workers: int, keep: Path | None, options: argparse.Namespace) -> tuple[Usage, int]:
    """What a build takes, from files or from a mirror, and the size of its knowledge base."""
    with tempfile.TemporaryDirectory(dir=keep and keep.parent) as name:
        folder, files = Path(name), [*parts(dump), "--page-props", page_props(dump)]
        with mirrored(dump, options, folder / "dumps") if options.rate else nullcontext(files) as source:
            out = folder / "kb"
            command = [sys.executable, "-m", "enelink", "build", *source, "--workers", workers, "--out", out]
            usage = measure(command, folder, echo=options.stages)
        size = folder_bytes(out)
        if keep:
            out.rename(keep)
    return usage, size


@contextmanager
def mirrored(dump: Path, options: argparse.Namespace, downloads: Path) -> Iterator[list[object]]:
    """The options that fetch a dump from a slow loopback mirror."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from mirror import Mirror

    with Mirror() as mirror:
        files = [path.read_bytes() for path in parts(dump)]
        mirror.add_monthly("20260101", files, page_props=page_props(dump).read_bytes())
        mirror.rate, mirror.shares_rate = options.rate * 1e6, options.shared
        yield ["--mirror", mirror.url, "--downloads", downloads]


def joined(files: list[Path], out: Path) -> Path:
    """The parts as one file, which is all that wikipedia2vec reads."""
    with bz2.open(out, "wb") as whole:
        for number, path in enumerate(files):
            xml = bz2.decompress(path.read_bytes()).removesuffix(b"</mediawiki>\n")
            whole.write(xml[xml.index(b"  <page>") :] if number else xml)
        whole.write(b"</mediawiki>\n")
    return out


def wikipedia2vec(python: Path, dump: Path, tokenizer: str) -> tuple[Usage, int]:
    """Its three steps, with one worker each, and the size of their results."""
    with tempfile.TemporaryDirectory() as name:
        folder, total = Path(name), Usage()
        part = joined(parts(dump), folder / "dump.xml.bz2")
        pages, dictionary, mentions = (folder / file for file in ("pages", "dictionary", "mentions"))
        for step in (
            ["build-dump-db", part, pages],
            ["build-dictionary", pages, dictionary, "--tokenizer", tokenizer],
            ["build-mention-db", pages, dictionary, mentions, "--tokenizer", tokenizer],
        ):
            usage = measure([python.with_name("wikipedia2vec"), *step, "--pool-size", 1], folder)
            total.wall, total.cpu = total.wall + usage.wall, total.cpu + usage.cpu
            total.memory, total.disk = max(total.memory, usage.memory), max(total.disk, usage.disk)
        return total, dictionary.stat().st_size + mentions.stat().st_size


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def report(program: str, dump: Path, workers: int, usage: Usage, size: int) -> None:
    xml = xml_bytes(dump) / 1e6
    times = f"{usage.wall:.0f}", f"{usage.cpu:.0f}", f"{xml / usage.cpu:.2f}"
    sizes = (f"{count / 1e6:,.0f}" for count in (usage.memory, usage.disk, size))
    row(program, f"{xml:,.0f}", workers, *times, *sizes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dumps", metavar="FOLDER", type=Path, nargs="+")
    parser.add_argument("--workers", type=int, nargs="+", default=[2])
    parser.add_argument("--peers", metavar="PYTHON", type=Path)
    parser.add_argument(
        "--tokenizer",
        default="mecab",
        help="wikipedia2vec's: mecab is its own for Japanese, regexp its cheapest",
    )
    parser.add_argument(
        "--rate", type=float, metavar="MB/S", help="build from a mirror this slow a connection"
    )
    parser.add_argument("--shared", action="store_true", help="all its connections share that rate")
    parser.add_argument("--stages", action="store_true", help="follow the builds, and report each stage")
    parser.add_argument("--out", metavar="KB", type=Path, help="a new folder for the last knowledge base")
    options = parser.parse_args()
    if options.out and options.out.exists():
        parser.error(f"{options.out} exists")
    dumps = sorted(options.dumps, key=xml_bytes)
    runs, results = [(dump, workers) for dump in dumps for workers in options.workers], {}
    print("Synthetic dumps. Sizes are in MB, and memory is summed over all processes.")
    heading(
        "program", "XML", "workers", "wall s", "CPU s", "XML a CPU-second", "memory", "work folder", "result"
    )
    if options.peers:
        peer, size = wikipedia2vec(options.peers, dumps[0], options.tokenizer)
        report(f"wikipedia2vec ({options.tokenizer})", dumps[0], 1, peer, size)
    for run in runs:
        results[run], size = build(*run, options.out if run == runs[-1] else None, options)
        report("enelink", *run, results[run], size)
    print()
    for (dump, workers), usage in results.items():
        name = f"{dump.name}, --workers {workers}"
        if options.peers:
            ratio = xml_bytes(dump) / usage.cpu / (xml_bytes(dumps[0]) / peer.cpu)
            print(f"{name}: {ratio:.1f}x a core what wikipedia2vec does on {dumps[0].name}")
        if options.rate:
            seconds = sum(it.stat().st_size for it in (*parts(dump), page_props(dump))) / 1e6 / options.rate
            print(f"{name}: {usage.wall / seconds:.2f}x the {seconds:.0f} s that the files take at that rate")
        if workers > 1 and (dump, 1) in results:
            print(f"{name}: {results[dump, 1].wall / usage.wall:.2f}x as fast as one worker")
        if place := dumps.index(dump):
            smaller = dumps[place - 1]
            more, longer = xml_bytes(dump) / xml_bytes(smaller), usage.wall / results[smaller, workers].wall
            print(f"{name}: {more:.1f}x the input of {smaller.name} in {longer:.1f}x the time")
    for (dump, workers), whole in results.items() if options.stages else ():
        heading(
            f"{dump.name}, --workers {workers}", "wall s", "CPU s", "memory", "main process", "work folder"
        )
        for name, usage in whole.stages.items():
            sizes = (f"{count / 1e6:,.0f}" for count in (usage.memory, usage.main_memory, usage.disk))
            row(name, f"{usage.wall:.1f}", f"{usage.cpu:.1f}", *sizes)


if __name__ == "__main__":
    main()
