"""What a resume may take for granted, when the exchange's records are late or our clock is wrong."""

from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal as D

import pytest

from markets.contract import Side
from tests.commands import operator
from tests.sandbox import CREATE, Sandbox
from tests.trader.simulator import faults
from trader.execution.account_state import PRIVATE
from trader.risk.halts import ACTIVE
from wire.clock import ManualClock

pytestmark = pytest.mark.slow


@pytest.fixture
def sandbox(direct_sandbox):
    return direct_sandbox


def other_ledger_buys(sandbox, game):
    sandbox.exchange.place(game.home, Side.YES, D("0.50"), 5, f"stakebook-{len(sandbox.exchange.orders)}")
    return game


def halt_for_another_ledger(sandbox):
    sandbox.tick()
    other_ledger_buys(sandbox, sandbox.game(0.5, hours=150))
    sandbox.tick()
    assert [halt.reason for halt in ACTIVE.get(sandbox.daemon.database)] == ["strange_order"]


@contextmanager
def clock_out_by(sandbox, **error):
    right = sandbox.clock
    sandbox.clock = ManualClock(right.now() + timedelta(**error))
    sandbox.restart()
    yield
    sandbox.clock = right
    sandbox.restart()


@pytest.mark.parametrize("days_out", [0, -365, 365])
def test_bet_that_the_other_ledger_made_just_before_the_resume_is_not_bought_again(sandbox, days_out):
    halt_for_another_ledger(sandbox)
    sandbox.lag_records(8)
    sandbox.tick(minutes=15)
    sandbox.clock.sleep(600)
    game = other_ledger_buys(sandbox, sandbox.game())
    sandbox.clock.sleep(120)
    with clock_out_by(sandbox, days=days_out):
        sandbox.daemon.resume()
    sandbox.tick(minutes=3)
    assert sandbox.exchange.positions[game.home] == 5


@pytest.mark.parametrize("by_setting", [False, True])
def test_resume_after_ticks_that_could_not_read_the_account_waits_for_the_records(sandbox, by_setting):
    halt_for_another_ledger(sandbox)
    sandbox.lag_records(3)
    sandbox.kalshi.inject(faults.status(500), "GET", "/portfolio/fills", times=None)
    sandbox.tick(minutes=10)
    game = other_ledger_buys(sandbox, sandbox.game())
    sandbox.tick()
    sandbox.kalshi.heal()
    if by_setting:
        sandbox.restart(trader_resume=ACTIVE.get(sandbox.daemon.database)[0].id)
    else:
        sandbox.daemon.resume()
    sandbox.tick()
    assert (ACTIVE.get(sandbox.daemon.database), sandbox.exchange.positions[game.home]) == ([], 5)


def test_long_wait_for_the_records_is_explained_while_it_lasts(sandbox):
    halt_for_another_ledger(sandbox)
    stuck = faults.status(200, {"as_of_time": sandbox.clock.now().isoformat()})
    sandbox.kalshi.inject(stuck, "GET", "/user_data_timestamp", times=None)
    sandbox.clock.sleep(60)
    sandbox.daemon.resume()
    sandbox.game()
    assert not sandbox.tick().warnings
    (warning,) = sandbox.tick(minutes=10).warnings
    assert warning.startswith("No real order is placed until")
    assert len(sandbox.exchange.orders) == 1

    sandbox.kalshi.heal()
    report = sandbox.tick()
    assert (report.placed["live"], list(report.warnings)) == (2, [])


def test_wait_is_not_mentioned_when_no_real_order_would_be_placed_anyway(sandbox):
    sandbox.game()
    sandbox.tick()
    sandbox.lag_records(8)
    sandbox.restart(trader_live=False)
    assert not sandbox.tick(minutes=30).warnings
    sandbox.restart(trader_live=True, trader_halt=True)
    assert not sandbox.tick(minutes=30).warnings


def test_wait_allows_for_a_clock_that_is_as_slow_as_kalshi_accepts(sandbox):
    halt_for_another_ledger(sandbox)
    sandbox.lag_records(2)
    sandbox.tick(minutes=5)
    game = other_ledger_buys(sandbox, sandbox.game())
    with clock_out_by(sandbox, seconds=-9):
        sandbox.daemon.resume()
    sandbox.tick(minutes=115 / 60)
    assert sandbox.exchange.positions[game.home] == 5


def test_resume_that_finds_a_later_order_names_the_new_halt():
    with Sandbox() as sandbox:
        halt_for_another_ledger(sandbox)
        other_ledger_buys(sandbox, sandbox.game(0.5))
        _, said = operator(sandbox, "resume")
        (halt,) = ACTIVE.get(sandbox.daemon.database)
        assert f"Trading is halted again. Halt {halt.id}" in said
        assert "halted again" not in operator(sandbox, "resume")[1]


@pytest.mark.parametrize("command", ["resume", "block"])
def test_command_given_by_a_clock_far_ahead_does_not_stop_later_ticks(sandbox, command):
    sandbox.tick()
    with clock_out_by(sandbox, days=365):
        getattr(sandbox.daemon, command)()
    sandbox.game()
    assert sandbox.tick().placed["live"] == 2


def test_resume_by_a_clock_far_ahead_does_not_clear_orders_that_go_unseen_later(sandbox):
    sandbox.tick()
    sandbox.daemon.halt()
    with clock_out_by(sandbox, days=365):
        sandbox.daemon.resume()
    sandbox.lag_records(30, admitted=False)
    sandbox.game()
    sandbox.kalshi.inject(faults.lost_request, *CREATE)
    sandbox.tick()
    sandbox.tick(minutes=10)
    assert PRIVATE.get(sandbox.daemon.database).unseen.unproven


def test_trading_goes_on_after_both_clocks_were_hours_ahead_during_a_halt(sandbox):
    halt_for_another_ledger(sandbox)
    right = sandbox.clock.now()
    sandbox.tick(hours=3)
    sandbox.clock.time = right
    sandbox.daemon.resume()
    sandbox.game()
    assert sandbox.tick(minutes=10).placed["live"] == 2
