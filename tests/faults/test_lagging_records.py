"""Faults that the seeded simulation turned up, each cut down to its cause."""

from datetime import timedelta
from decimal import Decimal

import pytest

from markets.contract import Side
from strategy.accounting import entries


def test_records_that_lag_by_more_than_five_minutes_are_no_position_mismatch(sandbox):
    sandbox.exchange.read_lag = timedelta(minutes=8)
    game = sandbox.game()
    for _ in range(6):
        sandbox.tick(minutes=3)
    assert sandbox.entries(entries.Halt) == []
    assert sandbox.held() == sandbox.exchange.positions == {game.home: 5}


@pytest.mark.parametrize(("side", "price"), [(Side.YES, "0.50"), (Side.NO, "0.52")])
def test_operators_trade_hidden_by_a_long_lag_when_we_entered_is_theirs_and_no_exit(
    direct_sandbox, side, price
):
    sandbox, game = direct_sandbox, direct_sandbox.game(0.5)
    sandbox.exchange.read_lag = timedelta(minutes=8)
    sandbox.tick(minutes=10)
    sandbox.exchange.place(game.home, side, Decimal(price), 3)
    sandbox.believe(game, 0.57)
    sandbox.tick(minutes=6)
    for minutes in (3, 10, 10):
        sandbox.tick(minutes=minutes)
    assert (sandbox.held(), sandbox.entries(entries.Exit, entries.Halt)) == ({game.home: 5}, [])
