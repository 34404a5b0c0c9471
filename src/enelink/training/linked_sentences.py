"""The shipped sentences that have links, and templates that make more from the gazetteer.

`[text|title]` marks a name, `[text]` one that is its own title, `[text|]` one with no article, and `[text|?]`
one whose article is in doubt. In a template, `{Person}` is the name of an entry of that leaf, and
`{Person.last}` another of the `_Gazetteer.forms`. A mark with no title takes that of the first entry in it.
`@name = a / b` defines a list for `{name}`, and `{kind.place}` is a word of `cues.tsv`. A slot means the same
thing throughout a line, and a digit makes another.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from enelink import data
from enelink.classify import gazetteer
from enelink.classify.gazetteer import GazetteerEntry
from enelink.kb.catalogue import Catalogue
from enelink.kb.names import NO_ARTICLE, WHOLE, Source
from enelink.linking.candidates.variants import bare, short_forms
from enelink.linking.ranking import cues
from enelink.text.language import language
from enelink.training.ranker_examples import ABSENT, UNSURE, Link, LinkedPassage

_MARK = re.compile(r"\[([^\[\]|]+)(?:\|([^\[\]]*))?\]")
_LIST_SLOT = re.compile(r"\{([a-z_.]+)\d?\}")
_ENTRY_SLOT = re.compile(r"\{(([A-Z][A-Za-z_]+)\d?)(?:\.(\w+))?\}")
_TRIES = 300
_YEAR = re.compile(r"(?:19|20)\d\d")


def row_of_label(catalogue: Catalogue, title: str, text: str) -> int:
    """The row that a label means: `UNSURE` if the knowledge base may have the article by another title."""
    if not title:
        return NO_ARTICLE
    row = catalogue.row_of(title)
    if (
        row is not None
        and not catalogue.pages["disambiguation"][target := catalogue.pages["target"].item(row)]
    ):
        return int(target)
    similar = catalogue.rows_named(title, WHOLE | Source.LOOSE | Source.STEM)
    unqualified = catalogue.row_of(bare(title)) is not None and not catalogue.rows_named(text, Source.BARE)
    return UNSURE if similar or unqualified else ABSENT


def passages_of(lines: Iterable[str], catalogue: Catalogue) -> list[LinkedPassage]:
    """Marked lines with the rows of one knowledge base."""
    passages = []
    for line in lines:
        text, links, done = "", [], 0
        for mark in _MARK.finditer(line):
            text += line[done : mark.start()] + mark[1]
            row = (
                UNSURE
                if mark[2] == "?"
                else row_of_label(catalogue, mark[1] if mark[2] is None else mark[2], mark[1])
            )
            links.append(Link(len(text) - len(mark[1]), len(text), row))
            done = mark.end()
        passages.append(LinkedPassage(text + line[done:], links, complete=True))
    return passages


class _Gazetteer:
    """Entries by their leaf, and the ways in which a text may refer to each."""

    def __init__(self) -> None:
        self.by_leaf: dict[str, list[GazetteerEntry]] = defaultdict(list)
        for entry in gazetteer.shipped():
            self.by_leaf[entry.type].append(entry)
        self._forms: dict[str, dict[str, list[str]]] = {}

    @cached_property
    def _areas(self) -> set[str]:
        return {entry.title for leaf in ("Country", "Province", "City") for entry in self.by_leaf[leaf]}

    def forms(self, entry: GazetteerEntry) -> dict[str, list[str]]:
        """The choices for each form that an entry has."""
        if entry.title not in self._forms:
            name = bare(entry.title)
            qualifier = entry.title[len(name) + 2 : -1]
            forms = {"name": [name], "title": [entry.title], "alias": list(entry.aliases)}
            forms["word"] = [word for word in entry.context if word not in self._areas]
            forms["area"] = [word for word in (qualifier, *entry.context) if word in self._areas][:1]
            forms["namesake"] = [name] * (qualifier in self._areas)
            forms["lower"] = [alias.lower() for alias in entry.aliases if alias.isupper() and len(alias) > 3]
            forms["year"] = _YEAR.findall(name)[:1]
            for source, form in short_forms(name, "article"):
                forms.setdefault(Source(source).name.lower(), [form])
            words = language("ja").words(name)
            if entry.type == "Person" and len(words) == 2 and words[0].pos.endswith("姓"):
                forms["family"], forms["given"] = [words[0].surface], [words[1].surface]
            self._forms[entry.title] = forms
        return self._forms[entry.title]


def _fill(
    template: str, lists: dict[str, list[str]], entries: _Gazetteer, sampler: random.Random
) -> str | None:
    chosen: dict[str, str] = {}
    while _LIST_SLOT.search(template):
        template = _LIST_SLOT.sub(
            lambda slot: chosen.setdefault(slot[0], sampler.choice(lists[slot[1]])), template
        )
    template = _MARK.sub(
        lambda mark: (
            f"[{mark[1]}|{{{slot[1]}.title}}]"
            if mark[2] is None and (slot := _ENTRY_SLOT.search(mark[1]))
            else mark[0]
        ),
        template,
    )
    needed: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for variable, leaf, form in _ENTRY_SLOT.findall(template):
        needed[variable, leaf][form or "name"] = None
    for (variable, leaf), wanted in needed.items():
        listed = entries.by_leaf[leaf]  # The best known come first, and are mentioned most.
        tried = (entries.forms(listed[int(len(listed) * sampler.random() ** 2)]) for _ in range(_TRIES))
        if not (forms := next((forms for forms in tried if all(map(forms.get, wanted))), None)):
            return None
        chosen |= {f"{variable}.{form}": sampler.choice(forms[form]) for form in wanted}
    return _ENTRY_SLOT.sub(lambda slot: chosen[f"{slot[1]}.{slot[3] or 'name'}"], template)


def generated(each: int, seed: int = 0) -> Iterator[str]:
    """So many marked lines from each template."""
    lines, entries, sampler = data.lines("ja/linked/templates.txt"), _Gazetteer(), random.Random(seed)
    lists = {f"{kind}.{place}": words.split() for kind, _, place, words in cues.TABLE}
    for line in lines:
        if line.startswith("@"):
            name, _, choices = line[1:].partition(" = ")
            lists[name] = [choice.strip("_") for choice in choices.split(" / ")]
        else:
            yield from filter(None, (_fill(line, lists, entries, sampler) for _ in range(each)))


def written() -> list[str]:
    """The marked lines to learn from."""
    return data.lines("ja/linked/sentences.txt")


def ordinary_check() -> list[str]:
    """Marked lines that no ranker learns from."""
    return data.lines("ja/linked/check.txt")
