"""Compare the scan with mwparserfromhell on every real article. `pytest -s` prints the counts."""

import html
import re
from collections import Counter
from urllib.parse import unquote

import mwparserfromhell
from mwparserfromhell.nodes import Text

from enelink import data
from enelink.wiki.dump import ARTICLE, Site, partition, read_pages
from enelink.wiki.wikitext import scan


def parse(wikitext):
    # With style tags, one unpaired '' makes mwparserfromhell give up on the brackets around it.
    return mwparserfromhell.parse(wikitext, skip_style_tags=True)


def prefixes(site):
    """mwparserfromhell knows no namespaces, so it is told which prefixes lead to no article."""
    names = [name for name, _ in site.namespaces]
    names += " ".join(data.lines("wikitext/languages.txt")).split()
    names += [name for _, row in data.rows("wikitext/prefixes.tsv") for name in row.split()]
    return {name.lower().replace("_", " ") for name in names}


def title_of(written):
    title = " ".join(
        html.unescape(unquote(written)).replace("_", " ").replace("\u200e", "").partition("#")[0].split()
    )
    return title[:1].upper() + title[1:]


def found_by_oracle(code, foreign):
    """A page's links, categories and headings, and the anchors of those links that hold no markup."""
    found = Counter()
    for link in code.ifilter_wikilinks():
        written = re.sub(r"(?s)<!--.*?-->", "", str(link.title)).strip()
        prefix, colon, rest = written.removeprefix(":").partition(":")
        prefix = prefix.strip().lower().replace("_", " ") if colon else ""
        target = title_of(written.removeprefix(":"))
        if prefix in ("category", "カテゴリ") and not written.startswith(":"):
            found["category", title_of(rest)] = 1
        elif prefix not in foreign and not link.title.filter_templates() and target:
            found["link", target] += 1
            label = link.title if link.text is None else link.text
            if all(isinstance(node, Text) for node in label.nodes) and "''" not in label:
                anchor = written.removeprefix(":") if link.text is None else str(label)
                found["anchor", (" ".join(anchor.split()), target)] += 1
    for heading in code.ifilter_headings():
        if heading.level <= 2:
            found["heading", " ".join(heading.title.strip_code().split())] += 1
    return found


def found_by_scan(wikitext, site):
    markup = scan([wikitext.encode()], site)
    targets = markup.links.target.to_pylist()
    anchors = [" ".join(anchor.split()) for anchor in markup.links.anchor.to_pylist()]
    return Counter(
        [("link", target) for target in targets]
        + [("anchor", pair) for pair in zip(anchors, targets, strict=True)]
        + [("category", name) for name in markup.categories[0].as_py()]
        + [("heading", " ".join(name.split())) for name in markup.headings[0].as_py()]
    )


def compare(wikitext, ours, site):
    """How many things fall under each (what, verdict), and the differences that nothing explains."""
    code, foreign = parse(wikitext), prefixes(site)
    theirs = found_by_oracle(code, foreign)
    verdicts = Counter()
    for (what, _), count in (ours & theirs).items():
        verdicts[what, "same"] += count
    extra = Counter({key: count for key, count in (ours - theirs).items() if key[0] != "anchor"})
    missing = theirs - ours
    # mwparserfromhell leaves a gallery's captions as text. Given them on their own, it must agree.
    for tag in code.ifilter_tags(matches=lambda tag: str(tag.tag).lower() == "gallery"):
        explained = extra & found_by_oracle(parse(str(tag.contents)), foreign)
        extra -= explained
        for (what, _), count in explained.items():
            verdicts[what, "only ours: in <gallery>"] += count
    return verdicts, [*(("only ours", *key) for key in extra), *(("only theirs", *key) for key in missing)]


def test_the_comparison_sees_a_difference():
    site = Site("jawiki", "ja", "", ())
    wikitext = "[[甲|乙]]\n==節==\n[[Category:丙]]<gallery>a.jpg|[[丁]]</gallery>"
    verdicts, unexplained = compare(wikitext, found_by_scan(wikitext, site), site)
    assert (unexplained, verdicts.total(), verdicts["link", "only ours: in <gallery>"]) == ([], 5, 1)
    _, unexplained = compare(wikitext, found_by_scan("[[戊]]", site), site)
    assert len(unexplained) == 5


def test_every_difference_on_real_articles_is_explained(shared_data):
    (part,) = partition([shared_data / "jawiki" / "articles.xml.bz2"])
    pages = [page for pages in read_pages(part) for page in pages]
    articles = [page for page in pages if page.namespace == ARTICLE and page.redirect is None]
    totals, unexplained = Counter(), []
    for page in articles:
        wikitext = page.wikitext.decode()
        verdicts, differences = compare(wikitext, found_by_scan(wikitext, part.site), part.site)
        totals += verdicts
        unexplained += [(page.page_id, *difference) for difference in differences]
    print(
        f"\n{len(articles)} articles",
        *(f"{count:8} {key}" for key, count in sorted(totals.items())),
        sep="\n",
    )
    assert totals["link", "same"] > 100 * len(articles) > 0
    assert unexplained == []
