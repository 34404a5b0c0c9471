"""New examples made of old ones, so that the student reads contexts and learns the gazetteer's names."""

import random
from collections import defaultdict
from collections.abc import Sequence

from examples import NO_LEAF, ONE_HOT, Example, Span, gazetteer_names
from labelled import HERE

from enelink.ene.hierarchy import CLASS_INDEX, CLASSES
from enelink.linking.groups import GROUP_OF, GROUPS
from enelink.text.language import language

_BETWEEN_WORDS = (" ", " ", "\u3000", "の", "と", "、", "・", "／", "/", "～", "…", "→", "\t", "\n")
_BEFORE_SUBTITLE = (" ", " ", " ", ":", "/", "・", "〜", "―", "と", "の", "2 ")
_WORKS = [CLASS_INDEX[leaf] for leaf in ("Movie", "Book", "Broadcast_Program", "Music", "Show", "Picture")]
_SHORT_SURNAMES = "李王張陳劉胡温江習蔡頼馬鄧金朴文尹盧崔鄭林森原菅岸堀谷東南関辻"
_AFTER_SURNAMES = ("氏", "被告", "容疑者", "首相", "大統領", "監督", "社長", "会長", "知事", "さん")
_SHORT_COUNTRIES = ("米", "米", "米", "英", "独", "仏", "豪", "韓国", "中国", "台湾")
_AFTER_COUNTRIES = (
    "企業",
    "経済",
    "市場",
    "株",
    "国債",
    "製品",
    "メディア",
    "当局",
    "国内",
    "全土",
    "側",
    "南部",
)
_QUOTES = ("『』", "「」")
# Questions that go as well with an everyday word as with a name.
_ABOUT_ANYTHING = (
    "とは何ですか？",
    "について教えてください。",
    "について手短に説明してもらえますか?",
    "はどんなものですか？",
    "を一言で言うと？",
    "はなぜ有名なのですか？",
)


def _span(start: int, name: str, leaf: int) -> Span:
    return Span(start, start + len(name), ONE_HOT[GROUP_OF[leaf]], False, leaf)


def _phrases(texts: Sequence[str], chance: random.Random) -> list[str]:
    """Runs of words that could be titles: a work may be called anything."""
    analyser, phrases = language("ja"), []
    for text in texts:
        words = analyser.words(text)
        for _ in range(3):
            first = chance.randrange(len(words))
            run = words[first : first + chance.choice((1, 2, 3, 3, 3, 4, 5, 6))]
            opens = run[0].pos.startswith(
                ("名詞-普通", "名詞-固有", "形容詞-一般", "代名詞", "連体詞", "形状詞-一般")
            )
            closes = run[-1].pos.startswith("名詞-普通") or (len(run) > 2 and "終止形" in run[-1].pos)
            phrase = "".join(word.surface for word in run)
            if opens and closes and len(phrase) > 1 and phrase.isalnum():
                phrases.append(phrase)
    return phrases


class Augmenter:
    """Draws names from the labelled examples and from the gazetteer."""

    def __init__(self, examples: Sequence[Example], chance: random.Random) -> None:
        self._chance = chance
        seen = {
            (text[s.start : s.end], s.leaf) for text, spans in examples for s in spans if s.leaf != NO_LEAF
        }
        names = [(name, leaf) for name, leaf in sorted(seen) + gazetteer_names() if len(name) > 1]
        self._everyday = [name for name, leaf in names if GROUP_OF[leaf] >= GROUPS]
        self._names = [(name, leaf) for name, leaf in names if GROUP_OF[leaf] < GROUPS]
        self._of_leaf, self._of_group = defaultdict(list), defaultdict(list)
        for name, leaf in self._names:
            self._of_leaf[leaf].append(name)
            self._of_group[GROUP_OF[leaf]].append((name, leaf))
        self._phrases = _phrases([example.text for example in examples if example.text], chance)
        lines = (HERE / "frames.tsv").read_text("utf-8").splitlines()
        rows = [line.split("\t") for line in lines if not line.startswith("#")][1:]
        self._frames = {leaf: (before.split("|"), after.split("|")) for leaf, before, after in rows}

    def _title(self) -> str:
        """What a work might be called: another work's title, any name, a phrase, or two of those."""
        choose, kind = self._chance.choice, self._chance.random()
        if kind < 0.4:
            return choose(self._phrases)
        if kind < 0.55:
            return choose(self._names)[0]
        title = choose(self._of_leaf[choose(_WORKS[:4])])
        return title if kind < 0.8 else title + choose(_BEFORE_SUBTITLE) + self._title()

    def _embellished(self, name: str, leaf: int, before: str, after: str) -> list[tuple[str, int | None]]:
        """A name, now and then as newspapers write it or in a list. Pieces that are no name have no leaf."""
        choose, kind = self._chance.choice, CLASSES[leaf] if leaf != NO_LEAF else ""
        if kind == "Person" and after.startswith(_AFTER_SURNAMES) and self._chance.random() < 0.15:
            return [(choose(_SHORT_SURNAMES), leaf)]
        if (
            before not in "。、はがのでに"
            or not after.startswith(tuple("はがのでにをと"))
            or self._chance.random() > 0.15
        ):
            return [(name, leaf)]
        if kind == "Company" and self._chance.random() < 0.5:
            return [(choose(_SHORT_COUNTRIES), CLASS_INDEX["Country"]), (name, leaf)]
        if kind == "Country" and self._chance.random() < 0.5:
            return [(choose([name, name, choose(_SHORT_COUNTRIES)]), leaf), (choose(_AFTER_COUNTRIES), None)]
        if kind in ("Country", "City", "Province", "Company"):
            between = (choose(_BETWEEN_WORDS[5:-2]) if self._chance.random() < 0.5 else "・", None)
            others = [(choose(self._of_leaf[leaf]), leaf) for _ in range(choose((1, 2, 2)))]
            return [(name, leaf), *(piece for other in others for piece in (between, other))]
        return [(name, leaf)]

    def swap(self, example: Example) -> Example:
        """The sentence with other names of the same leaves. Some works lose their quotation marks."""
        text, spans, done, chance = "", [], 0, self._chance
        for span in example.spans:
            if span.start < done:
                continue
            name, leaf, (low, high) = example.text[span.start : span.end], span.leaf, span[:2]
            quoted_work = (
                leaf in _WORKS and example.text[low - 1 : low] + example.text[high : high + 1] in _QUOTES
            )
            if quoted_work and chance.random() < 0.4:
                name = self._title()
            elif len(name) > 1 and span.groups.sum() == 1 and chance.random() < 0.75:
                if self._of_leaf[leaf]:
                    name = chance.choice(self._of_leaf[leaf])
                else:
                    name, leaf = chance.choice(self._of_group[span.groups.argmax()])
                if quoted_work and low > done and chance.random() < 0.3:
                    low, high = low - 1, high + 1
            text += example.text[done:low]
            for piece, own in self._embellished(name, leaf, text[-1:], example.text[high:]):
                if own is not None:
                    kept = span._replace(start=len(text), end=len(text) + len(piece), leaf=own)
                    spans.append(kept if own == leaf else _span(len(text), piece, own))
                text += piece
            done = high
        return Example(text + example.text[done:], spans)

    def fragment(self) -> Example:
        """A heading, a list or a search query: names and everyday words, with no sentence around them."""
        text, spans, choose = "", [], self._chance.choice
        between, leaf = choose(_BETWEEN_WORDS), choose(self._names)[1]
        for place in range(choose((1, 1, 2, 3))):
            text += between if place else ""
            if self._chance.random() < 0.3:
                text += choose(self._everyday)
            else:
                spans.append(_span(len(text), name := choose(self._of_leaf[leaf]), leaf))
                text += name
        return Example(text, spans)

    def framed(self) -> Example:
        """A name in one of the sentences of `frames.tsv`."""
        chance, choose = self._chance, self._chance.choice
        leaf = choose([*_WORKS[:4] * 2, *(CLASS_INDEX[kind] for kind in self._frames if kind in CLASS_INDEX)])
        befores, afters = self._frames[CLASSES[leaf]]
        before, name = choose(befores) * (chance.random() < 0.5), choose(self._of_leaf[leaf])
        if chance.random() < 0.15:
            if chance.random() < 0.4:
                return Example(choose(self._everyday) + choose(_ABOUT_ANYTHING), [])
            afters = _ABOUT_ANYTHING
        if leaf in _WORKS:
            if chance.random() < 0.35:
                afters = self._frames["work"][1]
            if chance.random() < 0.65 and (before or afters is not _ABOUT_ANYTHING):
                name = self._title()
        spans, (opening, closing) = (
            [],
            choose(_QUOTES) if leaf in _WORKS and chance.random() < 0.3 else ("", ""),
        )
        if leaf in _WORKS and chance.random() < 0.1:
            spans.append(
                _span(0, author := choose(self._of_leaf[CLASS_INDEX["Person"]]), CLASS_INDEX["Person"])
            )
            before = f"{author}の{before}"
        spans.append(_span(len(before + opening), name, leaf))
        return Example(
            before + opening + name + (closing or " " * (chance.random() < 0.1)) + choose(afters), spans
        )
