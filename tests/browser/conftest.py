import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def chromium():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert path, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="session")
def canvas(chromium):
    """One tab for all the figures."""
    return chromium.new_page()


@pytest.fixture
def tab(chromium):
    with chromium.new_context(viewport={"width": 1400, "height": 900}, offline=True) as context:
        yield context.new_page()
