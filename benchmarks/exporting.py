"""Entries written per CPU-second in each format: python benchmarks/exporting.py KB"""

import os
import statistics
import sys
import time

import enelink
from enelink.exports import FORMATS, export

kb = enelink.load(sys.argv[1])
for name, format_ in FORMATS.items():
    if format_.needs_page_ids and not kb.info["has_page_ids"]:
        continue
    speeds = []
    for _ in range(3):
        began = time.process_time()
        written = export(kb, os.devnull, format=name, threshold=0, all_classes=True)
        speeds.append(written / (time.process_time() - began))
    print(f"{name:12}{written:12,} entries{statistics.median(speeds):12,.0f} a second")
