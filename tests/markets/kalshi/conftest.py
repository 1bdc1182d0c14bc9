import pytest

from tests.markets.kalshi.sandbox import KalshiSandbox


@pytest.fixture
def kalshi():
    return KalshiSandbox()
