"""The caps hold when the exchange's clock and records, or the league's ids, are wrong."""

from datetime import timedelta
from decimal import Decimal as D

import pytest

from markets.contract import Contract, Side
from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from tests.sandbox import CANCEL, CREATE, FEES, SHARD, book
from tests.trader.simulator import faults

YEAR = timedelta(days=365)


@pytest.fixture
def sandbox(direct_sandbox):
    return direct_sandbox


def staked(sandbox):
    """By the exchange's own orders, all of which are at 0.50."""
    return sum(order.filled + order.remaining for order in sandbox.exchange.orders) * D("0.5175")


def states(sandbox):
    return [order.state for order in sandbox.orders()]


@pytest.mark.parametrize("error", [timedelta(minutes=30), YEAR], ids=["says now", "says next year"])
def test_creates_that_fill_behind_a_504_keep_the_caps_though_the_records_hide_their_lag(sandbox, error):
    for _ in range(7):
        sandbox.game(0.645)
    sandbox.exchange.read_lag, sandbox.exchange.freshness_error = timedelta(minutes=30), error
    sandbox.kalshi.inject(faults.status(504, after_work=True), *CREATE, times=None)
    for _ in range(18):
        sandbox.tick(minutes=6)
    tickers = [order.ticker for order in sandbox.exchange.orders]
    assert 24 < staked(sandbox) <= 25 and len(tickers) == len(set(tickers))
    assert sandbox.entries(entries.Halt) == []
    sandbox.assert_agrees_with_exchange()


@pytest.mark.parametrize("size", [1000, 2], ids=["filled", "resting"])
@pytest.mark.parametrize("error", [timedelta(minutes=30), YEAR], ids=["says now", "says next year"])
def test_order_that_the_records_lack_is_not_written_off_or_taken_for_a_difference(sandbox, error, size):
    sandbox.game(size=size)
    sandbox.exchange.read_lag, sandbox.exchange.freshness_error = timedelta(minutes=30), error
    for _ in range(5):
        sandbox.tick(minutes=9)
    assert (len(sandbox.exchange.orders), sandbox.exchange.methods["DELETE"]) == (1, 0)
    assert sandbox.entries(entries.Halt) == []
    sandbox.assert_agrees_with_exchange()


def test_order_that_fills_unseen_just_before_it_expires_still_counts(sandbox):
    sandbox.game(0.645, size=1, hours=0.25)
    sandbox.lag_records(30, admitted=False)
    sandbox.tick()
    sandbox.exchange.fill(sandbox.exchange.orders[0].id)
    for _ in range(5):
        sandbox.game(0.645)
    sandbox.tick(minutes=15)
    assert 12 < staked(sandbox) <= D("12.5")  # Half of the cap, since the records show none of it.
    for _ in range(2):
        sandbox.tick(minutes=31)
    assert 24 < staked(sandbox) <= 25


def test_exchange_clock_that_is_far_behind_stops_orders_until_it_is_put_right(sandbox):
    game = sandbox.game()
    sandbox.exchange.freshness_error = -YEAR
    report = sandbox.tick()
    assert report.skips == {Reason.UNRECONCILED: 1} and "behind" in report.warnings[0]
    sandbox.exchange.freshness_error = timedelta(0)
    sandbox.tick()
    assert sandbox.held() == {game.home: 5}


def test_create_that_arrives_after_it_was_ruled_absent_is_our_one_position(sandbox):
    game = sandbox.game()
    sandbox.kalshi.inject(faults.late_create(8), *CREATE)
    sandbox.tick()
    assert sandbox.tick(minutes=6).skips == {Reason.UNKNOWN_ORDER: 1}
    assert states(sandbox) == [OrderState.ABSENT]
    sandbox.restart()
    sandbox.tick(minutes=3)
    assert sandbox.tick(minutes=10).skips == {Reason.AT_TARGET: 1}
    assert (sandbox.held(), sandbox.entries(entries.Halt)) == ({game.home: 5}, [])
    sandbox.assert_agrees_with_exchange()


def test_late_create_is_found_and_cancelled_after_live_is_turned_off(sandbox):
    sandbox.game(size=2)
    sandbox.kalshi.inject(faults.late_create(8), *CREATE)
    sandbox.tick()
    sandbox.tick(minutes=6)
    sandbox.restart(trader_live=False)
    sandbox.tick(minutes=3)
    assert states(sandbox) == [OrderState.CANCELLED]
    sandbox.assert_agrees_with_exchange()


def test_late_fill_that_is_listed_before_its_order_is_not_taken_for_the_operators(sandbox):
    sandbox.game()
    sandbox.kalshi.inject(faults.late_create(8), *CREATE)
    sandbox.tick()
    sandbox.tick(minutes=6)
    sandbox.kalshi.inject(faults.rewrite(lambda page: page["orders"].clear()), "GET", "/orders", times=2)
    sandbox.tick(minutes=3)
    sandbox.tick(minutes=10)
    assert sandbox.tick(minutes=10).skips == {Reason.AT_TARGET: 1}
    assert sandbox.entries(entries.Halt) == []


def test_absent_order_stops_counting_as_open_once_it_has_expired_and_a_later_order_is_shown(sandbox):
    sandbox.restart(trader_protocol="open_cap = 0.06")
    sandbox.game(0.645, hours=1)
    sandbox.kalshi.inject(faults.lost_request, *CREATE)
    sandbox.tick()
    later = sandbox.game(hours=30)
    assert sandbox.tick(minutes=6).skips == {Reason.UNKNOWN_ORDER: 1, Reason.OPEN_CAP: 1}
    sandbox.clock.sleep(3600)
    sandbox.exchange.place(sandbox.game(0.5).home, Side.YES, D("0.10"), 1)
    sandbox.tick()
    assert sandbox.held() == {later.home: 5}


def test_records_that_never_move_cannot_take_more_than_the_open_cap(sandbox):
    sandbox.lag_records(10 * 24 * 60, admitted=False)
    sandbox.kalshi.inject(faults.status(504, after_work=True), *CREATE, times=None)
    for _ in range(8):
        for _ in range(4):
            sandbox.game(0.645)
        sandbox.tick()
        sandbox.tick(minutes=6)
        sandbox.clock.sleep(24 * 3600)
    assert 40 < staked(sandbox) <= 50


def test_resting_orders_that_fill_unseen_cannot_take_more_than_the_open_cap(sandbox):
    sandbox.lag_records(10 * 24 * 60, admitted=False)
    sandbox.restart(trader_protocol="open_cap = 0.3")
    for _ in range(4):
        games = [sandbox.game(0.645, size=1) for _ in range(4)]
        sandbox.tick()
        for order in sandbox.exchange.orders:
            if order.remaining:
                sandbox.exchange.fill(order.id)
        sandbox.tick(hours=7)
        for game in games:
            sandbox.finish(game, home_value=0)
        sandbox.tick(hours=41)
    assert 15 < staked(sandbox) <= 30


def test_absent_order_that_shows_after_its_position_was_let_go_of_halts(sandbox):
    sandbox.game()
    sandbox.lag_records(5 * 24 * 60, admitted=False)
    sandbox.kalshi.inject(faults.lost_reply, *CREATE)
    sandbox.tick()
    sandbox.tick(days=4)
    sandbox.game()
    sandbox.tick()
    sandbox.lag_records(0)
    sandbox.tick()
    assert [halt.reason for halt in sandbox.entries(entries.Halt)] == ["strange_order"]


def test_orders_that_never_arrived_hold_the_open_cap_until_the_operator_resumes(sandbox):
    sandbox.restart(trader_protocol="open_cap = 0.03")
    sandbox.game()
    sandbox.kalshi.inject(faults.lost_request, *CREATE)
    sandbox.tick()
    sandbox.tick(days=5)
    later = sandbox.game()
    report = sandbox.tick()
    assert report.skips[Reason.OPEN_CAP] == 1 and "halt and resume" in report.warnings[0]
    sandbox.daemon.halt()
    sandbox.daemon.resume()
    sandbox.tick()
    assert sandbox.held() == {later.home: 5}


def test_cancel_that_is_confirmed_but_not_done_frees_nothing(sandbox):
    game = sandbox.game(size=1)
    sandbox.tick()
    sandbox.kalshi.inject(faults.status(200, {"reduced_by": "4.00"}), *CANCEL, times=None)
    sandbox.believe(game, 0.50)
    sandbox.tick()
    sandbox.believe(game, 0.60)
    sandbox.quote(game.home, "0.48", "0.50")
    sandbox.tick()
    assert sum(order.filled + order.remaining for order in sandbox.exchange.orders) <= 8


def test_contracts_that_the_exchange_holds_beyond_our_orders_count_toward_the_caps(sandbox):
    first = sandbox.game()
    sandbox.tick()

    def show_more(page):
        for position in page["market_positions"]:
            position["position_fp"] = "30.00"

    sandbox.kalshi.inject(faults.rewrite(show_more), "GET", "/portfolio/positions", times=None)
    sandbox.game()
    assert sandbox.tick().skips == {Reason.AT_TARGET: 1, Reason.DAY_CAP: 1}
    assert list(sandbox.exchange.positions) == [first.home]


def test_no_order_is_sent_if_the_account_cannot_be_read_again(sandbox):
    sandbox.game()
    sandbox.kalshi.inject(faults.status(500), "GET", "/portfolio/positions", skip=1, times=None)
    assert sandbox.tick().failures
    assert sandbox.exchange.orders == []


@pytest.mark.parametrize(("p", "reason"), [(0.57, Reason.AT_TARGET), (0.41, Reason.OTHER_SIDE)])
def test_held_game_that_is_relisted_under_a_new_id_is_not_bought_again(sandbox, p, reason):
    game = sandbox.game()
    sandbox.tick()
    sandbox.relist(game)
    sandbox.believe(game, p)
    sandbox.quote(game.away, "0.48", "0.50")
    assert sandbox.tick().skips == {reason: 1}
    assert sandbox.exchange.positions == sandbox.held("paper/strict") == {game.home: 5}


def test_relisted_game_may_be_added_to_up_to_its_one_cap(sandbox):
    sandbox.restart(trader_protocol="kelly_fraction = 0.5")
    game = sandbox.game()
    sandbox.tick()
    sandbox.relist(game)
    sandbox.believe(game, 0.65)
    sandbox.tick()
    assert (len(sandbox.exchange.orders), sandbox.exchange.positions) == (2, {game.home: 19})
    sandbox.finish(game)
    sandbox.tick()
    sandbox.assert_agrees_with_exchange()


def test_doubleheader_whose_ids_are_swapped_is_not_bought_again(sandbox):
    first = sandbox.game(0.645, hours=2, clubs=("BOS", "NYY"), number=1)
    second = sandbox.game(0.50, hours=7, clubs=("BOS", "NYY"), number=2)
    sandbox.tick()
    sandbox.swap_ids(first, second)
    sandbox.tick()
    assert sandbox.exchange.positions == sandbox.held("paper/strict") == {first.home: 12}


def test_game_that_the_exchange_relists_under_a_new_ticker_is_not_bought_again(sandbox):
    game = sandbox.game()
    sandbox.tick()
    event = game.home.rpartition("-")[0].replace("1900", "1905")
    for club, old in zip(game.clubs, (game.away, game.home), strict=True):
        sandbox.exchange.set_status(old, "closed")
        contract = Contract(ticker=f"{event}-{club}", event=event, series="KXMLBGAME", shard=SHARD, fees=FEES)
        sandbox.exchange.list_contract(contract, book("0.48", "0.50"))
    assert sandbox.tick().skips == {Reason.AT_TARGET: 1}


def test_postponed_games_that_get_new_ids_count_toward_their_new_date(sandbox):
    games = [sandbox.game(0.645) for _ in range(5)]
    sandbox.tick()
    for listed in games:
        sandbox.relist(listed)
        listed.game.postpone(listed.game.start + timedelta(days=1))
    sandbox.game(0.645, hours=31)
    assert sandbox.tick(hours=20).skips[Reason.DATE_CAP] == 1


def test_half_the_bankroll_at_most_is_open_until_bets_settle(sandbox):
    for _ in range(3):
        sandbox.clock.sleep(24 * 3600)
        for _ in range(5):
            sandbox.game(0.645, hours=55)
        report = sandbox.tick()
    assert 49 < staked(sandbox) <= 50 and Reason.OPEN_CAP in report.skips
    assert sandbox.held("paper/strict") == sandbox.held()
    sandbox.finish(sandbox.listed[0])
    assert sandbox.tick().placed["live"] > 0


def test_operators_own_bets_use_none_of_the_caps(sandbox):
    sandbox.exchange.place(sandbox.game().home, Side.YES, D("0.50"), 300)
    game = sandbox.game()
    sandbox.tick(minutes=10)
    assert sandbox.held() == {game.home: 5}


def test_bankroll_of_zero_places_nothing_whatever_was_won_and_a_rise_waits_for_the_next_day(sandbox):
    games = [sandbox.game(0.645) for _ in range(4)]
    sandbox.tick()
    for game in games:
        sandbox.finish(game)
    sandbox.tick()
    sandbox.restart(trader_bankroll=0)
    sandbox.game(0.645, hours=70)
    for _ in range(2):
        assert sandbox.tick(days=1).skips == {Reason.TOO_SMALL: 1}
    sandbox.restart(trader_bankroll=100)
    assert sandbox.tick().placed["live"] == 0
    assert sandbox.tick(hours=13).placed["live"] == 2, "a trial order, and the rest of its bet"
    sandbox.verify()


@pytest.mark.parametrize("first", [0, 100], ids=["new ledger", "lowered today"])
def test_rise_from_zero_waits_for_the_next_day(sandbox, first):
    for bankroll in (first, 0):
        sandbox.restart(trader_bankroll=bankroll)
        sandbox.tick()
    sandbox.restart(trader_bankroll=100)
    sandbox.game(hours=30)
    assert sandbox.tick().placed["live"] == 0
    assert sandbox.tick(hours=13).placed["live"] == 1
