import shutil

import pytest
from playwright.sync_api import sync_playwright

_QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    installed = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (program := next(installed, None)):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=[*_QUIET, "--enable-unsafe-swiftshader"]
        )


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens HTML from a file, offline. The test fails if the page asks for anything or reports an error."""
    page, faults = browser.new_page(offline=True, viewport={"width": 1100, "height": 800}), []
    page.set_default_timeout(90_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_page(html):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        page.wait_for_selector("body.drawn")
        return page

    yield open_page
    page.close()
    assert faults == []
