"""The dump's links as training data: a link is a mention, and its target's type is the mention's type."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from enelink.build.columns import keys_of
from enelink.build.titles import TitleIndex
from enelink.build.workspace import Workspace
from enelink.ene.hierarchy import CLASS_INDEX, CONCEPT
from enelink.kb.names import NO_ARTICLE
from enelink.kb.store import Arrays
from enelink.linking.candidates.variants import bare
from enelink.linking.groups import GROUP_OF, LINKED_IF_GIVEN, LOCATION, UNLINKED
from enelink.linking.mentions.analysis import cut_points
from enelink.text.arrays import Bytes, Ints, Mask
from enelink.training.ranker_examples import Link, LinkedPassage
from enelink.training.recogniser import Example, Label

_MOST_LINKS, _LINKS_AN_ARTICLE = 240_000, 400
_MOST_SENTENCES, _SENTENCES_AN_ARTICLE = 60_000, 20
_PASSAGE_LENGTHS = (150, 500, 1500, 5000)  # Users' texts run from one sentence to an article.
_SENTENCE = re.compile(r"[^\n。]{10,200}。|^[^\n。]{30,400}$", re.MULTILINE)
_STEM = 3  # A capitalised link that begins with so many letters of its title is a form of that name.
_WORD = re.compile(r"\w+")
_LEAST_IN_LOWER_CASE = 0.1  # Of a word's uses with a capital.
_SURE = 0.8
_LINK_NAMES_MASKED = 0.6  # Every link's text is in the lexicon, and many of users' names are not.


class Article(NamedTuple):
    """An article's plain text. A link has a row of `spans`, and of `links`: its text's key and its row."""

    row: int
    title: str
    text: str
    spans: Ints
    links: Ints
    all_links: Ints  # Those outside the plain text too.


def read_articles(workspace: Workspace) -> list[Article]:
    """The articles whose text was kept. A link to a disambiguation page is left out."""
    index, articles = TitleIndex.load(workspace), []
    target = np.append(np.load(workspace.folder / "target.npy"), NO_ARTICLE)
    listing = np.append(np.load(workspace.folder / "disambiguation.npy"), False)
    for part in workspace.parts("texts"):
        table = pq.read_table(part).combine_chunks()
        if not len(table):
            continue
        lists: pa.ListArray = table["links"].chunk(0)
        flat, titles = lists.flatten(), table["title"].to_pylist()
        rows = target[index.rows(keys_of(flat.field("target"))[0])]
        links = np.stack([keys_of(flat.field("anchor"))[1], rows], axis=1)
        spans = np.stack([flat.field("start"), flat.field("end")], axis=1).astype(np.int64)
        usable = (spans[:, 0] >= 0) & (spans[:, 1] > spans[:, 0]) & ~listing[rows]
        starts = lists.offsets.to_numpy()
        pages = zip(
            index.rows_of(titles).tolist(),
            titles,
            table["text"].to_pylist(),
            starts,
            starts[1:],
            strict=False,
        )
        for row, title, text, low, high in pages:
            own = low + np.flatnonzero(usable[low:high])
            own = own[spans[own, 0].argsort(kind="stable")]
            articles.append(Article(row, title, text, spans[own], links[own], links[low:high]))
    return articles


def _shuffled(articles: Sequence[Article]) -> Iterator[Article]:
    return (articles[at] for at in np.random.default_rng(0).permutation(len(articles)))


def linked_passages(articles: Sequence[Article], types: Bytes) -> list[LinkedPassage]:
    """Passages of several lengths with their links, leaving out the links to dates and numbers."""
    passages, total, random = [], 0, np.random.default_rng(0)
    for article in _shuffled(articles):
        own: dict[int, Counter[int]] = defaultdict(Counter)
        for key, row in article.all_links.tolist():
            own[key][row] += 1
        by_row = Counter(article.all_links[:, 1].tolist())
        cuts = [0, *cut_points(article.text, random.choice(_PASSAGE_LENGTHS))]
        # A link that an article repeats is one piece of evidence, not many.
        once = np.sort(np.unique(article.links, axis=0, return_index=True)[1])
        spans, targets = article.spans[once], article.links[once]
        firsts, taken = spans[:, 0].searchsorted(cuts), 0
        for at in random.permutation(len(cuts) - 1):
            part = slice(firsts[at], firsts[at + 1])
            links = [
                Link(start - cuts[at], end - cuts[at], row, own[key])
                for (start, end), (key, row) in zip(spans[part].tolist(), targets[part].tolist(), strict=True)
                if end <= cuts[at + 1]
                and row != article.row
                and (row == NO_ARTICLE or LINKED_IF_GIVEN[types[row]] or not UNLINKED[types[row]])
            ]
            if links:
                passages.append(
                    LinkedPassage(article.text[cuts[at] : cuts[at + 1]], links, article.row, by_row)
                )
            if (taken := taken + len(links)) >= _LINKS_AN_ARTICLE:
                break
        if (total := total + taken) >= _MOST_LINKS:
            break
    return passages


@cache
def _only(leaf: int) -> Mask:
    return np.arange(len(GROUP_OF)) == leaf  # type: ignore[no-any-return]


def _labels(article: Article, start: int, end: int, names: dict[str, int], arrays: Arrays) -> list[Label]:
    """A sentence's links, and its unlinked uses of the subject and of names that the article links."""
    low, high = article.spans[:, 0].searchsorted([start, end])
    rows = {
        (s, e): row
        for (s, e), row in zip(article.spans[low:high].tolist(), article.links[low:high, 1], strict=True)
    }
    sentence = article.text[start:end]
    for name in sorted((name for name in names if name in sentence), key=len, reverse=True):
        rows.setdefault((start + sentence.index(name), start + sentence.index(name) + len(name)), names[name])
    labels: list[Label] = []
    for (first, last), row in rows.items():
        if last <= end and all(first - start >= other.end or last - start <= other.start for other in labels):
            # A piped link may go to something else than its text names: 日本 to 日本の経済.
            sure = (
                row >= 0 and arrays["pages.confidence"][row, 0] > _SURE and article.text[first:last] in names
            )
            labels.append(
                Label(first - start, last - start, _only(arrays["pages.types"][row, 0]) if sure else None)
            )
    labels.sort(key=lambda label: label.start)
    # Editors link the parts of 愛知県刈谷市, or of 東京大学医学部, which the recogniser may take as one name.
    merged: list[Label] = []
    for label in labels:
        if merged and merged[-1].end == label.start:
            places = all(
                it.leaves is not None and GROUP_OF[it.leaves][0] == LOCATION for it in (merged[-1], label)
            )
            label = Label(merged.pop().start, label.end, label.leaves if places else None)
        merged.append(label)
    return merged


def _with_ordinary_words(labels: list[Label], sentence: str, uses: Counter[str]) -> list[Label]:
    """The labels, and "no name" for the other capitalised words that the wiki also writes in lower case."""
    ordinary = [
        Label(*word.span(), _only(CLASS_INDEX[CONCEPT]))
        for word in _WORD.finditer(sentence)
        if word[0].istitle()
        and uses[word[0].lower()] > uses[word[0]] * _LEAST_IN_LOWER_CASE
        and all(label.end <= word.start() or word.end() <= label.start for label in labels)
    ]
    return sorted(labels + ordinary, key=lambda label: label.start)


def link_sentences(articles: Sequence[Article], arrays: Arrays, cased: bool) -> list[Example]:
    """Sentences whose labels are incomplete, a few from each article. In a `cased` language, capitals
    count."""
    uses = Counter(word for article in articles for word in _WORD.findall(article.text)) if cased else None
    examples, random = [], np.random.default_rng(0)
    starts, utf8 = arrays["titles.starts"], arrays["titles.utf8"]
    for article in _shuffled(articles):
        names = {bare(article.title): article.row}
        for (start, end), row in zip(article.spans.tolist(), article.links[:, 1].tolist(), strict=True):
            anchor = article.text[start:end]
            title = bare(str(utf8[starts[row] : starts[row + 1]].data, "utf-8")) if row >= 0 else ""
            inflected = cased and anchor.istitle() and anchor[:_STEM] == title[:_STEM]
            if len(anchor) > 1 and (anchor == title or inflected):
                names[anchor] = row
        sentences = [match.span() for match in _SENTENCE.finditer(article.text)]
        for at in random.permutation(len(sentences))[:_SENTENCES_AN_ARTICLE]:
            start, end = sentences[at]
            labels = _labels(article, start, end, names, arrays)
            if len(article.spans) and any(label.leaves is not None for label in labels):
                labels = _with_ordinary_words(labels, article.text[start:end], uses) if uses else labels
                examples.append(Example(article.text[start:end], labels, False, _LINK_NAMES_MASKED))
        if len(examples) >= _MOST_SENTENCES:
            break
    return examples
