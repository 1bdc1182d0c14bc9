import pytest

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
