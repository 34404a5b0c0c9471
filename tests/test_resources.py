from types import SimpleNamespace

import psutil
import pytest

from enelink import resources
from enelink.build.pipeline import default_workers

GB = 10**9
V1 = "4:memory:/docker/a\n2:cpu,cpuacct:/docker/a\n0::/\n"


@pytest.mark.parametrize(
    ("available", "membership", "files", "workers"),
    [
        (64, "", {}, 16),
        (8, "", {}, 6),
        (1, "", {}, 1),
        (64, "0::/\n", {"memory.max": "max", "cpu.max": "max 100000"}, 16),
        (64, "0::/\n", {"memory.max": 4 * GB}, 2),
        (64, "0::/\n", {"memory.max": 8 * GB, "memory.stat": f"anon {4 * GB}\nfile {4 * GB}"}, 2),
        (64, "0::/a/b\n", {"a/b/memory.max": "max", "a/memory.max": 4 * GB}, 2),
        (64, "0::/\n", {"cpu.max": "250000 100000"}, 3),
        (64, V1, {"memory/memory.limit_in_bytes": 4 * GB}, 2),
        (64, V1, {"cpu,cpuacct/cpu.cfs_quota_us": 400, "cpu,cpuacct/cpu.cfs_period_us": 100}, 4),
        (64, V1, {"cpu,cpuacct/cpu.cfs_quota_us": -1, "cpu,cpuacct/cpu.cfs_period_us": 100}, 16),
    ],
)
def test_the_default_workers_fit_the_machine_and_the_container(
    tmp_path, monkeypatch, available, membership, files, workers
):
    for name, text in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(resources, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(resources, "_CGROUPS", tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=available * GB))
    assert default_workers() == workers
