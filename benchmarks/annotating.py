"""How quickly the annotation page answers a key in a document of 1,000 mentions, and a search.

    python benchmarks/annotating.py [--kb KB] [--mentions 1000]

The document is synthetic: sentences made of the knowledge base's own titles. A key's time runs from its
event in Chromium to the end of the next frame. A search's is the page's round trip to the server, which
is this program's own, on a loopback port. Without --kb the starter is used.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Page, expect, sync_playwright

import enelink
from enelink.corpus.answers import is_excluded
from enelink.corpus.documents import Mention
from enelink.corpus.inline import to_inline
from enelink.kb.locations import STARTER

KEYS = {"accept": "Enter", "NIL": "n", "same string": "a", "move": "ArrowRight", "delete": "d", "undo": "u"}
PRESSES = 40
SEARCHES = 200

WATCH_KEYS = """() => addEventListener("keydown", (event) => {
  const elapsed = () => performance.now() - event.timeStamp;
  window.drawn = new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(elapsed()))));
  window.saved = new Promise((done) => {
    const isSaved = () => document.getElementById("status").textContent === "Saved";
    const look = () => (isSaved() ? done(elapsed()) : setTimeout(look, 2));
    setTimeout(look);
  });
})"""
SEARCH = """async (query) => {
  const start = performance.now();
  await (await fetch(`api/search?${new URLSearchParams({ query })}`)).json();
  return performance.now() - start;
}"""


def sample_names(kb_path: Path, count: int, generator: random.Random) -> list[tuple[str, str]]:
    """Titles with their types, from all over the dictionary."""
    names = []
    for batch in enelink.load(kb_path).dictionary():
        rows = batch.take(generator.sample(range(len(batch)), min(count, len(batch)))).to_pylist()
        names += [(row["title"], row["type"]) for row in rows if not is_excluded(row["type"])]
    return generator.sample(names, min(count, len(names)))


def tagged_text(names: list[tuple[str, str]]) -> str:
    text, mentions = "", []
    for number, (name, type_) in enumerate(names, 1):
        mentions.append(Mention(len(text), len(text) + len(name), name, type_))
        text += name + ("について話し合った。\n" if number % 8 == 0 else "に関する報告があり、")
    return to_inline(text, mentions, None)


def show(name: str, times: list[float]) -> None:
    print(f"{name:<24}{median(times):>8.1f}{quantiles(times, n=20)[-1]:>8.1f}{max(times):>8.1f}")


def measure(page: Page, mentions: int, queries: list[str]) -> None:
    start = time.perf_counter()
    page.reload()
    expect(page.locator("#count")).to_have_text(f"0 of {mentions}", timeout=60_000)
    print(f"{mentions:,} mentions open in {time.perf_counter() - start:.2f} s")
    print(f"{'ms':<24}{'median':>8}{'95%':>8}{'most':>8}")
    page.evaluate(WATCH_KEYS)
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in KEYS}
    for _ in range(PRESSES):
        for name, key in KEYS.items():
            page.keyboard.press(key)
            times[name].append(page.evaluate("Promise.all([drawn, saved])"))
    for name, pairs in times.items():
        show(name, [drawn for drawn, _ in pairs])
    show("accept, until saved", [saved for _, saved in times["accept"]])
    show("search", [page.evaluate(SEARCH, query) for query in queries])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--kb", type=Path, default=STARTER)
    parser.add_argument("--mentions", type=int, default=1000)
    options = parser.parse_args()
    chromium = shutil.which("chromium") or sys.exit("there is no chromium on PATH")
    generator = random.Random(0)
    names = sample_names(options.kb, options.mentions // 3, generator)
    queries = [name[: generator.randint(1, len(name))] for name, _ in generator.choices(names, k=SEARCHES)]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        Path(folder, "long.xml").write_text(
            tagged_text(generator.choices(names, k=options.mentions)), "utf-8"
        )
        command = [
            sys.executable,
            "-m",
            "enelink",
            "annotate",
            folder,
            "--kb",
            str(options.kb),
            "--port",
            "0",
        ]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                flags = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
                page = playwright.chromium.launch(executable_path=chromium, args=flags).new_page()
                page.goto(next(line for line in server.stderr or () if line.startswith("Open ")).split()[1])
                page.locator("#text .current, #failure:visible").first.wait_for(timeout=300_000)
                expect(page.locator("#failure")).to_be_hidden()
                measure(page, options.mentions, queries)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
