import re
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
SEEN = pytest.StashKey()


@pytest.fixture(scope="session")
def shared_data():
    """Real articles and corpora, which are not part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _own_folders(tmp_path_factory):
    """Keep the tests away from the knowledge base and the cache of whoever runs them."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("ENELINK_KB", raising=False)
        patch.setenv("XDG_DATA_HOME", str(home / "data"))
        patch.setenv("XDG_CACHE_HOME", str(home / "cache"))
        yield


@pytest.fixture(scope="session")
def small_dump(tmp_path_factory):
    from dumps import write_dump
    from small_wiki import PAGES

    path = tmp_path_factory.mktemp("dump") / "small.xml.bz2"
    write_dump(path, PAGES)
    return path


@pytest.fixture(scope="session")
def kb_path(small_dump, tmp_path_factory):
    from enelink.build.pipeline import Inputs, build

    return build(Inputs([small_dump]), tmp_path_factory.mktemp("built") / "kb")


@pytest.fixture(scope="session")
def kb(kb_path):
    """The knowledge base of `small_wiki`."""
    import enelink

    return enelink.load(kb_path)


def pytest_collect_file(file_path, parent):
    parent.config.stash.setdefault(SEEN, set()).add(file_path)


def pytest_collection_finish(session):
    """Fail a run of the whole suite if pytest passed over a file that has tests."""
    config, folder = session.config, Path(__file__).parent
    if (
        config.args_source != config.ArgsSource.TESTPATHS
        or config.option.ignore
        or config.getoption("lf", False)
    ):
        return
    collected = {path for path in config.stash.get(SEEN, ()) if path.match("test_*.py")}
    with_tests = {
        path for path in folder.rglob("*.py") if re.search(r"^ *def test_", path.read_text("utf-8"), re.M)
    }
    if left_out := sorted(with_tests - collected):
        raise pytest.UsageError(f"these files' tests are not collected: {', '.join(map(str, left_out))}")


def pytest_addoption(parser):
    parser.addoption("--browser", choices=["chromium", "firefox"], default="chromium", help="for the pages")


@pytest.fixture(scope="module")
def browser(request):
    from browsers import launch
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, launch(playwright, request.config.getoption("browser")) as launched:
        yield launched


@pytest.fixture
def page(browser):
    """An error in the page's scripts fails the test, apart from a failed request, which the page shows."""
    errors = []
    with browser.new_context() as context:
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
    assert [error for error in errors if error.name != "RequestError"] == []
