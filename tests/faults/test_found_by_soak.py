"""Faults that the seeded simulation turned up, each cut down to its cause."""

from datetime import timedelta

from strategy import entries


def test_records_that_lag_by_more_than_five_minutes_are_no_position_mismatch(rig):
    rig.exchange.read_lag = timedelta(minutes=8)
    game = rig.game()
    for _ in range(6):
        rig.tick(minutes=3)
    assert rig.entries(entries.Halt) == []
    assert rig.held() == rig.exchange.positions == {game.home: 5}
