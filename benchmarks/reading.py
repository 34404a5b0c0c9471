"""Reading and scanning real articles, beside `wikiextractor --links`, in MB of XML a CPU-second.

    python benchmarks/reading.py --peers PYTHON [DUMP]

PYTHON is the interpreter of an environment that has wikiextractor. Each reader runs as a process of
its own on the same bz2 file, and is charged for all its CPU time, children included. Start-up, which a
whole dump makes negligible, is measured on a dump of one page, and rates are given with and without it.
"""

import argparse
import bz2
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ARTICLES = Path(__file__).parents[2] / "shared" / "data" / "jawiki" / "articles.xml.bz2"
# Like wikiextractor, this writes out every article's text and links, uncompressed.
SCAN = """
import sys
import pyarrow as pa
from enelink.wiki.dump import partition
from enelink.wiki.tables import scan_partition

for part in partition([sys.argv[1]]):
    for number, batch in enumerate(scan_partition(part, text_share=1.0)):
        for name, table in batch._asdict().items():
            with pa.ipc.new_file(f"{sys.argv[2]}/{name}-{part.start}-{number}", table.schema) as out:
                out.write_table(table)
"""
ONE_PAGE = b"""<page>
<title>A</title>
<ns>0</ns>
<id>1</id>
<revision>
<text xml:space="preserve">[[B]]</text>
</revision>
</page>
"""


def cpu_seconds(command: list[str]) -> float:
    """The CPU time of a command with its children."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{command[0]} failed:\n{result.stderr[-2000:]}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def readers(dump: Path, peers: str | None) -> dict[str, list[str]]:
    commands = {"enelink": [sys.executable, "-c", SCAN, str(dump), str(dump.parent)]}
    if peers:
        options = ["--links", "--processes", "1", "--output", str(dump.parent / "peer"), str(dump)]
        commands["wikiextractor --links"] = [peers, "-m", "wikiextractor.WikiExtractor", *options]
    return commands


def median_seconds(commands: dict[str, list[str]], runs: int) -> dict[str, float]:
    """The readers take turns, so that a busy spell of the machine falls on both."""
    rounds = [{name: cpu_seconds(command) for name, command in commands.items()} for _ in range(runs)]
    return {name: statistics.median(seconds[name] for seconds in rounds) for name in commands}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dump", type=Path, nargs="?", default=ARTICLES, help="a small .xml.bz2")
    parser.add_argument("--peers", metavar="PYTHON", help="without it, only enelink is measured")
    parser.add_argument("--copies", type=int, default=20, help="times its pages are repeated (default 20)")
    parser.add_argument("--runs", type=int, default=1, help="the median of this many is shown (default 1)")
    arguments = parser.parse_args()
    xml = bz2.decompress(arguments.dump.read_bytes())
    start, end = xml.index(b"  <page>"), xml.rindex(b"</mediawiki>")
    header, pages, footer = (bz2.compress(piece) for piece in (xml[:start], xml[start:end], xml[end:]))
    megabytes = arguments.copies * (end - start) / 1e6
    with tempfile.TemporaryDirectory() as folder:
        dump = Path(folder) / "dump.xml.bz2"
        commands = readers(dump, arguments.peers)
        dump.write_bytes(header + bz2.compress(ONE_PAGE) + footer)
        # The kernels compile once after installation, which is not part of reading.
        cpu_seconds(commands["enelink"])
        start_up = median_seconds(commands, 3)
        dump.write_bytes(header + pages * arguments.copies + footer)
        total = median_seconds(commands, arguments.runs)
    print(f"{megabytes:.0f} MB of XML: {arguments.copies} copies of {arguments.dump.name}\n")
    print("| Reader | CPU-seconds | of which start-up | MB a CPU-second | without start-up |")
    print("|---|---|---|---|---|")
    rates = {name: (megabytes / total[name], megabytes / (total[name] - start_up[name])) for name in total}
    for name, (gross, net) in rates.items():
        print(f"| {name} | {total[name]:.1f} | {start_up[name]:.1f} | {gross:.1f} | {net:.1f} |")
    if arguments.peers:
        gross, net = (ours / theirs for ours, theirs in zip(*rates.values(), strict=True))
        print(f"| ratio | | | {gross:.1f}× | {net:.1f}× |")


if __name__ == "__main__":
    main()
