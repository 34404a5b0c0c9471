"""Find the newest complete dump on a mirror, among the monthly dumps and the content exports."""

import json
import re
from dataclasses import dataclass
from datetime import date as Date
from datetime import timedelta
from functools import cache

from enelink.errors import EnelinkError
from enelink.wiki.transfer import Client, RemoteFile, get_size, get_text

WIKIMEDIA = "https://dumps.wikimedia.org"
DBPEDIA = "https://downloads.dbpedia.org"
DBPEDIA_PATH = "/repo/dbpedia/mappings/instance-types/2022.12.01/instance-types_lang=en_specific.ttl.bz2"
_EXPORTS = "other/mediawiki_content_current"
# A monthly dump is smaller than an export and has its own tables, so it wins unless it is this much older.
_HEAD_START = timedelta(days=62)
_ARTICLE_JOBS = ("articlesmultistreamdump", "articlesmultistreamdumprecombine")
_SAFE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.=-]{0,200}")
_LISTED_DATE = re.compile(r"""href=["']?(?:[^"'<> ]{0,200}/)?(\d{4}-?\d\d-?\d\d)/?["'> ]""", re.IGNORECASE)
_LISTED_SUM = re.compile(r"^([0-9a-fA-F]{64}) [ *]?(?:\./)?(.+?)\r?$", re.MULTILINE)

# The files of each job of a monthly dump that is done.
Jobs = dict[str, list[RemoteFile]]


@dataclass(frozen=True)
class Plan:
    """What to download. `date` is YYYY-MM-DD. `page_props` is None where the mirror has none."""

    wiki: str
    date: str
    dumps: tuple[RemoteFile, ...]
    page_props: RemoteFile | None = None
    langlinks: RemoteFile | None = None
    dbpedia: RemoteFile | None = None

    @property
    def files(self) -> list[RemoteFile]:
        return [*self.dumps, *filter(None, (self.page_props, self.langlinks, self.dbpedia))]

    @property
    def total_bytes(self) -> int:
        return sum(file.size for file in self.files)


def plan(
    client: Client,
    wiki: str = "jawiki",
    *,
    date: str | None = None,
    mirror: str | None = None,
    with_dbpedia: bool = False,
) -> Plan:
    """The files of the dump of `date` (YYYYMMDD or YYYY-MM-DD), or else of the newest complete one.

    Content exports have no SQL tables, so those come from the nearest monthly dump that has them.
    """
    if not re.fullmatch(r"[a-z0-9_]+", wiki):
        raise EnelinkError(f"{wiki!r} is not the name of a wiki, such as jawiki")
    root = (mirror or WIKIMEDIA).rstrip("/")
    if not root.lower().startswith(("http://", "https://")):
        raise EnelinkError(f"the mirror {mirror} is not an address that starts with https:// or http://")
    wanted = _day(date) if date else None
    if date and not wanted:
        raise EnelinkError(f"{date} is not a date: write it as YYYYMMDD or YYYY-MM-DD")
    # Some mirrors have the monthly dumps in `dumps/` beside `other/`, and users name either level.
    monthly_url, monthly = _listing(client, [f"{root}/{wiki}/", f"{root}/dumps/{wiki}/"])
    export_roots = dict.fromkeys([root, re.sub(r"(?<!/)/dumps$", "", root)])
    export_url, exports = _listing(client, [f"{at}/{_EXPORTS}/{wiki}/" for at in export_roots])
    jobs = cache(lambda day: _finished_jobs(client, f"{monthly_url}{day:%Y%m%d}/"))
    choices = [(day, True) for day in ([wanted] if wanted else monthly)]
    choices += [(day, False) for day in ([wanted] if wanted else exports)]
    for day, is_monthly in sorted(choices, key=lambda it: (it[0] + it[1] * _HEAD_START, it[1]), reverse=True):
        dumps = _articles(jobs(day)) if is_monthly else _export(client, f"{export_url}{day}/xml/bzip2/")
        if dumps:
            break
    else:
        listed = sorted(monthly | exports, reverse=True)
        cause = f"it lists {', '.join(map(str, listed[:10]))}" if listed else "it lists none"
        if client.refusals:
            cause += f". {client.refusals[0]}"
        raise EnelinkError(
            f"{root} has no complete dump of {wiki}{f' for {wanted}' if wanted else ''}: {cause}"
        )
    nearest = sorted(monthly | {day}, key=lambda other: (abs(other - day), other))

    def table(job: str) -> tuple[Date, RemoteFile | None]:
        return next(((other, file) for other in nearest for file in jobs(other).get(job, [])), (day, None))

    props_day, page_props = table("pagepropstable")
    if props_day < day:
        client.notify(f"page_props is that of {props_day}, so pages made since then get no Wikidata id")
    if not with_dbpedia:
        return Plan(wiki, str(day), _in_page_order(dumps), page_props)
    if not (langlinks := table("langlinkstable")[1]):
        raise EnelinkError(f"{root} has no finished langlinks table of {wiki}, which DBpedia's types need")
    return Plan(wiki, str(day), _in_page_order(dumps), page_props, langlinks, _dbpedia(client, mirror))


def safe_name(name: str, source: str) -> str:
    """A file name from a server, if it is nothing but a name."""
    if not _SAFE_NAME.fullmatch(name):
        raise EnelinkError(f"{source} lists the file name {name[:200]!r}, which could lead out of the folder")
    return name


def _day(written: str) -> Date | None:
    try:
        return Date.fromisoformat(written.strip().replace("/", "-"))
    except ValueError:
        return None


def _listing(client: Client, urls: list[str]) -> tuple[str, set[Date]]:
    """The first of some folders that lists dumps, and their days."""
    for url in urls:
        if days := set(filter(None, map(_day, _LISTED_DATE.findall(get_text(client, url) or "")))):
            return url, days
    return urls[0], set()


def _finished_jobs(client: Client, folder: str) -> Jobs:
    url = folder + "dumpstatus.json"
    try:
        jobs = json.loads(get_text(client, url) or "")["jobs"]
        return {
            job: [
                RemoteFile(
                    safe_name(name, url),
                    folder + name,
                    int(file["size"]),
                    next(((kind, str(file[kind])) for kind in ("sha1", "md5") if file.get(kind)), None),
                )
                for name, file in jobs[job]["files"].items()
            ]
            for job in (*_ARTICLE_JOBS, "pagepropstable", "langlinkstable")
            if job in jobs and jobs[job]["status"] == "done"
        }
    except (ValueError, KeyError, TypeError, AttributeError):
        # A run that has only just begun has no status file, or half of one.
        return {}


def _articles(jobs: Jobs) -> list[RemoteFile]:
    files = next((jobs[job] for job in _ARTICLE_JOBS if jobs.get(job)), [])
    return [file for file in files if "-index" not in file.name]


def _export(client: Client, folder: str) -> list[RemoteFile]:
    """An export's parts. It is complete once it has its checksums, and all that they list."""
    url = folder + "SHA256SUMS"
    sums = {safe_name(name, url): digest for digest, name in _LISTED_SUM.findall(get_text(client, url) or "")}
    files = []
    for name, digest in sums.items():
        if ".xml" in name:
            if (size := get_size(client, folder + name)) is None:
                return []
            files.append(RemoteFile(name, folder + name, size, ("sha256", digest)))
    return files


def _in_page_order(files: list[RemoteFile]) -> tuple[RemoteFile, ...]:
    return tuple(sorted(files, key=lambda file: [int(number) for number in re.findall(r"\d+", file.name)]))


def _dbpedia(client: Client, mirror: str | None) -> RemoteFile:
    """DBpedia's file, from the mirror if that has it too."""
    for root in filter(None, (mirror, DBPEDIA)):
        url = root.rstrip("/") + DBPEDIA_PATH
        if (size := get_size(client, url)) is not None:
            return RemoteFile(url.rpartition("/")[2], url, size)
    raise EnelinkError(f"cannot download {DBPEDIA}{DBPEDIA_PATH}: the server does not have it")
