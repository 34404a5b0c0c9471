"""Accuracy and calibration of the classifier on held-out pages, beside the paper's method.

    python benchmarks/types_accuracy.py ../shared/data/jawiki

The folder holds a dump and `types.tsv` (title, type, also, sample). Held out are all `random` articles and
the openings whose title's CRC-32 divides by 3. Only totals are printed, so those pages stay unseen.
"""

import argparse
import csv
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from enelink.build.classifying import Settings, classify_pages
from enelink.build.titles import prepare
from enelink.build.workspace import Workspace
from enelink.classify import gazetteer
from enelink.classify.threshold import DEFAULT_THRESHOLD
from enelink.ene.hierarchy import CLASSES

BINS = 10


def held_out(label):
    if label["sample"] == "openings":
        return zlib.crc32(label["title"].encode()) % 3 == 0
    return label["sample"] == "random"


def calibration_error(right, confidence):
    """The gap between confidence and accuracy, averaged over bins of equal width by their size."""
    bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
    return np.abs(np.bincount(bins, weights=right - confidence)).sum() / len(right)


def figures(typed, labels, rows):
    at = [rows[label["title"]] for label in labels]
    answers = [CLASSES[number] for number in typed.types[at, 0]]
    right = np.array(
        [answer in (label["type"], label["also"]) for answer, label in zip(answers, labels, strict=True)]
    )
    confidence = typed.confidence[at, 0]
    kept = confidence >= DEFAULT_THRESHOLD
    precision = f"{right[kept].mean():.1%}" if kept.any() else "-"
    return (
        (~right).sum(),
        f"{right.mean():.1%} | {precision} | {kept.mean():.1%} | {calibration_error(right, confidence):.3f}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    with (folder / "types.tsv").open(encoding="utf-8", newline="") as file:
        labels = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(Path(scratch))
        prepare(workspace, sorted(folder.glob("*.xml.bz2")))
        titles = pq.read_table(workspace.folder / "titles.parquet").to_pydict()
        rows = {title: row for row, title in enumerate(titles["title"]) if titles["target"][row] >= 0}
        rest = workspace.folder / "rest.tsv"
        lines = [f"{label['title']}\t{label['type']}\n" for label in labels if not held_out(label)]
        rest.write_text("".join(["title\ttype\n", *lines]), encoding="utf-8")
        methods = {
            "method A, --seeds": Settings(method="paper", seeds=(rest,)),
            "default": Settings(),
            "default, --seeds": Settings(seeds=(rest,)),
            "default, no gazetteer seeds": Settings(gazetteer=False),
        }
        typed = {}
        for name, settings in methods.items():
            start = time.process_time()
            typed[name] = classify_pages(workspace, "ja", settings)
            print(f"{name}: {time.process_time() - start:.1f} CPU-seconds for {len(rows):,} pages")

    listed = {entry.title for entry in gazetteer.shipped()}
    header = [
        "Pages",
        "n",
        "Method",
        "Accuracy",
        f"Right at {DEFAULT_THRESHOLD}",
        "Covered",
        "ECE",
        "Errors ÷ A's",
    ]
    print("\n|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for samples in (["random"], ["openings"], ["random", "openings"]):
        chosen = [label for label in labels if held_out(label) and label["sample"] in samples]
        unlisted = [label for label in chosen if label["title"] not in listed]
        for suffix, part in (("", chosen), (", not in the gazetteer", unlisted)):
            results = {name: figures(answers, part, rows) for name, answers in typed.items()}
            baseline = max(results["method A, --seeds"][0], 1)
            pages = " + ".join(samples) + suffix
            for name, (errors, cells) in results.items():
                print(f"| {pages} | {len(part)} | {name} | {cells} | {errors / baseline:.2f} |")


if __name__ == "__main__":
    main()
