import shutil

import pytest

from tests.conftest import absent
from tests.trader.web.scene import Visitor, trade_a_little


@pytest.fixture
def site(direct_rig):
    """A visitor to the site of a ledger that is still empty."""
    with Visitor(direct_rig) as visitor:
        yield visitor


@pytest.fixture
def traded(direct_rig):
    trade_a_little(direct_rig)
    return direct_rig


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        absent("Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--no-proxy-server"])
