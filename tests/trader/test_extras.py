import pytest

from tests.trader.simulator import faults
from trader.engine.display_data import POLYMARKET, WALLET


def test_wallet_is_stored_only_while_the_operator_opts_in(rig):
    rig.tick()
    assert WALLET.get(rig.daemon.database) is None
    rig.restart(trader_show_balance=True)
    rig.tick()
    assert WALLET.get(rig.daemon.database).cash == 1000
    rig.restart(trader_show_balance=False)
    rig.tick()
    assert WALLET.get(rig.daemon.database) is None


@pytest.mark.parametrize("fault", [faults.lost_request, faults.status(500), faults.status(200, [1])])
def test_polymarkets_failure_changes_nothing_and_is_not_retried_every_tick(rig, fault):
    rule = rig.mlb.inject(fault, path="/polymarket", times=None)
    rig.restart(polymarket_base_url=rig.settings["mlb_base_url"] + "/polymarket")
    game = rig.game()
    assert [rig.tick().failures for _ in range(2)] == [[], []]
    assert (rig.held(), rule.hits, POLYMARKET.get(rig.daemon.database).mids) == ({game.home: 5}, 1, {})
