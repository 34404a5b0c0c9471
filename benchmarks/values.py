"""Accuracy and speed of the values of times and numbers, beside ja-timex and pynormalizenumexp.

    python benchmarks/values.py VALUES.jsonl TEXTS.jsonl.gz

The peers are no dependencies: put them on PYTHONPATH, or they are left out. The rules were written on the
corpus's first, third, … record, and are scored on the others. A value counts if a mention that overlaps
has it. Speed is in characters a CPU-second, on the same texts, with nothing else of the linker's running.
"""

import argparse
import gzip
import json
import re
import time
from datetime import date
from importlib.util import find_spec

from enelink.linking.mentions.quantities import find_quantities
from enelink.linking.values.passages import values_of


def ours():
    def read(text, today):
        quantities = find_quantities(text)
        values = values_of(text, quantities, dates=[today])
        return [(q.start, q.end, v.value, v.unit) for q, v in zip(quantities, values, strict=True)]

    return read


def ja_timex():
    import pendulum
    from ja_timex import TimexParser

    parser = TimexParser()

    def read(text, today):
        parser.reference = today and pendulum.datetime(today.year, today.month, today.day, tz="Asia/Tokyo")
        found = []
        for timex in parser.parse(text):
            try:
                when = timex.to_datetime()
            except (ValueError, OverflowError, TypeError):
                when = None
            found.append((*(timex.raw_span or timex.span), when and when.to_date_string(), None))
        return found

    return read


def pynormalizenumexp():
    from pynormalizenumexp.normalize_numexp import NormalizeNumexp

    normaliser = NormalizeNumexp("ja")

    def read(text, today):
        found = []
        for expression in normaliser.normalize(text, as_dict=True):
            value = expression["value_lower_bound"]
            if isinstance(value, dict):
                days = [value[name] for name in ("year", "month", "day")]
                value = "{:04.0f}-{:02.0f}-{:02.0f}".format(*days)
            found.append((expression["position_start"], expression["position_end"], value, None))
        return found

    return read


# What each covers. The peers name no currency codes, so they are asked for the number alone.
SYSTEMS = {
    ours: ("Date", "Money", "Percent"),
    ja_timex: ("Date",),
    pynormalizenumexp: ("Date", "Money", "Percent"),
}


def is_right(gold, found, with_unit):
    def same(value):
        if isinstance(gold["value"], str) or not isinstance(value, int | float):
            return value == gold["value"]
        return abs(value - gold["value"]) < 1e-6

    return any(
        start < gold["end"]
        and gold["start"] < end
        and same(value)
        and (not with_unit or unit == gold.get("unit"))
        for start, end, value, unit in found
    )


def accuracy(read, records, types, with_unit):
    marks = {type_: [] for type_ in types}
    for record in records:
        found = read(record["text"], date.fromisoformat(record["date"]) if record.get("date") else None)
        for gold in record["mentions"]:
            if gold["type"] in marks:
                marks[gold["type"]].append(is_right(gold, found, with_unit))
    marks["all"] = [mark for own in marks.values() for mark in own]
    return "  ".join(f"{type_} {sum(own)}/{len(own)}" for type_, own in marks.items())


def speed(read, sentences):
    """Characters a CPU-second, and how many sentences raised an error."""
    failed, started = 0, time.process_time()
    for sentence in sentences:
        try:
            read(sentence, date(2024, 9, 18))
        except Exception:
            failed += 1
    return sum(map(len, sentences)) / (time.process_time() - started), failed


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("values")
    parser.add_argument("texts")
    parser.add_argument("--sentences", type=int, default=1000)
    parser.add_argument("--development", action="store_true", help="Score the other half.")
    arguments = parser.parse_args()
    with open(arguments.values, encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines][not arguments.development :: 2]
    with gzip.open(arguments.texts, "rt", encoding="utf-8") as lines:
        sentences = [s for line in lines for s in re.findall("[^。\n]+。", json.loads(line)["text"])]
    sentences = sentences[:: max(1, len(sentences) // arguments.sentences)]
    for system, types in SYSTEMS.items():
        if system is ours or find_spec(system.__name__):
            read = system()
            scores = accuracy(read, records, types, with_unit=system is ours)
            rate, failed = speed(read, sentences)
            print(f"{system.__name__:18} {rate:12,.0f} characters/s ({failed} errors)  {scores}")


if __name__ == "__main__":
    main()
