"""The raw material of the synthetic dump: passages of real wikitext, and invented titles."""

import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np

from enelink import data
from enelink.classify import gazetteer
from enelink.wiki.compression import chunks
from enelink.wiki.dump import ARTICLE, partition, read_pages
from enelink.wiki.titles import normalize_title

ARTICLES, REDIRECTS, CATEGORIES, OTHER_PAGES = 1_500_000, 900_000, 300_000, 370_000
# The sample's articles are richer in links than a typical one, which has about 60.
LINKS_KEPT = 0.6
# Stands for the inside of a link until the page is written.
SLOT = "\x01"
_LINK = re.compile(r"\[\[([^\[\]:|\n]+)(?:\|[^\[\]\n]*)?\]\]")
_PAGE_MARKS = re.compile(
    r"\[\[(?:Category|カテゴリ):.*?\]\]|\{\{(?:DEFAULTSORT|デフォルトソート).*?\}\}", re.I
)
_ATTRIBUTE = re.compile(r"^ ?\| ?([^\W\d][\w ]{1,20}?) *= *(.{0,120})$", re.MULTILINE)
_PLAIN_TITLE = re.compile(r"[\w・]+(?: [\w・]+)*")
# Works that everyday phrases name, and how many towns have a 本町.
EVERYDAY_TITLES = {
    "Music": [
        "会いたかった",
        "言葉にできない",
        "ありがとう",
        "負けないで",
        "また逢う日まで",
        "どんなときも。",
    ],
    "Movie": ["お葬式", "ある男", "生きる", "誰も知らない", "家族ゲーム", "それでもボクはやってない"],
}
TOWNS_WITH_A_HONMACHI = 50
_PAIRS = [("{{", "}}"), ("[[", "]]"), ("<!--", "-->"), ("<gallery", "</gallery"), ("\n{|", "\n|}")]


@dataclass
class Sample:
    """Pieces of real pages, escaped for XML and with a SLOT for each link."""

    header: bytes
    passages: list[tuple[str, int]] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)
    predicates: list[str] = field(default_factory=list)
    attributes: list[str] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    latin: list[str] = field(default_factory=list)
    # Link targets and titles, the most linked first.
    titles: list[str] = field(default_factory=list)


@dataclass
class Kind:
    """What the articles of one type are made from."""

    name: str
    examples: list[str]
    heads: list[str]
    infoboxes: list[tuple[str, list[str]]]
    categories: list[str] = field(default_factory=list)


@dataclass
class Wiki:
    """Every page's name. `order` has a row for each page: its sort, and its number among that sort."""

    sample: Sample
    kinds: list[Kind]
    kind_of: np.ndarray
    titles: list[str]
    plain_links: list[str]
    namesakes: dict[str, list[str]]
    redirects: list[str]
    redirect_targets: np.ndarray
    categories: list[str]
    order: np.ndarray
    # The articles that are written out and not drawn at random, by title.
    written: dict[str, str]


def zipf(uniform, count):
    """A rank below `count` for each uniform number. Of 1.5 million, the first gets one draw in 180."""
    ranks = 15 * ((count / 15 + 1) ** uniform - 1)
    return int(ranks) if isinstance(ranks, float) else ranks


def read_sample(files: list[Path]) -> Sample:
    sample = Sample(next(chunks(files[0]))[1].partition(b"  <page>")[0])
    linked: Counter[str] = Counter()
    chance = random.Random(0)

    def slot_or_anchor(link: re.Match[str]) -> str:
        return f"[[{SLOT}]]" if chance.random() < LINKS_KEPT else link[0][2:-2].rpartition("|")[2]

    for page in (page for part in partition(files) for pages in read_pages(part) for page in pages):
        if page.namespace != ARTICLE or page.redirect:
            continue
        wikitext = page.wikitext.decode()
        linked.update([page.title, *_LINK.findall(wikitext)])
        text = _PAGE_MARKS.sub("", _LINK.sub(slot_or_anchor, wikitext))
        opening, heading, body = text.partition("\n==")
        sample.passages += [(xml, len(xml.encode())) for xml in map(_escape, _passages(heading + body))]
        for attribute, value in _ATTRIBUTE.findall(opening):
            if _is_balanced(value):
                sample.attributes.append(attribute)
                sample.values.append(_escape(value))
        sample.predicates += re.findall(r"は、?([^\n。<>&{}\[\]']{4,90}。)", opening)[:1]
        sentences = re.findall(r"(?<=。)[^\n。<>&{}']{10,150}。", text)
        sample.sentences += filter(_is_balanced, sentences)
    titles = (normalize_title(written) for written, _ in linked.most_common())
    sample.titles = list(dict.fromkeys(title for title in titles if title and _PLAIN_TITLE.fullmatch(title)))
    sample.latin = sorted({word for title in sample.titles for word in re.findall("[A-Z][a-z]{2,}", title)})
    sample.attributes = list(dict.fromkeys(sample.attributes))
    return sample


def _escape(text: str) -> str:
    return escape(text, {'"': "&quot;"})


def _is_balanced(text: str) -> bool:
    references = len(re.findall("<ref[^<>]*(?<!/)>", text)) == text.count("</ref")
    return references and all(text.count(opening) == text.count(closing) for opening, closing in _PAIRS)


def _passages(body: str) -> list[str]:
    """Runs of lines that close all that they open."""
    passages, passage = [], "\n"
    for line in body.split("\n"):
        passage += line + "\n"
        if len(passage) > 8000:
            passage = "\n"
        elif len(passage) > 150 and _is_balanced(passage):
            passages.append(passage[1:])
            passage = "\n"
    return passages


def _by_type(name: str) -> dict[str, list[str]]:
    found = defaultdict(list)
    for pattern, types, *_ in data.rows(name):
        if _PLAIN_TITLE.fullmatch(pattern):
            found[types.partition("|")[0]].append(pattern)
    return found


def _kinds(sample: Sample, chance: random.Random) -> list[Kind]:
    heads, infoboxes = _by_type("ja/rules/head.tsv"), _by_type("ja/rules/infobox.tsv")
    examples = defaultdict(list)
    for path in sorted((data.FOLDER / "ja/gazetteer").glob("*.tsv")):
        for name, titles in _by_type(f"ja/gazetteer/{path.name}").items():
            examples[name] += titles
    return [
        Kind(
            name,
            titles,
            heads[name],
            [(box, chance.sample(sample.attributes, chance.randrange(8, 40))) for box in infoboxes[name]],
        )
        for name, titles in examples.items()
        if heads[name]
    ]


def _crowded_pages() -> dict[str, str]:
    """What makes the real Wikipedia hard to link to: works named by everyday phrases, and many namesakes."""
    pages = {}
    for title in EVERYDAY_TITLES["Music"]:
        pages[title] = (
            f"{{{{Infobox Single}}}}\n「'''{title}'''」は、日本のシングル。[[Category:2006年のシングル]]"
        )
    for title in EVERYDAY_TITLES["Movie"]:
        pages[title] = f"{{{{Infobox Film}}}}\n『'''{title}'''』は、日本の映画。[[Category:1984年の映画]]"
    works = "、".join(f"『[[{title}]]』" for title in pages)
    cities = [entry.title for entry in gazetteer.shipped() if re.fullmatch("[一-鿿]{2,3}市", entry.title)]
    for city in cities[:TOWNS_WITH_A_HONMACHI]:
        pages[city] = f"'''{city}'''は、日本の市。中心は[[本町 ({city})|本町]]。[[Category:日本の市]]"
        pages[f"本町 ({city})"] = f"'''本町'''（ほんまち）は、[[{city}]]の町名。[[Category:{city}の町・字]]"
    listed = "".join(f"* [[{title}]]\n" for title in pages if title.startswith("本町"))
    return pages | {
        "本町": f"'''本町'''\n{listed}{{{{aimai}}}}",
        "日本の作品一覧": f"主な作品に{works}がある。",
    }


def invent_wiki(sample: Sample, scale: float) -> Wiki:
    chance, arrays = random.Random(0), np.random.default_rng(0)
    sizes = [round(count * scale) for count in (ARTICLES, REDIRECTS, CATEGORIES, OTHER_PAGES)]
    kinds = _kinds(sample, chance)
    # A quarter of Wikipedia's articles are about people.
    weights = [len(kind.examples) * (2 if kind.name == "Person" else 1) for kind in kinds]
    kind_of = np.array(chance.choices(range(len(kinds)), weights, k=sizes[0]))
    # The most linked articles have real titles, so that real text finds its names in the knowledge base.
    written = _crowded_pages()
    titles = list(dict.fromkeys([*sample.titles[: sizes[0] // 10], *written]))
    # A title of the gazetteer gets a page of its type, or the classifier would be calibrated on nonsense.
    numbers = {kind.name: number for number, kind in enumerate(kinds)}
    listed = {entry.title: numbers[entry.type] for entry in gazetteer.shipped() if entry.type in numbers}
    taken, namesakes = set(titles), defaultdict(list)
    undivided: list[str] = []
    while len(titles) < sizes[0]:
        kind, draw = kinds[kind_of[len(titles)]], chance.random()
        if draw < 0.05 and undivided:
            title = f"{undivided.pop()} (曖昧さ回避)"
            kind_of[len(titles)] = len(kinds)
        else:
            earlier = titles[zipf(chance.random() ** 0.3, len(titles))].partition(" (")[0]
            title = name = earlier if draw < 0.16 else _fresh_name(kind, sample, chance)
            if name in taken:
                title = f"{name} ({chance.choice(kind.heads)})"
                if title in taken:
                    continue
                undivided += [name] * (name not in namesakes)
                namesakes[name].append(title)
        taken.add(title)
        titles.append(title)
    kind_of[:] = [listed.get(title, kind) for title, kind in zip(titles, kind_of, strict=True)]
    redirects, targets = _redirects(titles, taken, sizes[1], sample, chance)
    categories = _categories(titles, kinds, weights, sizes[2], chance)
    kinds.append(Kind("disambiguation", [], [head for kind in kinds for head in kind.heads], []))
    plain_links = [f"{title}|{title.partition(' (')[0]}" if " (" in title else title for title in titles]
    sorts = arrays.permutation(np.repeat(np.arange(4), sizes))
    order = np.stack([sorts, sorts], axis=1)
    for sort, size in enumerate(sizes):
        order[sorts == sort, 1] = np.arange(size)
    return Wiki(
        sample, kinds, kind_of, titles, plain_links, namesakes, redirects, targets, categories, order, written
    )


def _fresh_name(kind: Kind, sample: Sample, chance: random.Random) -> str:
    """The start of one name and the end of another of the kind, since the end is what tells a type."""
    first = chance.choice(kind.examples if kind.name == "Person" or chance.random() < 0.2 else sample.titles)
    last = chance.choice(kind.examples)
    start = first[: len(first) // 2 + chance.randrange(2 if kind.name == "Person" else 5)]
    return normalize_title(start + last[len(last) // 2 :]) or last


def _redirects(
    titles: list[str], taken: set[str], count: int, sample: Sample, chance: random.Random
) -> tuple[list[str], np.ndarray]:
    """Other spellings, shortenings and related names, in the order of their targets' popularity."""
    redirects: dict[str, int] = {}
    while len(redirects) < count:
        target = int(len(titles) * chance.random() ** 2)
        name, other = titles[target].partition(" (")[0], chance.choice(sample.titles)
        latin = f"{chance.choice(sample.latin)} {chance.choice(sample.latin)}"
        forms = [name.replace("・", ""), name[:-1], name + other[-2:], other[:3] + name[-3:], latin]
        if (title := normalize_title(chance.choice(forms))) and title not in taken:
            redirects[title] = target
    ordered = sorted(redirects, key=redirects.__getitem__)
    return ordered, np.array([redirects[title] for title in ordered])


def _categories(
    titles: list[str], kinds: list[Kind], weights: list[int], count: int, chance: random.Random
) -> list[str]:
    """The root first. Each other category is also added to the kind that its name ends in."""
    names = {"主要カテゴリ": None}
    while len(names) < count:
        for kind in chance.choices(kinds, weights, k=count - len(names)):
            topic = titles[zipf(chance.random(), len(titles))].partition(" (")[0]
            head = kind.heads[int(len(kind.heads) * chance.random() ** 3)]
            year = chance.randrange(1850, 2027)
            name = chance.choice([f"{topic}の{head}"] * 3 + [f"{year}年の{head}", topic])
            if name not in names:
                names[name] = None
                kind.categories.append(name)
    return list(names)
