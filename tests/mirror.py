"""A dump server on loopback, which can be told to misbehave.

with Mirror() as mirror:
    mirror.add_monthly("20260101", [dump_bytes], page_props=sql_bytes)
    plan(mirror=mirror.url)
"""

import gzip
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

REFUSAL = b"<head><style>p {}</style></head><p>Please respect\nour robot&#32;policy.\x1b</p>"


class Request(NamedTuple):
    method: str
    path: str
    range: str | None
    agent: str


def sql_dump(table, columns, rows, separator=","):
    """A gzipped table as mysqldump writes it. Each row is SQL, such as "(1,'en','Japan')"."""
    definitions = ",\n".join(f"  `{column}` blob NOT NULL" for column in columns)
    insert = f"INSERT INTO `{table}` VALUES {separator.join(rows)};\n" if rows else ""
    sql = f"CREATE TABLE `{table}` (\n{definitions}\n) ENGINE=InnoDB;\n{insert}-- Dump completed\n"
    return gzip.compress(sql.encode(errors="surrogateescape"), mtime=0)


def page_props_dump(qids):
    """A `page_props` table that gives {page id: Wikidata number}."""
    rows = [f"({page},'wikibase_item','Q{qid}',NULL)" for page, qid in qids.items()]
    return sql_dump("page_props", ["pp_page", "pp_propname", "pp_value", "pp_sortkey"], rows)


class Mirror:
    """Serves `files`, by path, with a listing for each folder, and notes each request in `requests`.

    `drop_after` closes the connection after that many bytes of a compressed file, the next `drops` times.
    `refusals` are (status, Retry-After) answers that come before any other; a status of 0 hangs up.
    `rate` limits each connection's bytes a second, or with `shares_rate` those of all together.
    A path in `gates` waits for that event.
    """

    def __init__(self):
        self.files, self.requests, self.refusals = {}, [], []
        self.drop_after, self.drops = None, float("inf")
        self.ignores_range, self.allows_head = False, True
        self.absent_status, self.rate, self.gates = 404, None, {}
        self.shares_rate, self._lock, self._free_at = False, threading.Lock(), {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.mirror = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def add_monthly(self, date, parts, *, page_props=None, langlinks=None, status="done", wiki="jawiki"):
        """Publish a monthly dump of YYYYMMDD, and give the paths of its parts."""
        folder, stem = f"/{wiki}/{date}/", f"{wiki}-{date}-"
        articles, indexes = {}, {}
        for number, part in enumerate(parts, 1):
            articles[f"{stem}pages-articles-multistream{number}.xml-p{number}p{number}.bz2"] = part
            indexes[f"{stem}pages-articles-multistream-index{number}.txt-p{number}p{number}.bz2"] = b"index"
        jobs = {"articlesmultistreamdump": self._job(folder, articles | indexes, status)}
        if page_props is not None:
            jobs["pagepropstable"] = self._job(folder, {f"{stem}page_props.sql.gz": page_props})
        if langlinks is not None:
            jobs["langlinkstable"] = self._job(folder, {f"{stem}langlinks.sql.gz": langlinks})
        self.files[folder + "dumpstatus.json"] = json.dumps({"jobs": jobs}, sort_keys=True).encode()
        return [folder + name for name in articles]

    def add_export(self, date, parts, *, finished=True, wiki="jawiki"):
        """Publish a content export of YYYY-MM-DD, and give the paths of its parts."""
        folder = f"/other/mediawiki_content_current/{wiki}/{date}/xml/bzip2/"
        named = {f"{wiki}-{date}-p{number}p{number}.xml.bz2": part for number, part in enumerate(parts, 1)}
        self.files |= {folder + name: part for name, part in named.items()}
        if finished:
            sums = (f"{hashlib.sha256(part).hexdigest()}  {name}\n" for name, part in named.items())
            self.files[folder + "SHA256SUMS"] = "".join(sums).encode()
        return [folder + name for name in named]

    def _job(self, folder, files, status="done"):
        self.files |= {folder + name: data for name, data in files.items()}
        listed = {
            name: {"size": len(data), "url": folder + name}
            | {kind: hashlib.new(kind, data).hexdigest() for kind in ("md5", "sha1")}
            for name, data in files.items()
        }
        return {"status": status, "files": listed if status == "done" else {name: {} for name in files}}

    def wait_for_turn(self, size):
        """Wait until `rate` allows so many more bytes. A moment's lateness is made up for."""
        line = None if self.shares_rate else threading.get_ident()
        with self._lock:
            turn = max(self._free_at.get(line, 0), time.monotonic() - 0.1)
            self._free_at[line] = turn + size / self.rate
        time.sleep(max(0, turn - time.monotonic()))

    def contents(self, path):
        if not path.endswith("/"):
            return self.files.get(path)
        names = {file.removeprefix(path).partition("/")[0] for file in self.files if file.startswith(path)}
        return "".join(f'<a href="{name}/">{name}/</a>\n' for name in sorted(names)).encode() or None


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror, wanted = self.server.mirror, self.headers["Range"]
        mirror.requests.append(Request(self.command, self.path, wanted, self.headers["User-Agent"]))
        data = mirror.contents(self.path)
        if "enelink" not in self.headers.get("User-Agent", ""):
            self._answer(403)
        elif mirror.refusals:
            status, retry_after = mirror.refusals.pop(0)
            if status:
                headers = {"Retry-After": retry_after} if retry_after else {}
                self._answer(status, REFUSAL if status == 403 else b"", **headers)
        elif self.command == "HEAD" and not mirror.allows_head:
            self._answer(405)
        elif data is None:
            self._answer(mirror.absent_status, REFUSAL)
        elif wanted and not mirror.ignores_range:
            start = int(wanted.removeprefix("bytes=").removesuffix("-"))
            span = {"Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}"}
            self._answer(206, data[start:], **span) if start < len(data) else self._answer(416)
        else:
            self._answer(200, data)

    do_HEAD = do_GET

    def _answer(self, status, body=b"", **headers):
        mirror = self.server.mirror
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET" and body:
            if mirror.drop_after is not None and mirror.drops and self.path.endswith((".bz2", ".gz")):
                body, mirror.drops = body[: mirror.drop_after], mirror.drops - 1
            if gate := mirror.gates.get(self.path):
                gate.wait()
            for start in range(0, len(body), 1 << 16):
                piece = body[start : start + (1 << 16)]
                if mirror.rate:
                    mirror.wait_for_turn(len(piece))
                self.wfile.write(piece)

    def log_message(self, *_):
        pass
