"""Finding own entities in a batch, and answering for them."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from enelink import data
from enelink.ene.hierarchy import CLASS_INDEX, IGNORED
from enelink.kb.catalogue import Catalogue
from enelink.kb.names import Lexicon
from enelink.linking.answers import ID, TITLE, TYPE, Answer, settled
from enelink.linking.groups import GROUP_OF, GROUPS, PERSON
from enelink.linking.linker import Linker
from enelink.linking.mentions.analysis import Batch
from enelink.linking.mentions.lexicon import longest_matches, small_lexicon
from enelink.linking.mentions.quantity_tables import Quantity
from enelink.linking.mentions.recogniser import Recognised
from enelink.linking.options import Options
from enelink.linking.own.context import Surroundings, as_one, in_context
from enelink.linking.own.index import Named, OwnEntity, OwnIndex
from enelink.linking.own.names import old_kanji, with_form
from enelink.text.arrays import Floats, Ints, Mask
from enelink.text.codes import frozen

_NO_CUTS = np.zeros(0, np.bool_)
_NEAR = 100  # Characters on each side of a mention in which its context may stand.
_NEAR_GIVEN = 320  # Beside a given span: all that `match` takes of a row's other cells.
_LEAST_AGREEMENT = 0.3  # The recogniser's probability of a row's kind of name, where the name is in doubt.
_COMPANY_ENDINGS = frozenset(" ".join(data.lines("ja/linking/company-endings.txt")).split())
_COMPANY = "社"
_NAME_TAGS = ("名詞-固有名詞-人名", "名詞-固有名詞-地名")
_REMEMBERED = 1 << 14


class OwnMatcher:
    """The steps that own entities add to each method."""

    def __init__(self, index: OwnIndex, linker: Linker, catalogue: Catalogue) -> None:
        self._index, self._linker, self._catalogue = index, linker, catalogue
        self._in_doubt = lru_cache(_REMEMBERED)(self._has_other_uses)
        self._link_of = lru_cache(_REMEMBERED)(self._link)

    @cached_property
    def _lexicon(self) -> tuple[Lexicon, Ints]:
        """The keys, and a folding table that makes them of a text."""
        folding, usual = self._linker.folding.copy(), old_kanji()
        folding[list(map(ord, usual))] = folding[list(map(ord, usual.values()))]
        return small_lexicon(self._index.keys(), folding)[0], frozen(folding)

    def _link(self, article: str) -> tuple[str, int | None, str | None, str | None]:
        row = self._catalogue.row_of(article)
        return (article, None, None, None) if row is None else self._catalogue.identify(row)

    def _answer(self, start: int, end: int, entity: OwnEntity, options: Options) -> Answer:
        if entity.type == IGNORED:
            return settled(start, end, IGNORED, options)
        link = self._link_of(entity.article) if entity.article else (entity.name, None, None, None)
        return settled(start, end, entity.type, options, link=link, id_=entity.id)

    def _has_other_uses(self, name: str, shortened: bool) -> bool:
        """Whether a name is also a plain word, as さくら is.

        One that is listed only with a legal form may also be a phrase or another name: 情報システム, 田中.
        """
        language = self._linker.language
        if len(name) == 1 or name.isdecimal() or language.is_common_word(name):
            return True
        if not (shortened or all("ぁ" <= character <= "ん" for character in name)):
            return False
        words = language.words(name)
        if len(words) > 1 and words[-1].surface in _COMPANY_ENDINGS:
            return False
        if len(words) > 1 and all(language.is_common_word(word.surface) for word in words):
            return True
        is_known = self._catalogue.rows_named(name) or (
            len(words) == 1 and words[0].pos.startswith(_NAME_TAGS)
        )
        return shortened and bool(is_known)

    def _is_meant(self, name: str, named: Named, entity: OwnEntity, groups: Floats | None) -> bool:
        """Whether a match is the entity, and no word or other name that is spelt like it.

        `groups` are the recogniser's probabilities, if it found a name with the same span.
        """
        group = GROUP_OF[CLASS_INDEX[entity.type]]
        is_correction = entity.article and not entity.id and not named.shortened
        if named.has_form or entity.context or is_correction or group >= GROUPS:
            return True
        if groups is not None and groups[group] >= _LEAST_AGREEMENT:
            return True
        if groups is not None and named.shortened and groups[PERSON] > 1 - _LEAST_AGREEMENT:
            return False
        return not self._in_doubt(name, named.shortened)

    def find(
        self, batch: Batch, found: Recognised | None, quantities: Sequence[Quantity], options: Options
    ) -> list[Answer]:
        """Answers for the names in raw text, and for `Ignored` strings.

        With nothing `found` by a recogniser, the scripts of the characters say where words part.
        """
        text, answers, taken, cuts = batch.text, [], 0, _NO_CUTS
        if found:
            cuts = np.zeros(len(text) + 1, np.bool_)
            cuts[found.token_bounds] = cuts[[bound for quantity in quantities for bound in quantity[:2]]] = (
                True
            )
        matches = longest_matches(*self._lexicon, batch.codes, 0, cuts)[:, :2].tolist()
        rows = {(a, b): row for row, (a, b) in enumerate(found.offsets.tolist())} if found and matches else {}
        in_full: dict[tuple[int, str], OwnEntity] = {}  # What a passage has named with its legal form.
        for bare in matches:
            start, end = with_form(text, bare[0], bare[1], taken)
            if start < taken:
                continue
            name, passage = text[start:end], bisect_right(batch.starts, start)
            end += text[end] == _COMPANY and (start, end + 1) in rows  # X社 is X, and no longer name.
            named, row = self._index.look_up(name), rows.get((start, end))
            entities = in_context(named.entities, _around(batch, cuts, start, end, _NEAR))
            entity = as_one(entities)
            groups = found.group_probabilities[row] if found and row is not None else None
            earlier = in_full.get((passage, named.key))
            if earlier and not named.has_form and not (entity and entity.context):
                entity, named = earlier, named._replace(shortened=False)
            if entity and self._is_meant(name, named, entity, groups):
                answers.append(self._answer(start, end, entity, options))
                taken = end
                if named.has_form and entity.type != IGNORED:
                    in_full[passage, named.key] = entity
            elif not entity and groups is None and self._is_one_of(name, named, entities):
                answers.append(settled(start, end, entities[0].type, options))
                taken = end
        return answers

    def _is_one_of(self, name: str, named: Named, entities: Sequence[OwnEntity]) -> bool:
        """Whether a name that the recogniser missed has a sure type, though nothing says which row it is."""
        return len({entity.type for entity in entities}) == 1 and self._is_meant(
            name, named, entities[0], None
        )

    def given(self, batch: Batch, start: int, end: int, allowed: Mask, options: Options) -> Answer | None:
        """The answer for a given span that may have the types `allowed`, if it is an own entity's."""
        named = self._index.look_up(batch.text[start:end])
        hinted = [e for e in named.entities if e.type == IGNORED or allowed[CLASS_INDEX[e.type]]]
        entities = hinted or (() if named.shortened else named.entities)
        entity = entities and as_one(in_context(entities, _around(batch, _NO_CUTS, start, end, _NEAR_GIVEN)))
        return self._answer(start, end, entity, options) if entity else None

    def with_ids(self, batch: Batch, answers: Sequence[Answer]) -> list[Answer]:
        """The linker's answers, where those with the article of a row have that row's id and type."""
        by_article = self._index.by_article
        return [
            self._with_id(batch, answer, by_article[answer[TITLE]]) if answer[TITLE] in by_article else answer
            for answer in answers
        ]

    def _with_id(self, batch: Batch, answer: Answer, entities: Sequence[OwnEntity]) -> Answer:
        start, end = answer[:2]
        chosen = in_context(entities, _around(batch, _NO_CUTS, start, end, _NEAR))
        # A row's context is a condition on the names that it lists, and not on the article's other names.
        if not chosen and not self._index.look_up(batch.text[start:end]).entities:
            chosen = entities
        if not (entity := as_one(chosen)):
            return answer
        return (*answer[:TYPE], entity.type, *answer[TITLE:ID], entity.id, *answer[ID + 1 :])


def _around(batch: Batch, cuts: Mask, start: int, end: int, reach: int) -> Surroundings:
    following = bisect_right(batch.starts, start)
    low, high = batch.starts[following - 1], batch.starts[following]
    return Surroundings(batch.text, cuts, max(low, start - reach), start, end, min(high, end + reach))
