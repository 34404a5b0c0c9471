"""Text as people have it, from PDFs, pages and chats, as the plain text that the linker reads."""

import html
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from enelink import data

# What parts two names without ending their sentence. The recognisers never let a name run over it.
GAP = "\t"

_JAPANESE = "\u3005\u3041-\u30fa\u30fc\u2e80-\u2fd5\u3400-\u9fff\uf900-\ufaff"
_SPACE = "[ \u3000]"
_BLOCK_TAGS = (
    "address|article|aside|blockquote|body|br|button|caption|center|dd|div|dl|dt|figcaption|figure|footer|form|"
    "h[1-6]|head|header|hr|html|iframe|img|input|label|li|link|main|meta|nav|ol|option|p|pre|script|section|"
    "select|style|table|tbody|td|textarea|tfoot|th|thead|title|tr|ul"
)
_INLINE_TAGS = (
    "a|abbr|b|big|cite|code|del|em|font|i|ins|mark|q|rb|rp|rt|ruby|s|small|span|strong|sub|sup|time|u|wbr"
)
_TAG = (
    "(?i:<(?:script|style|rp|rt)(?:\\s[^<>]*)?>[^<]*|<![^<>]*>"  # With what they hold, which nobody reads.
    f"|</?(?:{_BLOCK_TAGS}|{_INLINE_TAGS})(?:\\s[^<>]*|/)?>)"
)
_BLOCK = re.compile(f"</?(?:{_BLOCK_TAGS})\\b", re.IGNORECASE)
_NEXT_ELEMENT = re.compile(r"</(?!r)\w+><\w")
# Stars, notes and hearts are left, as names have them: つのだ☆ひろ.
_EMOJI = "\U0001f000-\U0001faff\u2600-\u2604\u2607-\u2660\u2666-\u2668\u2670-\u27bf\u2b50\u2b55"
_INVISIBLE = "\u00ad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff\U000e0020-\U000e01ef"
_MARKS = "\u0300-\u036f\u1160-\u11ff\u3099-\u309c"
_COMPATIBLE = "\u2e80-\u2fd5\uf900-\ufaff\U0002f800-\U0002fa1d"
_OPEN_ENDED = f"[{_JAPANESE}0-9０-９A-Za-z・,，]"

_SHORTEST_WRAPPED, _SHORTEST_IN_A_COLUMN = 16, 8  # Characters of a line.
_PROSE = re.compile("[\u3041-\u3096、]")
_BEGINS_NO_WORD = frozenset("ァィゥェォッャュョーン々")
_FINISHED = re.compile("(?:です|ます|した|せん|さい|ね|よ|か|笑)$")


@cache
def _variants() -> dict[str, str]:
    return dict(map(tuple, data.rows("ja/linking/variant-characters.tsv")))  # type: ignore[arg-type]


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Where something may have to change, which is quick to search for, and what it is."""
    characters = _COMPATIBLE + "".join(_variants())
    kinds = {
        "tags": f"(?:{_TAG})+",
        "entity": "&#?\\w{1,31};",
        "emphasis": "\\*{2,}|~{2,}|`+|(?<![A-Za-z0-9_])_{2,}|_{2,}(?![A-Za-z0-9_])",
        "hashtag": "(?<![A-Za-z0-9/])[#＃](?=[^\\W\\d])",
        "emoji": f"[{_EMOJI}][{_EMOJI}{_INVISIBLE}]*",
        "invisible": f"[{_INVISIBLE}]+",
        "marks": f"[{_MARKS}]+",
        "character": f"[{characters}]",
        "spaced": f"(?<=[{_JAPANESE}]){_SPACE}(?=[{_JAPANESE}]{_SPACE}[{_JAPANESE}])"
        f"|(?<=[{_JAPANESE}]{_SPACE}[{_JAPANESE}]){_SPACE}(?=[{_JAPANESE}])",
        "spaced_capitals": f"(?<=[A-ZＡ-Ｚ])(?<![A-Za-zＡ-Ｚ].)(?:{_SPACE}[A-ZＡ-Ｚ](?![A-Za-zＡ-Ｚ])){{2,}}",
        "line_break": f"(?<={_OPEN_ENDED})\r?\n(?={_OPEN_ENDED})(?!・)",
    }
    return (
        re.compile(f"[<&*~`_#＃ \u3000\r\n{_EMOJI}{_INVISIBLE}{_MARKS}{characters}]"),
        re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items())),
    )


def _is_wrapped(text: str, start: int, end: int) -> bool:
    """Whether the line break from `start` to `end` only fits a sentence to a width."""
    low = text.rfind("\n", 0, start) + 1
    line, following = text[low:start], text[end : end + 2 * (start - low) + 8].partition("\n")[0]
    if text[end] in _BEGINS_NO_WORD:
        return True
    if (text[start - 1] + text[end]).isascii() and not text[end].isdigit():
        return False  # Words in Latin letters are wrapped at a space.
    if abs(len(following.rstrip()) - len(line)) <= 1 and len(line) >= _SHORTEST_IN_A_COLUMN:
        return bool(_PROSE.search(line) and _PROSE.search(following)) and not _FINISHED.search(line)
    # A heading is shorter than its paragraph, and the items of a list have no particles.
    full = len(line) >= _SHORTEST_WRAPPED and len(following) <= 1.5 * len(line)
    return full and bool(_PROSE.search(line)) and not _FINISHED.search(line[-2:])


def _edits(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and replacement of each change, in order."""
    trigger, kinds = _patterns()
    at = done = 0
    while found := trigger.search(text, at):
        match = kinds.match(text, found.start())
        at = (match or found).end()
        if not match:
            continue
        start, written, read = match.start(), match[0], ""
        match match.lastgroup:
            case "tags":
                read = "\n" if _BLOCK.search(written) else GAP * bool(_NEXT_ELEMENT.search(written))
            case "entity":
                read = html.unescape(written).replace("\xa0", " ")
            case "hashtag" | "emoji":
                read = GAP
            case "character":
                read = _variants().get(written) or unicodedata.normalize("NFKC", written)
            case "marks" if start > done:
                start -= 1
                written = text[start:at]
                marks = written.replace("\u309b", "\u3099").replace("\u309c", "\u309a")
                read = unicodedata.normalize("NFC", marks).rstrip("\u3099\u309a")
                read = "う" if written == "う\u309b" else read  # In hiragana, that is only a groan.
            case "spaced_capitals":
                for space in range(start, at, 2):
                    yield space, space + 1, ""
                read = written
            case "line_break" if not _is_wrapped(text, start, at):
                read = written
        if read != written:
            yield start, at, read
            done = at


class Cleaned(NamedTuple):
    """A text as it is read. Its character `c` stands for the original's from `starts[c]` to `ends[c]`.

    Where nothing had to change, both lists are empty.
    """

    text: str
    starts: list[int]
    ends: list[int]

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """A span of the cleaned text as offsets into the original."""
        return (self.starts[start], self.ends[end - 1]) if self.starts else (start, end)

    def cleaned_span(self, start: int, end: int) -> tuple[int, int]:
        """A span of the original in the cleaned text. It is empty if the span held only markup."""
        if not self.text or self.starts:
            return bisect_right(self.ends, start), bisect_left(self.starts, end)
        return start, end


def clean(text: str) -> Cleaned:
    """Compose kana, replace radicals and variant kanji, join wrapped and spaced-out words, and take out
    markup and emoji."""
    pieces: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    done = 0
    for start, end, read in _edits(text):
        pieces += text[done:start], read
        starts += [*range(done, start), *[start] * len(read)]
        ends += [*range(done + 1, start + 1), *[end] * len(read)]
        done = end
    if done:
        starts += range(done, len(text))
        ends += range(done + 1, len(text) + 1)
    return Cleaned("".join(pieces) + text[done:], starts, ends)
