"""The cores and memory that this process may use, within a container's limits."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's control groups and their parents, in versions 1 and 2."""
    for line in _words(_MEMBERSHIP):
        _, controllers, name = line.split(":", 2) if line.count(":") >= 2 else ("", "-", "")
        if not controllers or controller in controllers.split(","):
            group = Path(name.lstrip("/"))
            yield from (_CGROUPS / controllers / folder for folder in (group, *group.parents))


def _words(*paths: Path) -> list[str]:
    words = []
    for path in paths:
        with suppress(OSError):
            words += path.read_text().split()
    return words


def all_cores() -> int:
    """How many cores this process may keep busy."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for group in _groups("cpu"):
        quota = _words(group / "cpu.max", group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us")
        if len(quota) == 2 and quota[0].isdecimal():  # No limit is `max` or -1.
            cores = min(cores, math.ceil(int(quota[0]) / int(quota[1])))
    return cores


def available_memory() -> int:
    """The bytes that this process and its workers can take without swapping or being killed."""
    import psutil

    available: int = psutil.virtual_memory().available
    for group in _groups("memory"):
        limits = _words(group / "memory.max", group / "memory.high", group / "memory.limit_in_bytes")
        words = _words(group / "memory.stat")
        usage = dict(zip(words[::2], words[1::2], strict=False))
        taken = int(usage.get("anon") or usage.get("total_rss") or 0)  # Cached files give way.
        available = min([available, *(int(limit) - taken for limit in limits if limit.isdecimal())])
    return max(0, available)


def workers_that_fit(bytes_each: int, bytes_besides: int = 0) -> int:
    """One worker for each core, or as many as the memory holds, but at least one."""
    return max(1, min(all_cores(), (available_memory() - bytes_besides) // bytes_each))
