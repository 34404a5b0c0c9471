"""Names that are everyday words too, which mislead a program that matches whatever the context."""

import re
from functools import cached_property
from typing import Any

from enelink import data
from enelink.ene.hierarchy import leaves_under
from enelink.text import sudachi

_NODES = {kind: nodes.split() for kind, nodes in data.rows("linking/everyday-names.tsv")}
_WORKS, _PRODUCTS, _COMMON = (
    frozenset(leaf for n in _NODES[kind] for leaf in leaves_under(n))
    for kind in ("works", "products", "common")
)
_JAPANESE = re.compile("[ぁ-ヺ一-鿿]")
_SYMBOL = re.compile(r"[^\w 、。!?！？]")
_CONTENT = ("名詞", "代名詞", "動詞", "形容詞", "形状詞", "副詞", "感動詞")
_NOUN_PHRASE = ("名詞", "接頭辞", "接尾辞", "助詞", "補助記号", "空白")


class EverydayWords:
    """Tells everyday words and phrases from names, by Sudachi's dictionary."""

    @cached_property
    def _tokenize(self) -> Any:
        return sudachi.tokenizer()

    def _parts_of_speech(self, text: str) -> list[tuple[str, ...]] | None:
        """Those of a Japanese text's words, or None if any is unknown or a proper noun."""
        if not _JAPANESE.search(text) or _SYMBOL.search(text):
            return None
        words = list(self._tokenize(text))
        parts = [word.part_of_speech() for word in words]
        return (
            None if any(w.is_oov() for w in words) or any(part[1] == "固有名詞" for part in parts) else parts
        )

    def hides_title(self, text: str, type_: str, well_known: bool) -> bool:
        """Whether a title is that of a work named by an everyday phrase: 会いたかった, お葬式.

        The nouns of a `well_known` title, as in 進撃の巨人, are likelier to mean the work than not.
        """
        if (type_ not in _WORKS and type_ not in _PRODUCTS) or not (parts := self._parts_of_speech(text)):
            return False
        content = sum(part[0] in _CONTENT and part[1] != "非自立可能" for part in parts)
        only_nouns = all(part[0] in _NOUN_PHRASE for part in parts)
        if only_nouns:  # A product that is one noun, such as 電話機, is the thing that the noun means.
            return type_ in _WORKS and content <= (1 if well_known else 2)
        return content <= (2 if well_known else 3)  # A longer phrase is seldom said by chance.

    def is_one_word(self, text: str) -> bool:
        """Whether a name is a single everyday word, as the company レア is."""
        return len(self._parts_of_speech(text) or ()) == 1

    def hides_alias(self, text: str, type_: str) -> bool:
        """Whether an alias is one character, such a phrase, or a short common word, as 巨人 is."""
        if len(text) < 2 or self.hides_title(text, type_, well_known=True):
            return True
        if type_ in _COMMON or (len(text) > 2 and not re.fullmatch("[ぁ-ゖー]+", text)):
            return False
        return self.is_one_word(text)
