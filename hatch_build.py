"""Compile the starter knowledge base when the package is built, so that git holds only its sources."""

import os
import subprocess
import sys
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class StarterHook(BuildHookInterface):
    def initialize(self, version, build_data):
        source = Path(self.root) / "src"
        # numba notices a change to a kernel's own file, but not to the kernels and tables that it uses.
        for compiled in source.rglob("*.nb[ci]"):
            compiled.unlink()
        path = os.pathsep.join(filter(None, [str(source), os.environ.get("PYTHONPATH")]))
        command = [sys.executable, "-m", "enelink.build.starter"]
        subprocess.run(command, check=True, env=os.environ | {"PYTHONPATH": path})
