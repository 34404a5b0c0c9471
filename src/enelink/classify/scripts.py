"""The scripts that a name is written in, as letters that features can hold."""

from enelink.text.scripts import HIRAGANA, KANJI, KATAKANA, script

_LETTERS = {HIRAGANA: "H", KATAKANA: "K", KANJI: "C"}


class _Scripts(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        other = "9" if character.isdigit() else "O"
        self[code] = _LETTERS.get(script(code), "A") if character.isalpha() else other
        return self[code]


_SCRIPTS = _Scripts()


def scripts(text: str) -> str:
    """A letter for each character: Hiragana, Katakana, Chinese, Alphabet, 9 for a digit, or Other."""
    return text.translate(_SCRIPTS)
