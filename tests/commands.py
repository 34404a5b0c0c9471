"""Run the `enelink` command as a user does: in this process, or in one that a test can stop."""

import io
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import NamedTuple
from unittest import mock

from enelink.cli import main

PATIENCE = 300


class Result(NamedTuple):
    status: int
    stdout: str
    stderr: str


def enelink(*arguments):
    """An exception that the command does not turn into a message fails the test."""
    stdout, stderr = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
    argv = mock.patch.object(sys, "argv", ["enelink", *map(str, arguments)])
    with argv, redirect_stdout(stdout), redirect_stderr(stderr):
        try:
            main(own_process=False)
        except SystemExit as stop:
            status = stop.code or 0
    if isinstance(status, str):
        print(status, file=stderr)
        status = 1
    return Result(status, stdout.buffer.getvalue().decode(), stderr.getvalue())


def succeeds(*arguments):
    result = enelink(*arguments)
    assert result.status == 0, result.stderr
    return result


def refusal(*arguments):
    """The one message of a command that must fail. Lines of progress may come before it."""
    result = enelink(*arguments)
    assert (result.status, result.stdout) == (1, "")
    (message,) = (line for line in result.stderr.splitlines() if not line.startswith("enelink: ["))
    return message


@contextmanager
def started(*arguments, module="enelink", **options):
    """A command in a process group of its own, as a shell starts it. The group is ended on leaving."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    options = {"stderr": subprocess.PIPE, "encoding": "utf-8"} | options
    # Tests that run in the background ignore Ctrl-C, and the command would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for(condition, process=None):
    """The first true value of `condition()`, which must come while `process` runs."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert process is None or process.poll() is None, process.stderr and process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


def contents(folder):
    """The bytes of each file in a folder, as a checksum that is quick to compare and to print."""
    return {path.name: hash(path.read_bytes()) for path in folder.iterdir()}
