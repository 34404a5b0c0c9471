"""What to tell a user whose file is not in the encoding that they gave. Nothing is read by these guesses."""

import codecs
import re

_NOT_TEXT = {
    b"\x1f\x8b": "gzip data; end the file's name with .gz, or unpack it",
    b"PK\x03\x04": "a zip archive; if it is an Excel workbook, end its name with .xlsx",
    b"\xd0\xcf\x11\xe0": "an old Office file; save it as .xlsx or as text",
    b"%PDF-": "a PDF; take its text out first, for example with pdftotext",
}
_JAPANESE = re.compile("[\u3000-\u30ff\u4e00-\u9fff\uff01-\uff9f\ufeff]")


def _holds_japanese(sample: bytes, encoding: str) -> bool:
    try:
        # A sample may end in the middle of a character.
        return bool(_JAPANESE.search(codecs.getincrementaldecoder(encoding)().decode(sample)))
    except UnicodeError:
        return False


def _advice(encoding: str, likely: str) -> str:
    return f"this is not {encoding} text; it looks like {likely}, so try --encoding {likely}"


def plainly_wrong(head: bytes, encoding: str) -> str | None:
    """The problem with a file whose first bytes rule an encoding out, although they may decode in it."""
    for mark, kind in _NOT_TEXT.items():
        if head.startswith(mark):
            return f"this is not text but {kind}"
    name = codecs.lookup(encoding).name
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return None if name.startswith(("utf-16", "utf-32")) else _advice(encoding, "utf-16")
    if not name.startswith("utf-8") and _holds_japanese(head, "utf-8"):
        return _advice(encoding, "utf-8")
    return None


def likely_wrong(sample: bytes, encoding: str) -> str | None:
    """The problem with bytes that do not decode, if they are Japanese in another encoding."""
    # Text in each of these tends to decode in the later ones too, as nonsense.
    for likely in ("utf-8", "euc-jp", "cp932"):
        if _holds_japanese(sample, likely):
            return _advice(encoding, likely)
    return None
