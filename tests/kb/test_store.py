import json
import shutil

import numpy as np
import pytest
from commands import contents, refusal

from enelink.errors import EnelinkError
from enelink.kb import store, tables, writing
from enelink.kb.store import open_stored
from enelink.kb.writing import ArrayWriter, check_destination, publish


def arrays_of(folder):
    return next(folder.glob("arrays-*"))


def rewrite(path, change):
    path.write_bytes(change(path.read_bytes()))


def flip(data):
    return data[:-99] + bytes([data[-99] ^ 1]) + data[-98:]


def edit_manifest(folder, **changes):
    rewrite(folder / "manifest.json", lambda data: json.dumps(json.loads(data) | changes).encode())


DAMAGE = {
    "absent": (shutil.rmtree, "no such folder"),
    "no manifest": (lambda kb: (kb / "manifest.json").unlink(), "no manifest.json"),
    "empty manifest": (lambda kb: rewrite(kb / "manifest.json", lambda _: b""), "not valid JSON"),
    "cut manifest": (lambda kb: rewrite(kb / "manifest.json", lambda data: data[:300]), "not valid JSON"),
    "binary manifest": (
        lambda kb: rewrite(kb / "manifest.json", lambda _: b"\xff\x80" * 9),
        "not valid JSON",
    ),
    "deep manifest": (lambda kb: rewrite(kb / "manifest.json", lambda _: b"[" * 10**5), "not valid JSON"),
    "foreign manifest": (lambda kb: rewrite(kb / "manifest.json", lambda _: b"[]"), "not the manifest"),
    "edited manifest": (lambda kb: edit_manifest(kb, arrays={}), "checksum is wrong"),
    "newer": (lambda kb: edit_manifest(kb, format_version=99), "newer than this program"),
    "no arrays": (lambda kb: arrays_of(kb).unlink(), "missing"),
    "empty arrays": (lambda kb: rewrite(arrays_of(kb), lambda _: b""), "0 bytes where"),
    "cut arrays": (lambda kb: rewrite(arrays_of(kb), lambda data: data[:-1]), "bytes where"),
    "flipped bit": (lambda kb: rewrite(arrays_of(kb), flip), "checksum is wrong"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_every_command_names_the_damage(kind, kb_path, tmp_path):
    damage, cause = DAMAGE[kind]
    damage(folder := shutil.copytree(kb_path, tmp_path / "kb"))
    for command in (["info"], ["type", "日本"], ["link", "--text", "日本"], ["export", "--format", "jsonl"]):
        message = refusal(*command, "--kb", folder)
        assert str(folder) in message and cause in message


def write(out, numbers, name="test.numbers"):
    staged = out.with_name("staged")
    staged.mkdir(exist_ok=True)
    with (staged / "arrays").open("w+b") as file:
        writer = ArrayWriter(file)
        writer.add_pieces(name, [np.array(numbers), np.array(numbers[:0], int)])
        manifest = writer.finish({})
    publish(staged / "arrays", manifest, out)
    return out


def numbers_in(folder):
    return open_stored(folder).arrays["test.numbers"].tolist()


def test_a_large_file_is_checked_once_and_again_when_it_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "_ALWAYS_CHECKED", 0)
    folder = write(tmp_path / "kb", list(range(100)))
    open_stored(folder)
    with monkeypatch.context() as patch:
        patch.setattr(store.os, "read", None)
        assert numbers_in(folder) == list(range(100))
    copy = tmp_path / "copy"
    copy.write_bytes(flip(arrays_of(folder).read_bytes()))
    copy.replace(arrays_of(folder))
    with pytest.raises(EnelinkError, match="checksum is wrong"):
        open_stored(folder)


def test_a_manifest_survives_other_line_ends(tmp_path):
    folder = write(tmp_path / "kb", [1])
    rewrite(folder / "manifest.json", lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
    assert numbers_in(folder) == [1]


@pytest.mark.parametrize("moves", [1, 2])
@pytest.mark.parametrize("earlier", [True, False])
def test_a_kill_while_publishing_leaves_a_folder_that_is_whole_and_can_be_rebuilt(
    tmp_path, monkeypatch, moves, earlier
):
    folder, move, done = tmp_path / "kb", shutil.move, []
    write(folder, [1]) if earlier else folder.mkdir()

    def move_and_stop(source, target):
        done.append(move(source, target))
        if len(done) == moves:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(writing.shutil, "move", move_and_stop)
        write(folder, [2])
    assert not earlier or numbers_in(folder) == [1]
    check_destination(folder)
    assert contents(write(folder, [3])) == contents(write(tmp_path / "fresh", [3]))


def test_opening_during_a_rebuild_gives_the_new_one(tmp_path, monkeypatch):
    folder, read = write(tmp_path / "kb", [1]), store._read_manifest

    def read_then_rebuild(folder):
        manifest = read(folder)
        monkeypatch.setattr(store, "_read_manifest", read)
        write(folder, [2])
        return manifest

    monkeypatch.setattr(store, "_read_manifest", read_then_rebuild)
    assert numbers_in(folder) == [2]


def test_a_changed_table_is_named(tmp_path, monkeypatch):
    folder, digests = write(tmp_path / "kb", [1]), tables.digests(False)
    monkeypatch.setattr(tables, "digests", lambda with_ranker: digests | {"linking/groups.tsv": 0})
    with pytest.raises(EnelinkError, match=r"another version of enelink's linking/groups\.tsv"):
        open_stored(folder)


def test_the_rankers_tables_count_only_where_a_ranker_is_stored(tmp_path, monkeypatch):
    plain, adapted = write(tmp_path / "plain", [1]), write(tmp_path / "adapted", [1], "ranker.linear")
    lines = tables.data.lines
    monkeypatch.setattr(tables.data, "lines", lambda name: lines(name) + ["new"] * name.endswith("cues.tsv"))
    monkeypatch.setattr(tables, "digests", tables.digests.__wrapped__)
    assert numbers_in(plain) == [1]
    with pytest.raises(EnelinkError, match=r"cues\.tsv"):
        open_stored(adapted)


def test_the_manifest_records_the_analyser(kb):
    assert kb.info["analyser"].startswith("sudachidict-core 20")
