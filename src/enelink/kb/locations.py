"""Where knowledge bases and downloads are kept."""

import os
from pathlib import Path

import platformdirs

from enelink import data

STARTER = data.FOLDER / "starter"


def cache_folder() -> Path:
    """The user's folder for what can be fetched or worked out again."""
    return platformdirs.user_cache_path("enelink")


def built_folder() -> Path:
    """Where `enelink build` puts a knowledge base unless told otherwise."""
    return platformdirs.user_data_path("enelink") / "kb"


def choose(path: str | os.PathLike[str] | None) -> Path:
    """The given folder, else `$ENELINK_KB`, else the one that was built, else the starter."""
    if chosen := path or os.environ.get("ENELINK_KB"):
        return Path(chosen).expanduser()
    return built_folder() if built_folder().exists() else STARTER
