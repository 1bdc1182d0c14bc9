"""That no order gets round the pre-trade check. What each check refuses is tested in tests/faults."""

import inspect

import pytest

from markets.skips import Reason
from trader.execution.trading import trade
from trader.risk import exchange_checks, ledger_checks, permission_checks, pre_trade
from trader.risk.proposal import rehearsal


@pytest.mark.parametrize("module", [ledger_checks, permission_checks, exchange_checks])
def test_every_check_that_is_written_is_in_the_list(module):
    listed = {inspect.getclosurevars(check).nonlocals.get("check", check) for check in pre_trade.CHECKS}
    written = {
        function
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__ and not name.startswith("_")
    }
    assert written - listed <= {exchange_checks.if_real}


def test_check_added_to_the_list_stops_real_and_paper_orders_and_shows_in_the_slate(
    direct_sandbox, monkeypatch
):
    monkeypatch.setattr(pre_trade, "CHECKS", (*pre_trade.CHECKS, lambda order: Reason.PAUSED))
    direct_sandbox.game()
    report = direct_sandbox.tick()
    assert (set(report.placed.values()), report.skips[Reason.PAUSED]) == ({0}, 1)
    assert direct_sandbox.daemon.slate()[0].games[0].decision("paper/strict").reason is Reason.PAUSED


def test_real_order_is_refused_without_the_account_whatever_its_conditions_allow(direct_sandbox, monkeypatch):
    def trade_as_if_on_paper(executor, opportunities, conditions, account):
        return trade(executor, opportunities, rehearsal(halted=False, promoted_families=None))

    monkeypatch.setattr("trader.engine.tick.trade", trade_as_if_on_paper)
    direct_sandbox.game()
    report = direct_sandbox.tick()
    assert (direct_sandbox.exchange.orders, report.skips[Reason.UNRECONCILED]) == ([], 1)
    assert report.placed["paper/strict"] == 1
