"""The caps hold when the exchange's clock and records, or the league's ids, are wrong."""

from datetime import timedelta
from decimal import Decimal as D

import pytest

from markets.contract import Contract, Side
from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from tests.rig import CANCEL, CREATE, FEES, SHARD, book
from tests.trader.simulator import faults

YEAR = timedelta(days=365)


@pytest.fixture
def rig(direct_rig):
    return direct_rig


def staked(rig):
    """By the exchange's own orders, all of which are at 0.50."""
    return sum(order.filled + order.remaining for order in rig.exchange.orders) * D("0.5175")


def states(rig):
    return [order.state for order in rig.orders()]


@pytest.mark.parametrize("error", [timedelta(minutes=30), YEAR], ids=["says now", "says next year"])
def test_creates_that_fill_behind_a_504_keep_the_caps_though_the_records_hide_their_lag(rig, error):
    for _ in range(7):
        rig.game(0.645)
    rig.exchange.read_lag, rig.exchange.freshness_error = timedelta(minutes=30), error
    rig.kalshi.inject(faults.status(504, after_work=True), *CREATE, times=None)
    for _ in range(8):
        rig.tick(minutes=6)
    tickers = [order.ticker for order in rig.exchange.orders]
    assert 24 < staked(rig) <= 25 and len(tickers) == len(set(tickers))
    assert rig.entries(entries.Halt) == []
    rig.assert_agrees_with_exchange()


@pytest.mark.parametrize("size", [1000, 2], ids=["filled", "resting"])
@pytest.mark.parametrize("error", [timedelta(minutes=30), YEAR], ids=["says now", "says next year"])
def test_order_that_the_records_lack_is_not_written_off_or_taken_for_a_difference(rig, error, size):
    rig.game(size=size)
    rig.exchange.read_lag, rig.exchange.freshness_error = timedelta(minutes=30), error
    for _ in range(5):
        rig.tick(minutes=9)
    assert (len(rig.exchange.orders), rig.exchange.methods["DELETE"]) == (1, 0)
    assert rig.entries(entries.Halt) == []
    rig.assert_agrees_with_exchange()


def test_order_that_fills_unseen_just_before_it_expires_still_counts(rig):
    rig.game(0.645, size=1, hours=0.25)
    rig.lag_records(30, admitted=False)
    rig.tick()
    rig.exchange.fill(rig.exchange.orders[0].id)
    for _ in range(5):
        rig.game(0.645)
    rig.tick(minutes=15)
    assert 24 < staked(rig) <= 25


def test_exchange_clock_that_is_far_behind_stops_orders_until_it_is_put_right(rig):
    game = rig.game()
    rig.exchange.freshness_error = -YEAR
    report = rig.tick()
    assert report.skips == {Reason.UNRECONCILED: 1} and "behind" in report.warnings[0]
    rig.exchange.freshness_error = timedelta(0)
    rig.tick()
    assert rig.held() == {game.home: 5}


def test_create_that_arrives_after_it_was_ruled_absent_is_our_one_position(rig):
    game = rig.game()
    rig.kalshi.inject(faults.late_create(8), *CREATE)
    rig.tick()
    assert rig.tick(minutes=6).skips == {Reason.UNKNOWN_ORDER: 1}
    assert states(rig) == [OrderState.ABSENT]
    rig.restart()
    rig.tick(minutes=3)
    assert rig.tick(minutes=10).skips == {Reason.AT_TARGET: 1}
    assert (rig.held(), rig.entries(entries.Halt)) == ({game.home: 5}, [])
    rig.assert_agrees_with_exchange()


def test_late_create_is_found_and_cancelled_after_live_is_turned_off(rig):
    rig.game(size=2)
    rig.kalshi.inject(faults.late_create(8), *CREATE)
    rig.tick()
    rig.tick(minutes=6)
    rig.restart(trader_live=False)
    rig.tick(minutes=3)
    assert states(rig) == [OrderState.CANCELLED]
    rig.assert_agrees_with_exchange()


def test_late_fill_that_is_listed_before_its_order_is_not_taken_for_the_operators(rig):
    rig.game()
    rig.kalshi.inject(faults.late_create(8), *CREATE)
    rig.tick()
    rig.tick(minutes=6)
    rig.kalshi.inject(faults.rewrite(lambda page: page["orders"].clear()), "GET", "/orders", times=2)
    rig.tick(minutes=3)
    rig.tick(minutes=10)
    assert rig.tick(minutes=10).skips == {Reason.AT_TARGET: 1}
    assert rig.entries(entries.Halt) == []


def test_absent_order_stops_counting_as_open_once_it_has_expired_and_a_later_order_is_shown(rig):
    rig.restart(trader_protocol="open_cap = 0.06")
    rig.game(0.645, hours=1)
    rig.kalshi.inject(faults.lost_request, *CREATE)
    rig.tick()
    later = rig.game(hours=30)
    assert rig.tick(minutes=6).skips == {Reason.UNKNOWN_ORDER: 1, Reason.OPEN_CAP: 1}
    rig.clock.sleep(3600)
    rig.exchange.place(rig.game(0.5).home, Side.YES, D("0.10"), 1)
    rig.tick()
    assert rig.held() == {later.home: 5}


def test_records_that_never_move_cannot_take_more_than_the_open_cap(rig):
    rig.lag_records(10 * 24 * 60, admitted=False)
    rig.kalshi.inject(faults.status(504, after_work=True), *CREATE, times=None)
    for _ in range(8):
        for _ in range(4):
            rig.game(0.645)
        rig.tick()
        rig.tick(minutes=6)
        rig.clock.sleep(24 * 3600)
    assert 40 < staked(rig) <= 50


def test_resting_orders_that_fill_unseen_cannot_take_more_than_the_open_cap(rig):
    rig.lag_records(10 * 24 * 60, admitted=False)
    for _ in range(4):
        games = [rig.game(0.645, size=1) for _ in range(4)]
        rig.tick()
        for order in rig.exchange.orders:
            if order.remaining:
                rig.exchange.fill(order.id)
        rig.tick(hours=7)
        for game in games:
            rig.finish(game, home_value=0)
        rig.tick(hours=41)
    assert 40 < staked(rig) <= 50


def test_absent_order_that_shows_after_its_position_was_let_go_of_halts(rig):
    rig.game()
    rig.lag_records(5 * 24 * 60, admitted=False)
    rig.kalshi.inject(faults.lost_reply, *CREATE)
    rig.tick()
    rig.tick(days=4)
    rig.game()
    rig.tick()
    rig.lag_records(0)
    rig.tick()
    assert [halt.reason for halt in rig.entries(entries.Halt)] == ["strange_order"]


def test_orders_that_never_arrived_hold_the_open_cap_until_the_operator_resumes(rig):
    rig.restart(trader_protocol="open_cap = 0.03")
    rig.game()
    rig.kalshi.inject(faults.lost_request, *CREATE)
    rig.tick()
    rig.tick(days=5)
    later = rig.game()
    report = rig.tick()
    assert report.skips[Reason.OPEN_CAP] == 1 and "halt and resume" in report.warnings[0]
    rig.daemon.halt()
    rig.daemon.resume()
    rig.tick()
    assert rig.held() == {later.home: 5}


def test_cancel_that_is_confirmed_but_not_done_frees_nothing(rig):
    game = rig.game(size=1)
    rig.tick()
    rig.kalshi.inject(faults.status(200, {"reduced_by": "4.00"}), *CANCEL, times=None)
    rig.believe(game, 0.50)
    rig.tick()
    rig.believe(game, 0.60)
    rig.quote(game.home, "0.48", "0.50")
    rig.tick()
    assert sum(order.filled + order.remaining for order in rig.exchange.orders) <= 8


def test_contracts_that_the_exchange_holds_beyond_our_orders_count_toward_the_caps(rig):
    first = rig.game()
    rig.tick()

    def show_more(page):
        for position in page["market_positions"]:
            position["position_fp"] = "30.00"

    rig.kalshi.inject(faults.rewrite(show_more), "GET", "/portfolio/positions", times=None)
    rig.game()
    assert rig.tick().skips == {Reason.AT_TARGET: 1, Reason.DAY_CAP: 1}
    assert list(rig.exchange.positions) == [first.home]


def test_no_order_is_sent_if_the_account_cannot_be_read_again(rig):
    rig.game()
    rig.kalshi.inject(faults.status(500), "GET", "/portfolio/positions", skip=1, times=None)
    assert rig.tick().failures
    assert rig.exchange.orders == []


@pytest.mark.parametrize(("p", "reason"), [(0.57, Reason.AT_TARGET), (0.41, Reason.OTHER_SIDE)])
def test_held_game_that_is_relisted_under_a_new_id_is_not_bought_again(rig, p, reason):
    game = rig.game()
    rig.tick()
    rig.relist(game)
    rig.believe(game, p)
    rig.quote(game.away, "0.48", "0.50")
    assert rig.tick().skips == {reason: 1}
    assert rig.exchange.positions == rig.held("paper/strict") == {game.home: 5}


def test_relisted_game_may_be_added_to_up_to_its_one_cap(rig):
    rig.restart(trader_protocol="kelly_fraction = 0.5")
    game = rig.game()
    rig.tick()
    rig.relist(game)
    rig.believe(game, 0.65)
    rig.tick()
    assert (len(rig.exchange.orders), rig.exchange.positions) == (2, {game.home: 19})
    rig.finish(game)
    rig.tick()
    rig.assert_agrees_with_exchange()


def test_doubleheader_whose_ids_are_swapped_is_not_bought_again(rig):
    first = rig.game(0.645, hours=2, clubs=("BOS", "NYY"), number=1)
    second = rig.game(0.50, hours=7, clubs=("BOS", "NYY"), number=2)
    rig.tick()
    rig.swap_ids(first, second)
    rig.tick()
    assert rig.exchange.positions == rig.held("paper/strict") == {first.home: 12}


def test_game_that_the_exchange_relists_under_a_new_ticker_is_not_bought_again(rig):
    game = rig.game()
    rig.tick()
    event = game.home.rpartition("-")[0].replace("1900", "1905")
    for club, old in zip(game.clubs, (game.away, game.home), strict=True):
        rig.exchange.set_status(old, "closed")
        contract = Contract(ticker=f"{event}-{club}", event=event, series="KXMLBGAME", shard=SHARD, fees=FEES)
        rig.exchange.list_contract(contract, book("0.48", "0.50"))
    assert rig.tick().skips == {Reason.AT_TARGET: 1}


def test_postponed_games_that_get_new_ids_count_toward_their_new_date(rig):
    games = [rig.game(0.645) for _ in range(5)]
    rig.tick()
    for listed in games:
        rig.relist(listed)
        listed.game.postpone(listed.game.start + timedelta(days=1))
    rig.game(0.645, hours=31)
    assert rig.tick(hours=20).skips[Reason.DATE_CAP] == 1


def test_half_the_bankroll_at_most_is_open_until_bets_settle(rig):
    for _ in range(3):
        rig.clock.sleep(24 * 3600)
        for _ in range(5):
            rig.game(0.645, hours=55)
        report = rig.tick()
    assert 49 < staked(rig) <= 50 and Reason.OPEN_CAP in report.skips
    assert rig.held("paper/strict") == rig.held()
    rig.finish(rig.listed[0])
    assert rig.tick().placed["live"] > 0


def test_operators_own_bets_use_none_of_the_caps(rig):
    rig.exchange.place(rig.game().home, Side.YES, D("0.50"), 300)
    game = rig.game()
    rig.tick(minutes=10)
    assert rig.held() == {game.home: 5}


def test_bankroll_of_zero_places_nothing_whatever_was_won_and_a_rise_waits_for_the_next_day(rig):
    games = [rig.game(0.645) for _ in range(4)]
    rig.tick()
    for game in games:
        rig.finish(game)
    rig.tick()
    rig.restart(trader_bankroll=0)
    rig.game(0.645, hours=70)
    for _ in range(2):
        assert rig.tick(days=1).skips == {Reason.TOO_SMALL: 1}
    rig.restart(trader_bankroll=100)
    assert rig.tick().placed["live"] == 0
    assert rig.tick(hours=13).placed["live"] == 1
    rig.verify()


@pytest.mark.parametrize("first", [0, 100], ids=["new ledger", "lowered today"])
def test_rise_from_zero_waits_for_the_next_day(rig, first):
    for bankroll in (first, 0):
        rig.restart(trader_bankroll=bankroll)
        rig.tick()
    rig.restart(trader_bankroll=100)
    rig.game(hours=30)
    assert rig.tick().placed["live"] == 0
    assert rig.tick(hours=13).placed["live"] == 1
