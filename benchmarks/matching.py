"""CPU time of `match` beside `link --lines` on the same cells: python benchmarks/matching.py [ROWS]

The cells are the titles of ../shared/data/jawiki/titles-only.xml.bz2 without their qualifiers. None stands
twice, so no answer can be remembered. Each command runs in one process, and its time includes its start.
"""

import bz2
import csv
import html
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from enelink.linking.candidates.variants import bare as without_qualifier

TITLES = Path(__file__).parents[2] / "shared" / "data" / "jawiki" / "titles-only.xml.bz2"
PLACES = ("東京都港区", "大阪府", "愛知県名古屋市", "福岡県")


def cost(*arguments: object) -> str:
    command = [sys.executable, "-m", "enelink", *map(str, arguments), "--workers", "1"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return f"{usage.ru_utime + usage.ru_stime:6.2f} s {usage.ru_maxrss / 1024:5.0f} MB"


titles = re.findall("<title>(.+?)</title>", bz2.decompress(TITLES.read_bytes()).decode())
names = sorted({without_qualifier(html.unescape(title)) for title in titles})
random.Random(0).shuffle(names)
most = min(int(sys.argv[1]) if len(sys.argv) > 1 else 40_000, len(names))
with tempfile.TemporaryDirectory() as folder:
    lines, bare, wide = (Path(folder, name) for name in ("lines.txt", "bare.csv", "wide.csv"))
    for warm, rows in ((False, 1000), (True, most // 10), (True, most)):
        cells = names[:rows]
        lines.write_text("\n".join(cells), "utf-8")
        tables = {
            bare: [["name"], *([cell] for cell in cells)],
            wide: [["code", "name", "place"], *([f"{n:07}", c, PLACES[n % 4]] for n, c in enumerate(cells))],
        }
        for path, table in tables.items():
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(table)
        costs = {
            "link --lines": cost("link", lines, "--lines"),
            "match": cost("match", bare, "--column", "name"),
            "match --types": cost("match", bare, "--column", "name", "--types", "Organization"),
            "match, with a code and a place": cost("match", wide, "--column", "name"),
        }
        for name, measured in costs.items() if warm else ():  # The first round compiles the kernels.
            print(f"{rows:9,} rows  {name:32}{measured}")
