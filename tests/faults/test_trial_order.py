"""The order of one contract that goes first whenever another ledger may have traded unseen."""

import sqlite3
from contextlib import closing
from decimal import Decimal as D

import pytest
from typer.testing import CliRunner

from markets.book import Book
from markets.contract import Side
from markets.skips import Reason
from strategy.accounting import entries
from tests.databases import copy_sqlite_file
from tests.faults.audit import audit_ledger
from tests.faults.audited_sandbox import MAKER, AuditedSandbox
from tests.sandbox import CREATE
from tests.trader.simulator import faults
from tests.trader.web.visitor import Visitor
from trader.cli.main import app
from trader.risk.halts import ACTIVE

pytestmark = pytest.mark.slow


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


@pytest.mark.parametrize("replies_lost", [False, True])
@pytest.mark.parametrize(("admitted", "minutes"), [(False, 30), (True, 4)])
def test_new_ledgers_buy_one_contract_each_while_the_accounts_first_orders_are_hidden(
    direct_sandbox, admitted, minutes, replies_lost
):
    """As with a cron container that has no volume."""
    sandbox = direct_sandbox
    sandbox.is_past_trial = False
    sandbox.lag_records(minutes, admitted=admitted)
    if replies_lost:
        sandbox.kalshi.inject(faults.status(504, after_work=True), *CREATE, times=None)
    for _ in range(4):
        sandbox.game(0.645)
    for run in range(4):
        sandbox.restart(database_url=f"sqlite:///{run}.db")
        sandbox.tick(minutes=minutes / 2.5)
    assert [order.filled for order in sandbox.exchange.orders] == [1, 1, 1]
    assert [halt.reason for halt in ACTIVE.get(sandbox.daemon.database)] == ["strange_order"]


def test_first_bet_of_a_ledger_that_began_as_a_dry_run_ends_the_size_of_its_twins(direct_sandbox):
    sandbox = direct_sandbox
    sandbox.is_past_trial = False
    sandbox.restart(trader_live=False)
    sandbox.tick()
    sandbox.restart(trader_live=True)
    game = sandbox.game()
    sandbox.tick()
    assert ordered(sandbox) == [(1, "trial_order"), (4, None)]
    assert sandbox.held() == sandbox.held("paper/strict") == {game.home: 5}
    sandbox.assert_agrees_with_exchange()


def back_up_and_restore():
    for command, database in (("backup", "stakebook"), ("restore", "fresh")):
        environment = {"DATABASE_URL": f"sqlite:///{database}.db"}
        assert CliRunner().invoke(app, ["ledger", command, "saved"], env=environment).exit_code == 0


@pytest.mark.parametrize(("restore", "minutes"), [(copy_sqlite_file, 17), (back_up_and_restore, 1)])
def test_restored_ledger_does_not_buy_a_hidden_bet_again(sandbox, restore, minutes):
    sandbox.tick()
    restore()
    sandbox.lag_records(30, admitted=False)
    game = sandbox.game()
    sandbox.tick()
    sandbox.restart(database_url="sqlite:///fresh.db")
    sandbox.tick(minutes=minutes)
    for _ in range(4):
        sandbox.tick(minutes=10)
    assert [order.filled for order in sandbox.exchange.orders if order.ticker == game.home] == [5, 1]
    assert ACTIVE.get(sandbox.daemon.database)[0].reason == "strange_order"


def test_copy_that_was_taken_during_a_trial_gets_a_new_one(sandbox):
    sandbox.restart(trader_protocol="max_bet = 0.6")
    sandbox.game()
    sandbox.tick()
    copy_sqlite_file()
    sandbox.restart(trader_protocol="")
    sandbox.clock.sleep(3600)
    sandbox.lag_records(30, admitted=False)
    sandbox.restart(database_url="sqlite:///fresh.db")
    sandbox.tick()
    assert ordered(sandbox)[1:] == [(1, "max_bet"), (1, "trial_order")]


def test_dry_run_that_stored_nothing_of_the_account_goes_live_with_a_trial(direct_sandbox):
    """As the first release's did."""
    sandbox = direct_sandbox
    sandbox.restart(trader_live=False)
    sandbox.tick()
    with closing(sqlite3.connect("stakebook.db")) as database, database:
        assert database.execute("DELETE FROM state WHERE key = 'account'").rowcount == 1
    sandbox.restart(trader_live=True)
    sandbox.game()
    sandbox.tick()
    assert ordered(sandbox) == [(1, "trial_order"), (4, None)]


@pytest.mark.parametrize(
    ("lag_seconds", "held", "said", "warnings"),
    [(0.4, [5, 5, 5], "4 orders", 0), (9, [5, 5, 5], "4 orders", 0), (11, [1, 0, 0], "1 order", 1)],
)
def test_hourly_cron_job_fills_its_bets_or_says_why_not(sandbox, lag_seconds, held, said, warnings):
    sandbox.lag_records(lag_seconds / 60)
    games = [sandbox.game() for _ in range(3)]
    sandbox.restart()
    report = sandbox.tick(hours=1)
    assert sorted((sandbox.exchange.positions.get(game.home, 0) for game in games), reverse=True) == held
    assert (report.why, len(report.warnings)) == (f"Placed {said}.", warnings)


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


@pytest.mark.parametrize("best_size", [1, 3, 10])
def test_trial_order_pays_the_best_ask_and_the_rest_sweeps_what_it_left(sandbox, best_size):
    resume_on_a_new_database(sandbox)
    game = sandbox.game(0.645)
    no_bids = [(D("0.50"), D(best_size)), (D("0.49"), D(50))]
    sandbox.exchange.set_book(game.away, Book.of([], []))
    sandbox.exchange.set_book(game.home, Book.of([(D("0.49"), D(50))], no_bids))
    sandbox.tick()
    sent = [(each.count, each.price, each.placement) for each in sandbox.entries(entries.Intent, mode="live")]
    assert sent == [(1, D("0.50"), "take"), (10, D("0.51"), "sweep")]
    assert sandbox.exchange.positions[game.home] == 11
    sandbox.verify()


def test_order_of_another_ledger_that_was_seen_while_placing_halts_though_later_reads_lack_it(sandbox):
    resume_on_a_new_database(sandbox)
    game = sandbox.game()

    def the_other_orders_too(kalshi, request):
        sandbox.exchange.place(game.home, Side.YES, D("0.10"), 5, "stakebook-other")
        return kalshi(request)

    def forget_it(page):
        page["orders"] = [order for order in page["orders"] if order["client_order_id"] != "stakebook-other"]

    sandbox.kalshi.inject(the_other_orders_too, *CREATE)
    sandbox.tick()
    sandbox.kalshi.inject(faults.rewrite(forget_it), "GET", "/portfolio/orders", times=None)
    sandbox.restart()
    sandbox.tick()
    (halt,) = ACTIVE.get(sandbox.daemon.database)
    assert (halt.orders, ordered(sandbox)) == ({"stakebook-other": game.home}, [(1, "trial_order")])

    sandbox.kalshi.heal()
    sandbox.daemon.resume()
    sandbox.tick()
    assert ordered(sandbox)[1:] == [(1, "trial_order"), (3, None)]


def test_bets_page_says_why_its_first_order_was_for_one_contract(sandbox):
    resume_on_a_new_database(sandbox)
    sandbox.game()
    sandbox.tick()
    trial, _ = sandbox.entries(entries.Intent, mode="live")
    with Visitor(sandbox) as visitor:
        page = visitor.read(f"/bets/{trial.position}")
    assert (page.count("cut to one contract, as a trial"), page.count("trimmed")) == (1, 0)


def test_wait_for_the_trial_order_is_explained_while_it_lasts(sandbox):
    resume_on_a_new_database(sandbox)
    sandbox.lag_records(30, admitted=False)
    game, _ = sandbox.game(), sandbox.game()
    for minutes in (1, 6):
        (warning,) = sandbox.tick(minutes=minutes).warnings
        assert "do not show the trial order" in warning
    assert (list(sandbox.tick(minutes=25).warnings), sandbox.exchange.positions[game.home]) == ([], 5)


def test_trial_order_that_never_arrived_is_followed_by_another_after_an_hour(sandbox):
    resume_on_a_new_database(sandbox)
    sandbox.kalshi.inject(faults.lost_request, *CREATE)
    for _ in range(2):
        sandbox.game()
    sandbox.tick()
    assert any("trial order" in warning for warning in sandbox.tick(minutes=55).warnings)
    assert ordered(sandbox) == [(1, "trial_order")]
    assert not any("trial order" in warning for warning in sandbox.tick(minutes=6).warnings)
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


@pytest.mark.parametrize("resumed", [True, False])
def test_audit_excuses_one_contract_only_after_a_resume(resumed):
    with AuditedSandbox(over_http=False) as sandbox:
        sandbox.is_past_trial = True
        if resumed:
            sandbox.game(hours=150)
            sandbox.tick()
        sandbox.clock.sleep(3600)
        sandbox.lag_records(30, admitted=False)
        sandbox.misled = True
        sandbox.game(0.62)
        sandbox.tick()
        sandbox.lose_database("sqlite:///fresh.db")
        sandbox.restart(trader_protocol="max_bet = 0.6")
        sandbox.tick()
        sandbox.daemon.resume()
        sandbox.tick()
        audit_ledger(sandbox)
        assert [sent.count for sent in sandbox.sent[sandbox.first_of_this_ledger :]] == [1]
        assert any("target passed" in finding for finding in sandbox.findings) != resumed
