import shutil
from typing import NamedTuple

import pytest
from commands import succeeds
from dumps import write_dump
from small_wiki import PAGES

PARTS = 6
ESPERANTO = {
    "Parizo": "'''Parizo''' estas la ĉefurbo de [[Francio]]. [[Category:Urboj]]",
    "Liono": "'''Liono''' estas granda urbo en [[Francio]], sude de [[Parizo]]. [[Category:Urboj]]",
    "Berlino": "'''Berlino''' estas granda urbo en [[Germanio]]. [[Category:Urboj]]",
    "Hamburgo": "'''Hamburgo''' estas granda urbo en [[Germanio]], apud [[Berlino]]. [[Category:Urboj]]",
    "Munkeno": "'''Munkeno''' estas granda urbo en [[Germanujo]]. [[Category:Urboj]]",
    "Francio": "'''Francio''' estas lando en Eŭropo. Ĝia ĉefurbo estas [[Parizo]]. [[Category:Landoj]]",
    "Germanio": "'''Germanio''' estas lando en Eŭropo. Ĝia ĉefurbo estas [[Berlino]]. [[Category:Landoj]]",
    "Italio": "'''Italio''' estas lando en Eŭropo, apud [[Francio]]. [[Category:Landoj]]",
    "Hispanio": "'''Hispanio''' estas lando en Eŭropo, apud [[Francio]]. [[Category:Landoj]]",
    "Germanujo": "#REDIRECT [[Germanio]]",
    "Zamenhof": "'''Zamenhof''' estis kuracisto, kiu vizitis [[Parizo|Lutecio]] kaj [[Parizo|Lutecio]].",
    "Molière": "'''Molière''' estis verkisto en [[Francio]].",
}
SEEDS = {"City": "Parizo Liono Berlino Hamburgo", "Country": "Francio Germanio Italio", "Person": "Zamenhof"}


class Built(NamedTuple):
    """The arguments of `enelink` but for `--out` and `--workers`, and what one worker makes of them."""

    command: list
    dumps: list
    folder: object
    log: str


def write_parts(folder, pages, language):
    """A wiki in several files, padded with project pages until it is worth starting workers for."""
    items, step = list(pages.items()), -(-len(pages) // PARTS)
    padding = {f"Wikipedia:{number}": "x" * 1_000_000 for number in range(4)}
    return [
        write_dump(
            folder / f"part{at}.xml",
            dict(items[at * step : (at + 1) * step]) | padding,
            language=language,
            first_id=100 * at + 1,
        )
        for at in range(PARTS)
    ]


def built(folder, dumps, *options):
    command = ["build", *dumps, *options]
    log = succeeds(*command, "--workers", 1, "--out", folder / "kb").stderr
    return Built(command, dumps, folder / "kb", log)


@pytest.fixture(scope="session")
def japanese(tmp_path_factory):
    folder = tmp_path_factory.mktemp("japanese")
    return built(folder, write_parts(folder, PAGES, "ja"))


@pytest.fixture(scope="session")
def seeds(tmp_path_factory):
    path = tmp_path_factory.mktemp("seeds") / "seeds.tsv"
    rows = (f"{title}\t{kind}\n" for kind, titles in SEEDS.items() for title in titles.split())
    path.write_text("title\ttype\n" + "".join(rows), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def esperanto(tmp_path_factory, seeds):
    """With no gazetteer or sentences to learn, this wiki is much quicker to build."""
    folder = tmp_path_factory.mktemp("esperanto")
    return built(folder, write_parts(folder, ESPERANTO, "eo"), "--seeds", seeds)


@pytest.fixture
def esperanto_dump(tmp_path):
    return write_dump(tmp_path / "eo.xml.bz2", ESPERANTO, language="eo")


@pytest.fixture
def earlier(kb_path, tmp_path):
    """A folder that already holds a knowledge base."""
    return shutil.copytree(kb_path, tmp_path / "kb")
