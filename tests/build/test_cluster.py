"""A real Dask scheduler and workers, started on loopback as the manual says."""

import json
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import pytest
from commands import PATIENCE, contents, refusal, started, succeeds, wait_for

from enelink import workers
from enelink.build.workspace import Workspace

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster(NamedTuple):
    address: str
    client: object
    scheduler: subprocess.Popen
    workers: dict


@contextmanager
def running(folder, size):
    with ExitStack() as stack:

        def dask(*arguments):
            return stack.enter_context(
                started(*arguments, *LOOPBACK, module="dask", stderr=subprocess.DEVNULL)
            )

        file = folder / "scheduler.json"
        scheduler = dask("scheduler", "--port", 0, "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"), scheduler)
        address = json.loads(file.read_text())["address"]
        options = ["--nthreads", 1, "--no-nanny", "--memory-limit", 0, "--local-directory", folder]
        processes = {f"w{n}": dask("worker", address, "--name", f"w{n}", *options) for n in range(size)}
        with distributed.Client(address, set_as_default=False) as client:
            wait_for(lambda: len(client.nthreads()) == size)
            names = client.run(lambda dask_worker: dask_worker.name)
            yield Cluster(address, client, scheduler, {at: processes[name] for at, name in names.items()})


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running(tmp_path_factory.mktemp("cluster"), 3) as cluster:
        yield cluster


def kill_a_busy_worker(cluster, job):
    busy = wait_for(lambda: [at for at, tasks in cluster.client.processing().items() if tasks], job)
    cluster.workers.pop(busy[0]).kill()


def test_a_build_that_loses_a_worker_equals_that_of_one_machine(cluster, japanese, tmp_path):
    with started(*japanese.command, "--scheduler", cluster.address, "--out", tmp_path / "kb") as build:
        wait_for(lambda: list(tmp_path.glob(".kb.build/*/classify/*/described/0*")), build)
        kill_a_busy_worker(cluster, build)
        log = build.communicate(timeout=PATIENCE)[1]
    assert build.returncode == 0, log
    assert contents(tmp_path / "kb") == contents(japanese.folder)


def test_linking_that_loses_a_worker_equals_that_of_one_machine(cluster, kb_path, tmp_path):
    texts, linked = tmp_path / "texts.txt", tmp_path / "linked.jsonl"
    lines = (f"{number}人が名古屋駅からドイツへ向かった。{' ' * 5000}\n" for number in range(200))
    texts.write_text("".join(lines), encoding="utf-8")
    command = ["link", texts, "--lines", "--kb", kb_path]
    with linked.open("w") as file, started(*command, "--scheduler", cluster.address, stdout=file) as link:
        kill_a_busy_worker(cluster, link)
        log = link.communicate(timeout=PATIENCE)[1]
    assert (link.returncode, log) == (0, "")
    expected = succeeds(*command, "--workers", 1).stdout
    assert expected.count('"title":"ドイツ"') == 200
    assert linked.read_text(encoding="utf-8").splitlines() == expected.splitlines()


def test_a_worker_without_the_shared_folder_says_so(cluster, tmp_path):
    with (
        pytest.raises(workers.WorkersFailed, match="must share"),
        workers.executor(1, cluster.address) as pool,
    ):
        Workspace(tmp_path / "unshared", pool).run("stage", print, [(tmp_path / "unshared" / "part",)])


def test_waits_for_workers_and_keeps_its_work_if_the_scheduler_goes(esperanto, tmp_path):
    with (
        running(tmp_path, 0) as cluster,
        started(*esperanto.command, "--scheduler", cluster.address, "--out", tmp_path / "kb") as build,
    ):
        assert "waiting for workers" in build.stderr.readline()
        wait_for(
            lambda: cluster.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)) == 6,
            build,
        )
        cluster.client.close()
        cluster.scheduler.kill()
        log = build.communicate(timeout=PATIENCE)[1]
    assert build.returncode == 1 and "Traceback" not in log
    assert "scheduler was lost" in log and "the same command goes on" in log


def test_no_scheduler_at_the_address(esperanto, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        message = refusal(*esperanto.command, "--scheduler", address, "--out", tmp_path / "kb")
    assert f"{address}: no Dask scheduler answers" in message
