"""The typed dictionary of a knowledge base, as Arrow batches."""

from collections.abc import Collection, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from enelink.ene.hierarchy import CLASSES
from enelink.kb.store import Stored

_BATCH = 100_000


def batches(stored: Stored, threshold: float, classes: Collection[str]) -> Iterator[pa.RecordBatch]:
    """The titles of some classes with at least a confidence, in the dump's order, in one batch or more."""
    pages = stored.group("pages")

    def strings(prefix: str) -> pa.Array:
        starts, utf8 = stored.arrays[f"{prefix}.starts"], stored.arrays[f"{prefix}.utf8"]
        return pa.LargeStringArray.from_buffers(len(starts) - 1, pa.py_buffer(starts), pa.py_buffer(utf8))

    def text(column: pa.Array, rows: pa.Array) -> pa.Array:
        taken = column.take(rows).cast(pa.string())
        return pc.if_else(pc.equal(taken, ""), None, taken)

    titles, leads, readings = strings("titles"), strings("leads"), strings("readings")
    english = strings("english") if stored.group("english") else None
    wanted = np.array([name in classes for name in CLASSES])
    for first in range(0, len(titles), _BATCH):
        part = slice(first, first + _BATCH)
        confidence = pages["confidence"][part, 0].astype(np.float64).round(4)
        kept = (pages["target"][part] >= 0) & wanted[pages["types"][part, 0]] & (confidence >= threshold)
        rows = first + np.flatnonzero(kept)
        targets, page_ids, qids = pages["target"][rows], pages["page_id"][rows], pages["qid"][rows]
        yield pa.record_batch(
            {
                "title": text(titles, rows),
                "type": pa.array(CLASSES).take(pages["types"][rows, 0]),
                "confidence": confidence[kept],
                "page_id": pa.array(page_ids, mask=page_ids == 0),
                "qid": pc.binary_join_element_wise("Q", pa.array(qids, mask=qids == 0).cast(pa.string()), ""),
                "redirect_to": text(titles, pa.array(targets, mask=targets == rows)),
                "source": pc.if_else(pages["seed"][rows], "seed", "model"),
                "reading": text(readings, rows),
                "lead": text(leads, targets),
                "english_title": pa.nulls(len(rows), pa.string())
                if english is None
                else text(english, targets),
            }
        )
