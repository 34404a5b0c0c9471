"""The script of a character. This is plain Python, and `codes.script` is the same as a kernel."""

OTHER, HIRAGANA, KATAKANA, KANJI, LOWER, UPPER, DIGIT, SPACE, DOT = range(9)


def script(code: int) -> int:
    """The script of a character, whatever its width. A sound mark counts as katakana."""
    if 0xFF01 <= code <= 0xFF5E:
        code -= 0xFEE0
    if 0x3041 <= code <= 0x3096 or 0x309D <= code <= 0x309F:
        return HIRAGANA
    if 0x3400 <= code <= 0x9FFF or code == 0x3005 or 0xF900 <= code <= 0xFAFF or code >= 0x20000:
        return KANJI
    if code in (0x30FB, 0xFF65, 0x3D, 0x30A0, 0xB7):
        return DOT
    if 0x3099 <= code <= 0x30FF or 0xFF66 <= code <= 0xFF9F:
        return KATAKANA
    if 0x30 <= code <= 0x39:
        return DIGIT
    if 0x41 <= code <= 0x5A:
        return UPPER
    if 0x61 <= code <= 0x7A or 0xC0 <= code < 0x2000 or 0xAC00 <= code <= 0xD7A3:
        return LOWER
    return SPACE if code in (0x20, 0x3000, 0xA0) else OTHER
