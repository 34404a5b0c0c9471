"""How fast raw text is linked on one core, beside GiNZA and wikipedia2vec, in one run.

    python benchmarks/linking_speed.py [--peers PYTHON] [--kb KB ...]

PYTHON has `ginza`, `ja_ginza`, `wikipedia2vec`, `mecab-python3` and `unidic-lite`.
The texts are the Wikipedia sentences of stockmark.jsonl
and the openings of wikipedia-openings-irex.jsonl; each is linked once, so no cache has seen it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DATA = Path(__file__).parents[2] / "shared" / "data"
SENTENCE = "日本とドイツの首脳がパリで会談した。"
ONE_CORE = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
ONLY_RECOGNISER = ["parser", "attribute_ruler", "morphologizer", "compound_splitter", "bunsetu_recognizer"]
START_GINZA = f"import spacy; spacy.load('ja_ginza', exclude={ONLY_RECOGNISER})({SENTENCE!r}).ents"


def texts(shape):
    """The sentences one by one, or joined into articles of about 1,500 characters."""
    files = (DATA / "corpora" / f"{name}.jsonl" for name in ("stockmark", "wikipedia-openings-irex"))
    sentences = [json.loads(line)["text"] for file in files for line in file.read_text("utf-8").splitlines()]
    if shape == "articles":
        return ["".join(sentences[at : at + 20]) for at in range(0, len(sentences), 20)]
    return sentences


def enelink_job(method, kb):
    import enelink

    base = enelink.load(kb or None)
    return lambda text: base.link(text, method=method), lambda many: list(base.link_many(many, method=method))


def ginza_job(*_):
    import spacy

    nlp = spacy.load("ja_ginza", exclude=ONLY_RECOGNISER)
    return nlp, lambda many: list(nlp.pipe(many))


def wikipedia2vec_job(_, folder):
    from wikipedia2vec.dictionary import Dictionary
    from wikipedia2vec.mention_db import MentionDB
    from wikipedia2vec.utils.tokenizer import get_default_tokenizer

    mentions = MentionDB.load(f"{folder}/mentions", Dictionary.load(f"{folder}/dictionary"))
    tokenizer = get_default_tokenizer("ja")

    def detect(text):
        return mentions.detect_mentions(text, tokenizer.tokenize(text))

    return detect, lambda many: [detect(text) for text in many]


def time_job(job, method, kb, shape):
    """Print the characters a CPU-second. This runs in a process of its own."""
    one, many = globals()[f"{job}_job"](method, kb)
    inputs = texts(shape)[:: 20 if job == "ginza" else 1]
    many(["2002年、" + SENTENCE])
    began = time.process_time()
    if shape == "calls":
        for text in inputs:
            one(text)
    else:
        many(inputs)
    print(sum(map(len, inputs)) / (time.process_time() - began))
    if job == "enelink" and shape == "articles":
        status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
        own, mapped = (int(status[name].split()[0]) // 1024 for name in ("RssAnon", "RssFile"))
        print(f"{method}, {Path(kb).name}: {own} MB private, {mapped} MB of mapped files", file=sys.stderr)


def speeds(python, job, method="", kb=""):
    def speed(shape):
        command = [python, __file__, "--job", job, method, str(kb), shape]
        return float(subprocess.run(command, env=ONE_CORE, stdout=subprocess.PIPE, check=True).stdout)

    return [speed(shape) for shape in ("calls", "sentences", "articles")]


def start_to_exit(command):
    """The best of three runs' seconds, and its peak memory in MB."""
    runs = []
    for _ in range(3):
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"failed: {command}")
        runs.append((time.perf_counter() - began, usage.ru_maxrss / 1024))
    return min(runs)


def build_wikipedia2vec(python, folder):
    command = [Path(python).with_name("wikipedia2vec")]
    dump, dictionary = folder / "dump", folder / "dictionary"
    for step in (
        ["build-dump-db", DATA / "jawiki" / "articles.xml.bz2", dump],
        ["build-dictionary", dump, dictionary, "--min-entity-count", "1"],
        ["build-mention-db", dump, dictionary, folder / "mentions"],
    ):
        subprocess.run(command + step, check=True, capture_output=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--kb", nargs="*", default=[], help="knowledge bases to time besides the starter")
    parser.add_argument("--job", nargs=4, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.job:
        return time_job(*arguments.job)
    from enelink.kb.locations import STARTER

    rows, starts = {}, {"enelink --help": start_to_exit([sys.executable, "-m", "enelink", "--help"])}
    for kb in (STARTER, *map(Path, arguments.kb)):
        for method in ("default", "dictionary"):
            rows[f"enelink {method}, {kb.name}"] = speeds(sys.executable, "enelink", method, kb)
        for name, rest in (("link", ["--text", SENTENCE]), ("type", ["ドイツ"])):
            starts[f"enelink {name}, {kb.name}"] = start_to_exit(
                [sys.executable, "-m", "enelink", name, "--kb", kb, *rest]
            )
    if arguments.peers:
        rows["GiNZA, recogniser only"] = speeds(arguments.peers, "ginza")
        starts["GiNZA, recogniser only"] = start_to_exit([arguments.peers, "-c", START_GINZA])
        whole = f"import spacy; spacy.load('ja_ginza')({SENTENCE!r}).ents"
        starts["GiNZA"] = start_to_exit([arguments.peers, "-c", whole])
        with tempfile.TemporaryDirectory() as folder:
            build_wikipedia2vec(arguments.peers, Path(folder))
            rows["wikipedia2vec detect_mentions"] = speeds(arguments.peers, "wikipedia2vec", kb=folder)
    print(f"{'characters a CPU-second':36}{'a call each':>14}{'in a batch':>14}{'articles':>14}")
    for name, row in rows.items():
        print(f"{name:36}", *(f"{speed:13,.0f}" for speed in row))
    for name, (seconds, megabytes) in starts.items():
        print(f"{name:36} {seconds:6.2f} s from start to exit, {megabytes:.0f} MB")
    return None


if __name__ == "__main__":
    main()
