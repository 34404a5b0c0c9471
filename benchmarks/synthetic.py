"""Write a synthetic dump of the size and shape of Japanese Wikipedia, to measure a build's time and memory.

    python benchmarks/synthetic.py --scale 0.01 --out FOLDER

Wikitext is cut from real articles at run time and given fresh links. Titles, definitions, infoboxes and
categories are recombined from real titles and the shipped gazetteer and rules, so every type occurs.
The text means nothing: never measure accuracy on it.
"""

import argparse
import bz2
import gzip
import json
import os
import random
import zlib
from collections import Counter
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from synthetic_wiki import SLOT, Wiki, invent_wiki, read_sample, zipf

SAMPLE = Path(__file__).parents[2] / "shared" / "data" / "jawiki"
PAGES_A_STREAM, PAGES_A_JOB, PAGES_A_PART = 100, 2000, 500_000
# The log-normal size of an article's sections, in bytes: half of all articles are short.
MEDIAN_BODY, BODY_SPREAD, LONGEST_BODY = 4600, 1.2, 600_000
KANA = [chr(point) for point in range(ord("あ"), ord("ん") + 1)]
PAGE = """  <page>
    <title>{title}</title>
    <ns>{namespace}</ns>
    <id>{page_id}</id>{redirect}
    <revision>
      <id>{revision}</id>
      <parentid>{parent}</parentid>
      <timestamp>20{year}-0{month}-1{month}T0{month}:{year}:{second}Z</timestamp>
      <contributor>
        <username>User{user}</username>
        <id>{user}</id>
      </contributor>
      <comment>{title}</comment>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="{size}" xml:space="preserve">{text}</text>
      <sha1>{digest:031x}</sha1>
    </revision>
  </page>
"""

wiki: Wiki


def share(invented: Wiki) -> None:
    global wiki
    wiki = invented


class Writer:
    """Writes the pages of one job, from a seed of its own so that the number of workers does not matter."""

    def __init__(self, seed: int) -> None:
        self.random, self.arrays = random.Random(seed), np.random.default_rng(seed)
        self.links: Counter[str] = Counter()
        self.categories: set[str] = set()

    def page(self, position: int) -> str:
        kind, number = wiki.order[position].tolist()
        namespace, write = [(0, self.article), (0, self.redirect), (14, self.category), (10, self.other)][
            kind
        ]
        title, text = write(number)
        target = wiki.titles[wiki.redirect_targets[number]] if kind == 1 else None
        revision = self.random.randrange(80_000_000, 99_000_000)
        return PAGE.format(
            title=title,
            namespace=namespace,
            page_id=position + 1,
            redirect=f'\n    <redirect title="{target}" />' if target else "",
            revision=revision,
            parent=revision - revision % 999_983,
            year=15 + revision % 11,
            month=1 + revision % 9,
            second=10 + revision % 49,
            user=revision % 5003,
            size=len(text.encode()),
            text=text,
            digest=self.random.getrandbits(124),
        )

    def article(self, number: int) -> tuple[str, str]:
        title, kind, pick = wiki.titles[number], wiki.kinds[wiki.kind_of[number]], self.random.choice
        name = title.partition(" (")[0]
        if title in wiki.written:
            return title, wiki.written[title]
        if kind.name == "disambiguation":
            listed = [*wiki.namesakes[name], *self.random.choices(wiki.titles, k=self.random.randrange(1, 6))]
            items = "".join(f"* [[{entry}]] - {pick(kind.heads)}。\n" for entry in listed)
            return title, f"'''{name}'''\n{items}{{{{aimai}}}}"
        pieces = []
        if kind.infoboxes and self.random.random() < 0.6:
            infobox, attributes = kind.infoboxes[int(len(kind.infoboxes) * self.random.random() ** 3)]
            values = self.random.choices(wiki.sample.values, k=len(attributes))
            pieces += ["{{", infobox, *map("\n| {} = {}".format, attributes, values), "\n}}\n"]
        pieces += [self.definition(name, kind.heads), pick(wiki.sample.sentences), "\n\n"]
        pieces += [self.body(self.random.lognormvariate(0, BODY_SPREAD) * MEDIAN_BODY)]
        if self.random.random() < 0.6:
            pieces += ["{{", wiki.categories[zipf(self.random.random(), len(wiki.categories) // 5)], "}}\n"]
        pieces += ["{{Normdaten}}\n{{DEFAULTSORT:", name, "}}"]
        for _ in range(1 + int(self.random.expovariate(0.23))):
            choices = kind.categories if kind.categories and self.random.random() < 0.75 else wiki.categories
            category = choices[zipf(self.random.random(), len(choices))]
            self.categories.add(category)
            pieces += ["\n[[Category:", category, "]]"]
        return title, self.with_links("".join(pieces), number)

    def definition(self, name: str, heads: list[str]) -> str:
        pick, chance = self.random.choice, self.random.random
        bracket = ["".join(self.random.choices(KANA, k=min(2 * len(name), 14)))]
        if chance() < 0.3:
            bracket.append(f"{{{{lang-en-short|{pick(wiki.sample.latin)} {pick(wiki.sample.latin)}}}}}")
        if chance() < 0.3:
            bracket.append(f"[[{SLOT}]]{1 + int(12 * chance())}月{1 + int(28 * chance())}日 - ")
        predicate = pick(wiki.sample.predicates)
        if chance() < 0.8:
            modifier = predicate[: 1 + predicate.rfind("の")]
            head = heads[int(len(heads) * chance() ** 3)]
            predicate = (
                f"{modifier}[[{SLOT}]]{pick(['の', 'にある', 'による'])}{head}{pick(['', 'である'])}。"
            )
        return f"'''{name}'''（{'、'.join(bracket)}）は、{predicate}"

    def body(self, size: float) -> str:
        """Runs of real passages, since a page's passages have words in common."""
        passages, pieces, size = wiki.sample.passages, [], min(size, LONGEST_BODY)
        while size > 0:
            start = self.random.randrange(len(passages))
            for passage, length in passages[start : start + 12]:
                if size > 0:
                    pieces.append(passage)
                    size -= length
        return "".join(pieces)

    def with_links(self, text: str, number: int) -> str:
        parts = text.split(SLOT)
        count, titles = len(parts) - 1, wiki.titles
        popularity, place, forms = self.arrays.random((3, count))
        # Most links go to popular pages, some to the page's own neighbourhood, and some are repeats.
        targets = np.where(
            place < 0.12, (number + 200 * popularity) % len(titles), zipf(popularity, len(titles))
        )
        repeats = np.where(place > 0.75, (place * 1e6 % count).astype(int), np.arange(count))
        links = [
            wiki.plain_links[target] if form < 0.72 else self.other_link(target, form)
            for target, form in zip(
                targets[repeats].astype(int).tolist(), forms[repeats].tolist(), strict=True
            )
        ]
        self.links.update(links)
        pieces = [""] * (2 * count + 1)
        pieces[::2], pieces[1::2] = parts, links
        return "".join(pieces)

    def other_link(self, target: int, form: float) -> str:
        """A link through a redirect, under another name, or to a page that does not exist."""
        titles, variant = wiki.titles, int((form * 1e4 % 1) ** 3 * 4)
        if form < 0.80:
            return wiki.redirects[target * len(wiki.redirects) // len(titles)]
        name = titles[target].partition(" (")[0]
        if form < 0.94:
            half = max(2, len(name) // 2)
            common = titles[target % min(len(titles), 20_000)].partition(" (")[0]
            return f"{titles[target]}|{(name[-half:], name[:half], common, name + common[-2:])[variant]}"
        other = int(form * 1e9) % len(titles)
        return titles[other].partition(" (")[0][:4].strip() + name[-1 - variant :].strip()

    def redirect(self, number: int) -> tuple[str, str]:
        section = "#概要" if number % 12 == 0 else ""
        return wiki.redirects[number], f"#転送 [[{wiki.titles[wiki.redirect_targets[number]]}{section}]]"

    def category(self, number: int) -> tuple[str, str]:
        """Parents are nearer the root, but for one in a hundred, which makes cycles."""
        names, chance = wiki.categories, self.random.random
        count = 1 + int(3 * chance()) if number else 0
        parents = [
            int(len(names) * chance() if chance() < 0.01 else number * chance() ** 2) for _ in range(count)
        ]
        links = "".join(f"\n[[Category:{names[parent]}]]" for parent in parents)
        return f"Category:{names[number]}", f"{names[number]}に関するカテゴリ。{links}"

    def other(self, number: int) -> tuple[str, str]:
        text = self.body(self.random.lognormvariate(0, BODY_SPREAD) * MEDIAN_BODY / 5)
        name = wiki.titles[number]
        return f"Template:{name}", text.replace(SLOT, name)


def write_job(start: int) -> tuple[bytes, Counter[str], np.ndarray, set[str]]:
    """A job's bz2 streams, its counts, the checksums of its anchors, and the categories it uses."""
    writer, end = Writer(start), min(start + PAGES_A_JOB, len(wiki.order))
    streams = [
        "".join(map(writer.page, range(first, min(first + PAGES_A_STREAM, end)))).encode()
        for first in range(start, end, PAGES_A_STREAM)
    ]
    anchors = np.array([zlib.crc32(link.rpartition("|")[2].encode()) for link in writer.links], np.uint32)
    counts = Counter(xml_bytes=sum(map(len, streams)), links=writer.links.total())
    return b"".join(map(bz2.compress, streams)), counts, anchors, writer.categories


def is_listing(position: int) -> bool:
    title = wiki.titles[wiki.order[position, 1]]
    return title.endswith(" (曖昧さ回避)") or "{{aimai}}" in wiki.written.get(title, "")


def write_page_props(path: Path) -> None:
    with gzip.open(path, "wt", compresslevel=1) as file:
        file.write(
            "CREATE TABLE `page_props` (\n  `pp_page` int,\n  `pp_propname` blob,\n  `pp_value` blob\n);\n"
        )
        articles = np.flatnonzero(wiki.order[:, 0] == 0) + 1
        for ids in np.array_split(articles, len(articles) // 10_000 + 1):
            rows = (f"({i},'defaultsort','{i:x}'),({i},'wikibase_item','Q{7 * i}')" for i in ids.tolist())
            flags = (f"({i},'disambiguation','')" for i in ids.tolist() if is_listing(i - 1))
            file.write(f"INSERT INTO `page_props` VALUES {','.join([*rows, *flags])};\n")


def write_dump(out: Path, workers: int, pages_a_part: int) -> dict[str, float]:
    totals: Counter[str] = Counter()
    anchors, categories = np.zeros(0, np.uint32), set()
    jobs = range(0, len(wiki.order), PAGES_A_JOB)
    jobs_a_part = max(1, pages_a_part // PAGES_A_JOB)
    with Pool(workers, share, (wiki,)) as pool:
        for part, first in enumerate(range(0, len(jobs), jobs_a_part), 1):
            seen = [anchors]
            ids = f"p{jobs[first] + 1}p{min(jobs[first] + jobs_a_part * PAGES_A_JOB, len(wiki.order))}"
            with (out / f"synthetic-pages-articles-multistream{part}.xml-{ids}.bz2").open("wb") as file:
                file.write(bz2.compress(wiki.sample.header))
                for streams, counts, checksums, used in pool.imap(
                    write_job, jobs[first : first + jobs_a_part]
                ):
                    file.write(streams)
                    totals += counts
                    seen.append(checksums)
                    categories |= used
                file.write(bz2.compress(b"</mediawiki>\n"))
                totals["bz2_bytes"] += file.tell()
            anchors = np.unique(np.concatenate(seen))
    kinds = np.bincount(wiki.order[:, 0]).tolist()
    return {
        "pages": len(wiki.order),
        **dict(zip(["articles", "redirects", "category_pages", "other_pages"], kinds, strict=True)),
        **totals,
        "compression_ratio": round(totals["xml_bytes"] / totals["bz2_bytes"], 2),
        "distinct_anchors": len(anchors),
        "categories_in_use": len(categories),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, required=True, help="the folder to write")
    parser.add_argument("--scale", type=float, default=1.0, help="1 is 1.5 million articles (the default)")
    parser.add_argument("--pages-a-part", type=int, help="default: a sixth of them, as in the real dump")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--sample", type=Path, default=SAMPLE, help="a folder of real dump files")
    arguments = parser.parse_args()
    files = sorted(arguments.sample.glob("*.xml.bz2"))
    if not files or arguments.scale < 0.0001:
        parser.error("--scale is at least 0.0001" if files else f"{arguments.sample} holds no *.xml.bz2")
    share(invent_wiki(read_sample(files), arguments.scale))
    arguments.pages_a_part = arguments.pages_a_part or round(PAGES_A_PART * arguments.scale)
    arguments.out.mkdir(parents=True, exist_ok=True)
    write_page_props(arguments.out / "synthetic-page_props.sql.gz")
    counts = json.dumps(write_dump(arguments.out, arguments.workers, arguments.pages_a_part), indent=2)
    (arguments.out / "counts.json").write_text(counts + "\n")
    print(counts)


if __name__ == "__main__":
    main()
