"""People at the annotation page's API, and a linker whose proposals no retraining can change."""

import json
import re

from commands import succeeds
from fastapi.testclient import TestClient

from enelink.corpus.documents import Candidate, Document, Mention
from enelink.web.annotate.app import create_app
from enelink.web.annotate.project import Project

# Each string's type and candidates, the proposed one first. They are articles of `small_wiki`.
NAMES = {
    "ドイツ": ("Country", ["ドイツ", "ドイツ語"]),
    "フランス": ("Country", ["フランス"]),
    "日本": ("Country", ["日本"]),
    "パリ": ("City", ["パリ"]),
    "名古屋": ("City", ["名古屋市", "名古屋駅"]),
    "川崎": ("City", ["川崎市", "川崎フロンターレ"]),
}


class ScriptedLinker:
    """A knowledge base that finds the strings of `NAMES`, and nothing else."""

    def __init__(self, kb):
        self._kb = kb

    def __getattr__(self, name):
        return getattr(self._kb, name)

    def _linked(self, text, start, end, hint=None):
        type_, titles = NAMES.get(text[start:end], ("Person", []))
        candidates = tuple(Candidate(title, type_, None, 0.5) for title in titles)
        title = titles[0] if titles else None
        return Mention(
            start, end, text[start:end], hint or type_, title, confidence=0.5, candidates=candidates
        )

    def link(self, text, given=False, candidates=0):
        if given:
            return Document(
                text.text, [self._linked(text.text, m.start, m.end, m.type) for m in text.mentions]
            )
        return Document(text, [self._linked(text, *m.span()) for m in re.finditer("|".join(NAMES), text)])


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())
    return folder


class Tab:
    """One page on one document, with a server of its own in this process."""

    def __init__(self, folder, kb, annotator="me", name="a", **options):
        app = create_app(Project(folder, ScriptedLinker(kb), **options), "me")
        self.client = TestClient(app, base_url="http://localhost")
        self.place = {"annotator": annotator, "name": name}
        self.response = self.client.get("/api/document", params=self.place)
        self.document = self.response.json()

    @property
    def mentions(self):
        return self.document["mentions"]

    def save(self, **edit):
        body = {"version": self.document["version"], "edits": [edit]}
        response = self.client.post("/api/document", params=self.place, json=body)
        if response.is_success:
            self.document |= response.json()
        return response

    def link(self, index, title, **more):
        return self.save(put=[self.mentions[index] | {"link": {"title": title, **more}}])

    def put(self, index, **fields):
        assert self.save(put=[self.mentions[index] | fields]).is_success

    def answer(self, *titles):
        """Answer the first mentions in turn. None is NIL."""
        for index, title in enumerate(titles):
            assert self.link(index, title).is_success
        return self


def exported(folder):
    """Each document's (text, title) pairs, with "?" for no answer, and what `convert` said."""
    result = succeeds("corpus", "convert", folder, "--format", "jsonl")
    records = map(json.loads, result.stdout.splitlines())
    pairs = {
        record["id"]: [
            (m["text"], m["title"] if m.get("answered", True) else "?") for m in record["mentions"]
        ]
        for record in records
    }
    return pairs, result.stderr
