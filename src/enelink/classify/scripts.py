"""The scripts that a name is written in."""

import unicodedata


class _Scripts(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        name = unicodedata.name(character, "")
        if character.isdigit():
            script = "9"
        elif not character.isalpha():
            script = "O"
        elif "KATAKANA" in name:
            script = "K"
        elif "HIRAGANA" in name:
            script = "H"
        else:
            script = "C" if "IDEOGRAPH" in name else "A"
        self[code] = script
        return script


_SCRIPTS = _Scripts()


def scripts(text: str) -> str:
    """A letter for each character: Hiragana, Katakana, Chinese, Alphabet, 9 for a digit, or Other."""
    return text.translate(_SCRIPTS)
