import pytest

from tests.markets.kalshi.scene import Scene


@pytest.fixture
def scene():
    return Scene()
