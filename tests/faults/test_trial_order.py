"""The order of one contract that follows a resume from another ledger's orders."""

from decimal import Decimal as D

import pytest

from markets.book import Book
from markets.skips import Reason
from strategy.accounting import entries
from tests.faults.audited_sandbox import MAKER
from tests.sandbox import CREATE
from tests.trader.simulator import faults
from trader.risk.halts import ACTIVE


@pytest.fixture
def sandbox(direct_sandbox):
    """With an order that the records show, for a later ledger to halt on."""
    game = direct_sandbox.game(hours=150)
    direct_sandbox.tick()
    direct_sandbox.believe(game, 0.5)
    direct_sandbox.clock.sleep(24 * 3600)
    return direct_sandbox


def resume_on_a_new_database(sandbox):
    sandbox.restart(database_url="sqlite:///fresh.db")
    sandbox.tick()
    assert sandbox.daemon.resume()


def ordered(sandbox):
    return [(intent.count, intent.bound) for intent in sandbox.entries(entries.Intent, mode="live")]


@pytest.mark.parametrize("protocol", ["", MAKER], ids=["takes", "posts"])
@pytest.mark.parametrize("minutes", [30, 300])
def test_lost_ledgers_bets_are_not_bought_again_while_kalshi_denies_its_lag(sandbox, minutes, protocol):
    sandbox.restart(trader_protocol=protocol)
    sandbox.lag_records(minutes, admitted=False)
    for _ in range(4):
        sandbox.game(0.62)
    assert sandbox.tick().placed["live"]
    hidden = len(sandbox.exchange.orders)
    resume_on_a_new_database(sandbox)
    assert sandbox.tick().skips[Reason.TRIAL_ORDER] == 3
    for _ in range(12):
        sandbox.tick(minutes=minutes / 10)
    assert (ordered(sandbox), len(sandbox.exchange.orders)) == ([(1, "trial_order")], hidden + 1)
    assert [halt.reason for halt in ACTIVE.get(sandbox.daemon.database)] == ["strange_order"]


def test_rest_of_the_bet_follows_in_the_same_tick_if_the_records_are_prompt(sandbox):
    resume_on_a_new_database(sandbox)
    sandbox.lag_records(0.4 / 60)
    game = sandbox.game()
    report = sandbox.tick()
    assert (ordered(sandbox), list(report.warnings)) == ([(1, "trial_order"), (4, None)], [])
    later = sandbox.game()
    sandbox.restart()
    sandbox.tick()
    sandbox.tick()
    assert (ordered(sandbox)[2:], sandbox.held()) == ([(5, None)], {game.home: 5, later.home: 5})
    sandbox.verify()


def test_trial_order_pays_the_best_ask_where_the_bet_would_sweep(sandbox):
    resume_on_a_new_database(sandbox)
    game = sandbox.game(0.645)
    sandbox.exchange.set_book(game.away, Book.of([], []))
    sandbox.exchange.set_book(
        game.home, Book.of([(D("0.49"), D(50))], [(D("0.50"), D(3)), (D("0.49"), D(50))])
    )
    sandbox.tick()
    trial, rest, *_ = sandbox.entries(entries.Intent, mode="live")
    assert [(each.price, each.placement) for each in (trial, rest)] == [
        (D("0.50"), "take"),
        (D("0.51"), "sweep"),
    ]
    assert sandbox.exchange.positions[game.home] == rest.target
    sandbox.verify()


def test_wait_for_the_trial_order_is_explained_while_it_lasts(sandbox):
    resume_on_a_new_database(sandbox)
    sandbox.lag_records(30, admitted=False)
    game = sandbox.game()
    assert not sandbox.tick().warnings
    (warning,) = sandbox.tick(minutes=6).warnings
    assert "do not show the trial order" in warning
    assert (list(sandbox.tick(minutes=25).warnings), sandbox.exchange.positions[game.home]) == ([], 5)


def test_trial_order_that_never_arrived_is_followed_by_another_after_an_hour(sandbox):
    resume_on_a_new_database(sandbox)
    sandbox.kalshi.inject(faults.lost_request, *CREATE)
    for _ in range(2):
        sandbox.game()
    sandbox.tick()
    sandbox.tick(minutes=55)
    assert ordered(sandbox) == [(1, "trial_order")]
    sandbox.tick(minutes=6)
    assert ordered(sandbox) == [(1, "trial_order"), (1, "trial_order"), (4, None)]


def test_refused_trial_order_proves_nothing_and_holds_up_nothing(sandbox):
    resume_on_a_new_database(sandbox)
    sandbox.kalshi.inject(faults.status(400, {"error": {"code": "invalid_order"}}), *CREATE)
    sandbox.game()
    sandbox.tick()
    sandbox.tick()
    assert ordered(sandbox) == [(1, "trial_order"), (1, "trial_order"), (4, None)]


def test_resume_from_any_other_halt_needs_no_trial(sandbox):
    sandbox.daemon.halt()
    sandbox.daemon.resume()
    sandbox.game()
    sandbox.tick()
    assert ordered(sandbox) == [(5, None), (5, None)]
