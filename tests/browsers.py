"""Real browsers that reach no other host, and servers for them on loopback."""

import shutil
import socket
import threading
from contextlib import contextmanager

import pytest
import uvicorn
from playwright.sync_api import expect

# Only a limit: a cold linker compiles its kernels before it answers.
expect.set_options(timeout=90_000)

PHONE, TABLET = {"width": 390, "height": 750}, {"width": 768, "height": 900}
_CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "app.normandy.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "media.gmp-manager.updateEnabled": False,
    "browser.region.update.enabled": False,
}


def launch(playwright, name):
    """The system's own Chromium or Firefox. The test is skipped if there is none."""
    programs = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}[name]
    path = next(filter(None, map(shutil.which, programs)), None) or pytest.skip(f"there is no {name} on PATH")
    if name == "chromium":
        return playwright.chromium.launch(executable_path=path, args=_CHROMIUM_FLAGS)
    # This channel drives an unpatched Firefox, through WebDriver BiDi.
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=path, firefox_user_prefs=_FIREFOX_SETTINGS
    )


@contextmanager
def serving(app):
    """Run an ASGI application in a thread, and give its address."""
    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off"))
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
    finally:
        server.should_exit = server.force_exit = True
        thread.join()


def prefer_japanese(page):
    page.add_init_script("Object.defineProperty(navigator, 'languages', { value: ['ja-JP', 'en'] })")


def overflows(page, selector="html"):
    """Whether something is wider than an element, so that it scrolls sideways."""
    return page.evaluate(
        "(css) => [...document.querySelectorAll(css)].some((e) => e.scrollWidth > e.clientWidth + 1)",
        selector,
    )


def only_in_chromium(page, reason):
    if page.context.browser.browser_type.name != "chromium":
        pytest.skip(reason)


def double_click(locator):
    """Playwright's own reaches Firefox as two single clicks."""
    if locator.page.context.browser.browser_type.name == "chromium":
        locator.dblclick()
    else:
        locator.click()
        locator.dispatch_event("click", {"detail": 2})
