import os
import resource
import shutil
import signal
import time
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress

import psutil
import pytest
from commands import PATIENCE, contents, started, succeeds, wait_for
from commands import enelink as run
from filelock import FileLock

import enelink
from enelink.build import pipeline
from enelink.cli import progress
from enelink.wiki import tables
from enelink.workers import executor

RESUMED = "going on from the work of a build that was stopped"


def finished_parts(out):
    return list(out.parent.glob(".kb.build/*/pages/0*"))


@pytest.fixture
def scanned(monkeypatch):
    """The files that builds in this process have read."""
    paths, scan = [], tables.scan_partition
    monkeypatch.setattr(
        tables, "scan_partition", lambda part, *shares: paths.append(part.path) or scan(part, *shares)
    )
    return paths


def interrupt_before(monkeypatch, step, *command):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(pipeline, step, interrupt)
        with pytest.raises(AssertionError, match="stopped"):
            succeeds(*command)


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def workers_of(process):
    return [child for child in psutil.Process(process.pid).children() if "spawn_main" in str(child.cmdline())]


STOPS = {
    "Ctrl-C": (lambda build: os.killpg(build.pid, signal.SIGINT), 130, "the same command goes on"),
    "kill": (lambda build: build.kill(), -signal.SIGKILL, "Reading the dump"),
    "worker killed": (lambda build: workers_of(build)[0].kill(), 1, "a worker process died"),
}


@pytest.mark.parametrize("how", STOPS)
def test_a_stopped_build_harms_nothing_and_goes_on(how, esperanto, earlier, kb_path, scanned):
    stop, status, said = STOPS[how]
    with started(*esperanto.command, "--workers", 2, "--out", earlier) as build:
        wait_for(lambda: finished_parts(earlier), build)
        workers = workers_of(build)
        stop(build)
        log = build.communicate(timeout=PATIENCE)[1]
        wait_for(lambda: not any(map(alive, workers)))
    assert (build.returncode, len(workers)) == (status, 2)
    assert said in log and "Traceback" not in log
    assert contents(earlier) == contents(kb_path)
    left = len(esperanto.dumps) - len(finished_parts(earlier))
    assert RESUMED in succeeds(*esperanto.command, "--workers", 1, "--out", earlier).stderr
    assert len(scanned) == left
    assert contents(earlier) == contents(esperanto.folder)
    assert not (earlier.parent / ".kb.build").exists()


def test_ctrl_c_while_workers_start_prints_no_traceback(esperanto, tmp_path):
    with started(*esperanto.command, "--workers", 2, "--out", tmp_path / "kb") as build:
        wait_for(lambda: [worker for worker in workers_of(build) if worker.cpu_times().user > 0.03], build)
        os.killpg(build.pid, signal.SIGINT)
        log = build.communicate(timeout=PATIENCE)[1]
    assert build.returncode == 130 and "Traceback" not in log


@pytest.mark.parametrize("room", [1000, 2_000_000], ids=["while reading", "while writing"])
def test_a_full_disk(esperanto, earlier, kb_path, room):
    """A limit on the size of files makes writes fail as a full disk does."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    command = [*esperanto.command, "--workers", 1, "--out", earlier]
    with started(*command, preexec_fn=limit) as build:
        log = build.communicate(timeout=PATIENCE)[1]
    assert build.returncode == 1 and "Traceback" not in log
    assert "File too large" in log and "the same command goes on" in log
    assert contents(earlier) == contents(kb_path)
    assert RESUMED in succeeds(*command).stderr
    assert contents(earlier) == contents(esperanto.folder)


def test_a_japanese_build_that_stops_at_its_last_stage_ends_the_same(
    japanese, tmp_path, monkeypatch, scanned
):
    command = [*japanese.command, "--workers", 1, "--out", tmp_path / "kb"]
    interrupt_before(monkeypatch, "compile_models", *command)
    assert not (tmp_path / "kb").exists()
    succeeds(*command)
    assert scanned == japanese.dumps
    assert contents(tmp_path / "kb") == contents(japanese.folder)


@pytest.mark.parametrize("change", ["dump", "seeds", "setting"])
def test_work_on_other_input_or_settings_is_never_used(
    change, esperanto, seeds, tmp_path, monkeypatch, scanned
):
    dump, seeds = (
        shutil.copy(esperanto.dumps[0], tmp_path / "dump"),
        shutil.copy(seeds, tmp_path / "seeds.tsv"),
    )
    command = ["build", dump, "--seeds", seeds, "--out", tmp_path / "kb"]
    interrupt_before(monkeypatch, "compile_models", *command)
    if change == "setting":
        command += ["--without", "lead"]
    else:  # With the same size and date, as `cp -p` or `rsync` may leave a file.
        file, old, new = (
            (dump, b"Liono", b"Leono") if change == "dump" else (seeds, b"Liono\tCity", b"Liono\tLake")
        )
        before = file.stat()
        file.write_bytes(file.read_bytes().replace(old, new))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert RESUMED not in succeeds(*command).stderr
    assert scanned == [dump, dump]
    title, kind = {"dump": ("Leono", "City"), "seeds": ("Liono", "Lake"), "setting": ("Liono", "City")}[
        change
    ]
    assert enelink.load(tmp_path / "kb").entity(title).type == kind


def test_two_builds_into_one_folder_take_turns(esperanto, tmp_path):
    out = tmp_path / "kb"
    same, other = esperanto.command, [*esperanto.command, "--without", "lead"]
    with (
        FileLock(tmp_path / ".kb.lock") as lock,
        started(*same, "--workers", 1, "--out", out) as one,
        started(*other, "--workers", 1, "--out", out) as two,
    ):
        assert all("waiting for another build" in build.stderr.readline() for build in (one, two))
        lock.release()
        assert [build.wait(PATIENCE) for build in (one, two)] == [0, 0]
    assert len(list(out.iterdir())) == 2
    assert enelink.load(out).entity("Parizo").type == "City"


def test_a_reader_keeps_its_knowledge_base_across_a_rebuild(esperanto, earlier, kb):
    reader, texts = enelink.load(earlier), ["ドイツの首相。" + " " * 100_000] * 9
    succeeds(*esperanto.command, "--workers", 1, "--out", earlier)
    expected = kb.link(texts[0])
    assert expected.mentions[0].title == "ドイツ"
    assert reader.link(texts[0]) == expected
    assert list(reader.link_many(texts, workers=2)) == [expected] * 9
    assert enelink.load(earlier).info["language"] == "eo"


def test_a_log_gets_a_line_for_each_stage_and_the_time_left(esperanto, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    log = succeeds(*esperanto.command, "--workers", 1, "--out", tmp_path / "kb").stderr
    assert "] Reading the dump: 50%, 0:00:" in log and "] Training the linker\n" in log
    assert log.replace("\n", "").isprintable()
    assert log.endswith(": 11 articles, 1 redirects, 14 links\n")


def test_a_terminal_gets_bars(esperanto, tmp_path, monkeypatch):
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    shown = succeeds(*esperanto.command, "--workers", 1, "--out", tmp_path / "kb").stderr
    assert "Reading the dump" in shown and "━" in shown and "100%" in shown


def test_ctrl_c_inside_a_kernel_is_a_stop_too(esperanto, tmp_path, monkeypatch):
    def kernel(*_):
        raise SystemError("returned a result with an exception set") from KeyboardInterrupt()

    monkeypatch.setattr(pipeline, "scan", kernel)
    result = run(*esperanto.command, "--workers", 1, "--out", tmp_path / "kb")
    assert result.status == 130 and "the same command goes on" in result.stderr


def test_stopping_does_not_wait_for_a_long_task():
    with executor(2, abandon=True) as pool:
        task = pool.submit(time.sleep, PATIENCE)
        wait_for(task.running)
    assert isinstance(task.exception(), BrokenProcessPool)
