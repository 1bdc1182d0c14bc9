"""Faults that the seeded simulation turned up, each cut down to its cause."""

from datetime import timedelta
from decimal import Decimal

import pytest

from markets.contract import Side
from strategy.accounting import entries


def test_records_that_lag_by_more_than_five_minutes_are_no_position_mismatch(rig):
    rig.exchange.read_lag = timedelta(minutes=8)
    game = rig.game()
    for _ in range(6):
        rig.tick(minutes=3)
    assert rig.entries(entries.Halt) == []
    assert rig.held() == rig.exchange.positions == {game.home: 5}


@pytest.mark.parametrize(("side", "price"), [(Side.YES, "0.50"), (Side.NO, "0.52")])
def test_operators_trade_hidden_by_a_long_lag_when_we_entered_is_theirs_and_no_exit(direct_rig, side, price):
    rig, game = direct_rig, direct_rig.game(0.5)
    rig.exchange.read_lag = timedelta(minutes=8)
    rig.tick(minutes=10)
    rig.exchange.place(game.home, side, Decimal(price), 3)
    rig.believe(game, 0.57)
    rig.tick(minutes=6)
    for minutes in (3, 10, 10):
        rig.tick(minutes=minutes)
    assert (rig.held(), rig.entries(entries.Exit, entries.Halt)) == ({game.home: 5}, [])
