import shutil

import pytest

from tests.conftest import absent
from tests.trader.web.visitor import Visitor, trade_a_little


@pytest.fixture
def site(direct_sandbox):
    """A visitor to the site of a ledger that is still empty."""
    with Visitor(direct_sandbox) as visitor:
        yield visitor


@pytest.fixture
def traded(direct_sandbox):
    trade_a_little(direct_sandbox)
    return direct_sandbox


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        absent("Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--no-proxy-server"])
