from datetime import UTC, datetime

import pytest

from trader.settings import Settings
from trader.web.server import serving
from wire.clock import ManualClock

WINTER = datetime(2026, 1, 15, 17, tzinfo=UTC)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "almanac"


@pytest.fixture
def parts(folder, database):
    """What the site is made from, with no build."""
    return Settings(port=0, trader_almanac=str(folder)), database, ManualClock(WINTER)


@pytest.fixture
def url(parts):
    with serving(*parts) as address:
        yield address
