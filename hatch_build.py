"""Compile the starter knowledge base when the package is built, so that git holds only its sources."""

import subprocess
import sys
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# PYTHONPATH will not do: over an editable install, pip's build isolation takes `src` off the path again.
BUILD = "import sys; sys.path[0:0] = sys.argv[1:]; from enelink.build import starter; starter.build_starter()"


class StarterHook(BuildHookInterface):
    def initialize(self, version, build_data):
        source = Path(self.root) / "src"
        # numba notices a change to a kernel's own file, but not to the kernels and tables that it uses.
        for compiled in source.rglob("*.nb[ci]"):
            compiled.unlink()
        subprocess.run([sys.executable, "-c", BUILD, source], check=True)
