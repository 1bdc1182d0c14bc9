import pytest

from tests.trader.simulator import faults
from trader.engine.other_prices import POLYMARKET
from trader.engine.wallet import WALLET


def test_wallet_is_stored_only_while_the_operator_opts_in(sandbox):
    sandbox.tick()
    assert WALLET.get(sandbox.daemon.database) is None
    sandbox.restart(trader_show_balance=True)
    sandbox.tick()
    assert WALLET.get(sandbox.daemon.database).cash == 1000
    sandbox.restart(trader_show_balance=False)
    sandbox.tick()
    assert WALLET.get(sandbox.daemon.database) is None


@pytest.mark.parametrize("fault", [faults.lost_request, faults.status(500), faults.status(200, [1])])
def test_polymarkets_failure_changes_nothing_and_is_not_retried_every_tick(sandbox, fault):
    rule = sandbox.mlb.inject(fault, path="/polymarket", times=None)
    sandbox.restart(polymarket_base_url=sandbox.settings["mlb_base_url"] + "/polymarket")
    game = sandbox.game()
    assert [sandbox.tick().failures for _ in range(2)] == [[], []]
    assert (sandbox.held(), rule.hits, POLYMARKET.get(sandbox.daemon.database).mids) == (
        {game.home: 5},
        1,
        {},
    )
