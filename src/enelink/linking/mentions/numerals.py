"""The value of a number in digits, in kanji or in both: 1,234.5, 二〇二四, 2兆9,056億."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

from enelink import data

KANJI = {c: int(value) for value, characters in data.rows("ja/quantities/numerals.tsv") for c in characters}
_MYRIAD = 10_000  # Powers from here on multiply all that stands before them, back to a greater one.
_PLAIN = str.maketrans(
    {c: str(value) for c, value in KANJI.items() if value < 10}
    | dict.fromkeys("・点", ".")
    | dict.fromkeys(",、 余")
)
_PIECE = re.compile(r"(\d*\.\d+|\d+)|.")
_DECIMAL_COMMA = re.compile(r"([\d.]+),(\d\d?)")  # 1.234,56€
_SEPARATORS = frozenset(",，、.．・･点 ")
_LONGEST = 40


@lru_cache(maxsize=1 << 12)
def number_of(written: str) -> Decimal | None:
    """None for a number that is vague (数十) or malformed (十二三)."""
    if not 0 < len(written) <= _LONGEST:
        return None
    total = section = Decimal(0)
    digits: Decimal | None = None
    small = large = Decimal("Infinity")  # The last power of each kind, which what follows must stay below.
    plain = unicodedata.normalize("NFKC", written)
    if comma := _DECIMAL_COMMA.fullmatch(plain):
        plain = f"{comma[1].replace('.', '')}.{comma[2]}"
    for piece in _PIECE.finditer(plain.translate(_PLAIN)):
        if piece[1] and digits is None:
            digits = Decimal(piece[1])
            continue
        power = KANJI.get(piece[0])
        if power is None:
            return None
        term = (digits or 0) if power >= _MYRIAD else (1 if digits is None else digits) * power
        if term >= small:
            return None
        section, digits, small = section + term, None, Decimal(power)
        if power >= _MYRIAD:
            if not 0 < section * power < large:
                return None
            total, section, small, large = total + section * power, Decimal(0), large, small
    rest = digits or 0
    return total + section + rest if rest < small and section + rest < large else None


def whole_number(written: str) -> int:
    """The value of a whole number without separators, else -1."""
    number = number_of(written) if _SEPARATORS.isdisjoint(written) else None
    return -1 if number is None else int(number)


def last_power(written: str) -> int:
    """What the powers at the end of a number multiply it by: a million for 5百万."""
    product = 1
    for character in reversed(written):
        if KANJI.get(character, 0) < 100:
            break
        product *= KANJI[character]
    return product
