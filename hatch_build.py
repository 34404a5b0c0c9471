"""Compile the starter and the kernels when the package is built, so that git holds only their sources."""

import shutil
import subprocess
import sys
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# PYTHONPATH will not do: over an editable install, pip's build isolation takes `src` off the path again.
BUILD = """
import sys
sys.path[0:0] = sys.argv[1:]
from enelink.api import KnowledgeBase
from enelink.build.starter import STARTER, build_starter
from enelink.kb.store import open_stored
from enelink.linking.warming import warm
from enelink.text.kernel_cache import KernelCache

KernelCache.packaging = True
build_starter()
warm(KnowledgeBase(open_stored(STARTER)).link_batch)
"""


class StarterHook(BuildHookInterface):
    def initialize(self, version, build_data):
        source = Path(self.root) / "src"
        shutil.rmtree(source / "enelink" / "data" / "compiled", ignore_errors=True)
        # numba notices a change to a kernel's own file, but not to the kernels and tables that it uses.
        for compiled in source.rglob("*.nb[ci]"):
            compiled.unlink()
        subprocess.run([sys.executable, "-c", BUILD, source], check=True)
