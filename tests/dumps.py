"""Write small MediaWiki dumps for tests."""

import bz2
import gzip
import re
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

NAMESPACES = {"Wikipedia": 4, "ファイル": 6, "Template": 10, "Category": 14}
REDIRECT = re.compile(r"\s*#(?:REDIRECT|転送)\s*\[\[([^\]#|]*)", re.IGNORECASE)
FOOTER = "</mediawiki>\n"


def header(language="ja", schema="0.10"):
    namespaces = "".join(f'<namespace key="{key}">{name}</namespace>' for name, key in NAMESPACES.items())
    return f"""<mediawiki xmlns="http://www.mediawiki.org/xml/export-{schema}/" xml:lang="{language}">
  <siteinfo>
    <dbname>{language}wiki</dbname>
    <base>https://{language}.wikipedia.org/wiki/Main_Page</base>
    <case>first-letter</case>
    <namespaces><namespace key="0" />{namespaces}</namespaces>
  </siteinfo>
"""


def page_xml(page_id, title, wikitext):
    prefix, colon, _ = title.partition(":")
    redirect = ""
    if match := REDIRECT.match(wikitext):
        target = match[1].replace("_", " ").strip()
        redirect = f"<redirect title={quoteattr(target[:1].upper() + target[1:])} />"
    return f"""  <page>
    <title>{escape(title)}</title>
    <ns>{NAMESPACES.get(prefix, 0) if colon else 0}</ns>
    <id>{page_id}</id>{redirect}
    <revision>
      <id>{page_id + 1000}</id>
      <text xml:space="preserve">{escape(wikitext)}</text>
    </revision>
  </page>
"""


def write_dump(path, pages, *, language="ja", first_id=1):
    """Write {title: wikitext} with ids in order. A .bz2 file is multistream, as Wikimedia's are."""
    path = Path(path)
    elements = [page_xml(number, *page) for number, page in enumerate(pages.items(), first_id)]
    hundreds = ["".join(elements[start : start + 100]) for start in range(0, len(elements), 100)]
    streams = [stream.encode() for stream in (header(language), *hundreds, FOOTER)]
    if path.suffix == ".bz2":
        path.write_bytes(b"".join(map(bz2.compress, streams)))
    elif path.suffix == ".gz":
        path.write_bytes(gzip.compress(b"".join(streams), mtime=0))
    else:
        path.write_bytes(b"".join(streams))
    return path
