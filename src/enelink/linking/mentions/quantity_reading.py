"""The quantity around one number: its sign, prefix, unit and tail, or the form of the whole."""

from enelink.linking.mentions.numerals import whole_number
from enelink.linking.mentions.quantity_bounds import (
    LETTERS,
    ends_a_word,
    in_code,
    in_word,
    is_kanji,
    is_katakana,
    runs_on,
)
from enelink.linking.mentions.quantity_tables import (
    CHARACTERS,
    CUES,
    FORMATS,
    JOINS,
    NO_AFFIX,
    PREFIXES,
    TAILS,
    UNITS,
    Affix,
    Part,
    Quantity,
    Unit,
    compiled,
    pattern,
)

_SPACE, _MINUS = CHARACTERS["space"], CHARACTERS["minus"]
_SIGNS = _MINUS | CHARACTERS["plus"]
_ENDS_A_PREFIX = _SPACE | _MINUS | PREFIXES.keys()
_LONGEST_PLACE = 24
_LONGEST_PIECE = 4  # A longer unit in katakana is no piece of another word.
_NUMBER_FORMS = frozenset(("decimal", "price", "myriad", "average"))
_SPACED = ("Money", "Percent")  # A space may part these from a number in kanji.
_IN_FRACTIONS = ("Money", "Percent", "Physical_Extent", "Weight", "Volume")
_CUE_REACH = 14  # Characters on each side.
_NO_UNIT = Unit("", 0, "", "?", None, False, "")
_YEAR, _HOUR = UNITS["年"][0], UNITS["時"][0]
_ALWAYS_SIGNED = frozenset(("Money", "Percent", "Point", "Temperature"))
_NEVER_SIGNED = (
    "Date",
    "Time",
    "Period",
    "Age",
    "School_Age",
    "Ordinal_Number",
    "Rank",
    "Numex_Other",
    "Frequency",
)


def read(
    text: str, start: int, end: int, number: str, first: str = "", unit_before: str = ""
) -> Quantity | None:
    """The quantity around `start:end`, which holds `number` or the range from `first` to it.

    `unit_before` is the unit of a quantity that it touches.
    """
    in_digits = text[start].isdecimal()
    after, factor = end, 1
    unit_start = _past_spaces(text, end)
    # The first number of a range tells 1914-18年 from 14-18年.
    unit = _unit(text, unit_start, first or number, in_digits)
    if unit_start > end and not in_digits and (unit.type not in _SPACED or is_kanji(text[start - 1 : start])):
        unit_start, unit = end, _NO_UNIT
    if start and text[start - 1] in ".．" and in_digits and _lacks_its_zero(text, start - 1, unit):
        start, number = start - 1, f".{number}"
    if in_digits and unit.type != "Money" and (scale := pattern("scale").match(text, end)):
        currency = _unit(text, _past_spaces(text, scale.end()), number, in_digits)
        if currency.type == "Money" or _prefix(text, start, _NO_UNIT)[1].type == "Money":
            after, factor = scale.end(), 10 ** int((scale.lastgroup or "")[1:])
            unit_start, unit = _past_spaces(text, after), currency if currency.type == "Money" else _NO_UNIT
    opening, prefix = _prefix(text, start, unit)
    if (
        not prefix.written
        and unit.length
        and unit.type != "Money"
        and text[start - 1 : start] in _ENDS_A_PREFIX
    ):
        bare = _prefix(text, start, _NO_UNIT)
        if bare[1].type == "Money" and bare[1].length:
            (opening, prefix), unit = bare, _NO_UNIT  # What follows ¥500 is another word.
    type_name, symbol = unit.type if prefix.type == "=" else prefix.type, unit.symbol
    if not prefix.written:
        if type_name == "?" and (unit_before, unit.name) not in JOINS:
            return None
        if in_digits and not unit_before and in_code(text, start) and symbol not in ("JPY", "USD", "%"):
            return None
        if unit.name in CUES:
            type_name, symbol = _by_cues(text, start, unit_start, unit)
        elif first and type_name == "Date" and symbol == "day" and whole_number(number) < 10:
            type_name = "Period_Day"
        elif symbol == "year" and len(number) == 2 and number[0] in "0０":
            type_name = "Date"
    end = unit_start + unit.length if unit.length else after
    if unit.name == "秒" and number.isdecimal() and (hundredths := pattern("hundredths").match(text, end)):
        end, number = hundredths.end(), f"{number}.{hundredths[0]}"
    end, type_name, tail = with_tail(text, end, type_name)
    if not in_digits:
        if (unit_before, unit.name) not in JOINS and in_word(text, opening, start, end, unit):
            return None
    elif (
        text[unit_start - 1] in _SPACE and unit.length == 1 and not unit_before and _is_word(text, end, unit)
    ):
        return None
    if not type_name.startswith(_NEVER_SIGNED):
        opening, sign = _sign(text, opening, type_name)
        factor *= -1 if text[start - 1 : start] in _MINUS and opening < start - 1 else sign
    return Quantity(opening, end, type_name, prefix, (Part(number, unit.name, symbol, first),), tail, factor)


def _lacks_its_zero(text: str, point: int, unit: Unit) -> bool:
    """Whether a point opens a number, as in .5% and $.99."""
    types = {unit.type, _prefix(text, point, _NO_UNIT)[1].type}
    return bool(pattern("bare_point").match(text, point)) and not types.isdisjoint(("Money", "Percent"))


def _past_spaces(text: str, position: int) -> int:
    for _ in range(2):
        position += text[position : position + 1] in _SPACE
    return position


def _is_word(text: str, end: int, unit: Unit) -> bool:
    """Whether a unit of one character that a space parts from its number begins another word."""
    return unit.type not in ("Date", "Percent") and runs_on(text, end)


def _unit(text: str, position: int, number: str, in_digits: bool) -> Unit:
    key = text[position : position + 2]
    for unit in UNITS.get(key) or UNITS.get(key[:1]) or ():
        written, length, _, type_name, values, digits_only, _ = unit
        if not text.startswith(written, position) or (digits_only and not in_digits):
            continue
        if values is not None and whole_number(number) not in values:
            continue
        if type_name == "-":
            break
        last, following = written[length - 1], text[position + length : position + length + 1]
        if last in LETTERS:
            if following in LETTERS or not in_digits:
                continue
        elif is_katakana(last) and is_katakana(following):
            if length > _LONGEST_PIECE or pattern("after_unit").match(text, position + length):
                return unit
            continue
        return unit
    return _NO_UNIT


def _prefix(text: str, start: int, unit: Unit) -> tuple[int, Affix]:
    """Where the quantity starts, and its prefix. A space may follow that, or a minus sign a currency's."""
    gap = text[start - 1 : start]
    if gap not in _ENDS_A_PREFIX:
        return start, NO_AFFIX
    for stop in (start, start - 1) if gap in _SPACE or gap in _MINUS else (start,):
        for prefix in PREFIXES.get(text[stop - 1 : stop], ()):
            if not text.endswith(prefix.written, 0, stop):
                continue
            accepts = prefix.accepts
            if unit.length:
                fits = unit.name in accepts or unit.type in accepts
            else:
                fits = "bare" in accepts or any(
                    pattern(f).match(text, start) for f in accepts & _NUMBER_FORMS
                )
            if stop < start and (gap in _MINUS or len(prefix.written) == 1):
                fits = fits and prefix.type == "Money"
            elif "any" in accepts:
                fits = True
            if fits and not ends_a_word(text, stop - len(prefix.written), prefix):
                return stop - prefix.length if prefix.length else start, prefix
    return start, NO_AFFIX


def _by_cues(text: str, start: int, end: int, unit: Unit) -> tuple[str, str]:
    """The type and symbol of a unit with several meanings."""
    low, high = max(0, start - _CUE_REACH), end + _CUE_REACH
    low = max(low, *[text.rfind(mark, low, start) + 1 for mark in "。\n"])
    high = min([high, *[at for mark in "。\n" if (at := text.find(mark, end, high)) >= 0]])
    distances = [
        (max(start - cue.end(), cue.start() - end), type_name, symbol)
        for words, type_name, symbol in CUES[unit.name]
        for cue in compiled(words).finditer(text, low, high)
        if unit.type != "Frequency" or (type_name == "Temperature" and cue.end() <= start)
    ]
    return min(distances)[1:] if distances else (unit.type, unit.symbol)


def _sign(text: str, start: int, type_name: str) -> tuple[int, int]:
    """Where an amount starts with its sign, and 1 or -1."""
    at = (
        start
        - 1
        - (text[start - 1 : start] in _SPACE and text[start - 2 : start - 1] in CHARACTERS["bullet"])
    )
    if at < 0 or text[at] not in _SIGNS:
        word = pattern("sign_word").search(text, max(0, start - 5), start)
        return (word.start(), -1 if word["minus"] else 1) if word else (start, 1)
    before = text[at - 1] if at else "\n"
    if text[at] in CHARACTERS["bullet"]:
        if before == "\n" and type_name not in _ALWAYS_SIGNED:
            return start, 1
    elif (
        before.isdecimal()
        or before in _SIGNS
        or (text[at] == "ー" and not (type_name in _ALWAYS_SIGNED and pattern("long_mark").match(text, at)))
        or (type_name not in _ALWAYS_SIGNED and (before in LETTERS or before in ")）" or is_katakana(before)))
    ):
        return start, 1
    return at, -1 if text[at] in _MINUS else 1


def with_tail(text: str, end: int, type_name: str) -> tuple[int, str, str]:
    """The end and type of a quantity with what may follow its unit, and that tail."""
    for tail in TAILS.get(text[end : end + 1], ()):
        if type_name in tail.accepts and text.startswith(tail.written, end):
            if tail.type == "-":
                break
            if tail.length > 1 or not is_kanji(text[end + 1 : end + 2]) or pattern("half").match(text, end):
                type_name = type_name if tail.type == "=" else tail.type
                return end + tail.length, type_name, tail.means or tail.name
    return end, type_name, ""


def formatted(text: str, start: int, end: int) -> Quantity | None:
    """A date, time, fraction, phone number or address, known by the form of the whole."""
    coded = in_code(text, start) and text[start] not in "0０"  # TEL03-… is still a phone number.
    for form, type_name in FORMATS.get(text[end], ()):
        if not (match := compiled(form).match(text, start)):
            continue
        numbers = {name: number for name, number in match.groupdict().items() if number}
        opening, prefix = start, NO_AFFIX
        if "era_year" in numbers or "hour" in numbers:
            opening, prefix = _prefix(text, start, _HOUR if "hour" in numbers else _YEAR)
        if prefix.means != "era" if "era_year" in numbers else coded and not prefix.written:
            continue
        if half_day := numbers.pop("half_day", ""):
            prefix = _prefix(half_day, len(half_day), _HOUR)[1]
        sign = text[start - 1 : start]
        if not numbers and (sign in CHARACTERS["sign"] or (sign in ("(", "（") and text[end] in ")）")):
            opening -= 1
        end, factor = match.end(), 1
        if "numerator" in numbers:
            if (unit := _unit(text, end, "", True)).type in _IN_FRACTIONS and "*" not in unit.symbol:
                end, type_name, prefix = end + unit.length, unit.type, prefix._replace(means=unit.symbol)
            opening, factor = _sign(text, start, type_name)
        parts = tuple(Part(number, "", name.removeprefix("era_")) for name, number in numbers.items())
        return Quantity(opening, end, type_name, prefix, parts, factor=factor)
    return None if coded or text[end] not in CHARACTERS["block"] else _address(text, start)


def _address(text: str, start: int) -> Quantity | None:
    """The street address whose block and house numbers begin at `start`."""
    block = pattern("block").match(text, start)
    place = block and pattern("place").search(text, max(0, start - _LONGEST_PLACE), start)
    if not (block and place) or CHARACTERS["municipality"].isdisjoint(place[0][1:]):
        return None
    prefecture = pattern("prefecture").search(text, place.start(), start)
    return Quantity((prefecture or place).start(), block.end(), "Postal_Address")
