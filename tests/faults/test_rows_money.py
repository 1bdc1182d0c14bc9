"""Faults in sizing, caps, fees and settlement, each through the tick."""

from datetime import UTC, datetime
from decimal import Decimal as D

import pytest

from markets.contract import Side
from markets.fees import FeeTerms
from markets.skips import Reason
from strategy.accounting import entries
from tests.rig import CREATE, SHARD
from tests.trader.simulator import faults


def spent(rig):
    return sum(fill.price * fill.count + fill.fee for fill in rig.exchange.fills)


def test_57_against_50_on_100_dollars_is_five_contracts_once(rig):
    game = rig.game(0.57, "0.48", "0.50")
    for _ in range(3):
        rig.tick()
    assert [(order.ticker, order.filled) for order in rig.exchange.orders] == [(game.home, 5)]


def test_no_is_priced_from_the_yes_bid_with_its_fee(rig):
    rig.game(0.44, "0.50", "0.54")
    assert rig.tick().skips == {Reason.NO_EDGE: 1}
    assert [skip.edge for skip in rig.entries(entries.SkipEntry, mode="live")] == [D("0.0425")]


def test_two_signals_share_what_is_left_of_a_cap(rig):
    rig.restart(trader_bankroll=1000, trader_protocol="day_cap = 0.05")
    rig.game(0.576)
    rig.game(0.576)
    rig.tick()
    assert [order.count for order in rig.orders()] == [58, 38]
    assert 49 < spent(rig) <= 50


def test_days_cap_outlasts_a_restart_and_utc_midnight_but_not_eastern_midnight(rig):
    for _ in range(3):
        rig.game(0.645, hours=30)
    rig.tick()
    assert spent(rig) == D("18.63")
    rig.restart()
    rig.clock.time = datetime(2026, 4, 15, 1, tzinfo=UTC)
    for _ in range(3):
        rig.game(0.645, hours=45)
    rig.tick()
    assert 24 < spent(rig) <= 25
    rig.tick(hours=3)
    assert spent(rig) > 35


def test_cap_on_one_dates_games_holds_across_days(rig):
    for _ in range(8):
        rig.game(0.645, hours=30)
    rig.tick()
    assert set(rig.tick(hours=20).skips) == {Reason.AT_TARGET, Reason.DATE_CAP}
    assert 24 < spent(rig) <= 25


def test_settled_bets_still_count_toward_the_day_and_wins_do_not_raise_it(rig):
    rig.spend_the_days_cap_and_settle()
    assert rig.tick().skips == {Reason.DAY_CAP: 1}


def test_game_cap_trims_a_large_target(rig):
    rig.restart(trader_protocol="kelly_fraction = 1")
    rig.game(0.65)
    rig.tick()
    (intent,) = rig.entries(entries.Intent, mode="live")
    assert (intent.target, intent.count, intent.bound) == (53, 19, "game_cap")


def test_caps_carry_over_when_another_portfolio_goes_live(rig):
    for _ in range(8):
        rig.game(0.645)
    rig.tick()
    rig.restart(trader_protocol='live_portfolio = "loose"')
    rig.tick()
    assert 24 < spent(rig) <= 25


@pytest.mark.parametrize(
    ("p", "bid", "ask", "bankroll", "fee"),
    [(0.482, "0.38", "0.40", 150, "0.1680"), (0.1875, "0.10", "0.11", 60, "0.0686")],
)
def test_fee_on_ten_contracts(rig, p, bid, ask, bankroll, fee):
    rig.restart(trader_bankroll=bankroll)
    rig.game(p, bid, ask)
    rig.tick()
    fills = [fill for fill in rig.entries(entries.Fill) if fill.portfolio == "strict"]
    assert [(fill.count, fill.fee, fill.overcharged) for fill in fills] == [(10, D(fee), False)] * 2


def test_discount_is_ignored_in_deciding_and_on_paper_but_booked_when_charged(rig):
    half = FeeTerms("quadratic_with_maker_fees", D("0.5"))
    rig.game(0.57, fees=half)
    rig.game(0.562, fees=half)
    assert rig.tick().skips == {Reason.NO_EDGE: 1}
    assert [order.fees for order in rig.orders() + rig.orders("paper/strict")] == [D("0.0438"), D("0.0875")]


def test_fee_above_the_expected_is_booked_as_charged_and_flagged(rig):
    rig.game()

    def raise_the_fee(app, request):
        rig.exchange.series_fees["KXMLBGAME"] = FeeTerms("quadratic", D(3))
        return app(request)

    rig.kalshi.inject(raise_the_fee, *CREATE)
    rig.tick()
    assert [(fill.fee, fill.overcharged) for fill in rig.entries(entries.Fill, mode="live")] == [
        (D("0.2625"), True)
    ]
    rig.assert_agrees_with_exchange()


def test_unknown_fee_type_is_skipped(rig):
    rig.game(fees=FeeTerms("flat", D(1)))
    assert rig.tick().skips == {Reason.UNKNOWN_FEE: 1}


@pytest.mark.parametrize(
    ("p", "bid", "ask", "payout"), [(0.57, "0.48", "0.50", "4.70"), (0.43, "0.50", "0.52", "5.30")]
)
def test_scalar_settlement_pays_the_held_sides_share(rig, p, bid, ask, payout):
    rig.restart(trader_bankroll=200)
    game = rig.game(p, bid, ask)
    rig.tick()
    game.game.cancel()
    rig.exchange.settle(game.home, D("0.47"))
    rig.tick()
    rig.tick()
    (position,) = rig.portfolio().positions.values()
    assert (position.count, position.payout, position.status) == (10, D(payout), "settled")
    assert len(rig.entries(entries.Settlement, mode="live")) == 1
    rig.assert_agrees_with_exchange()


def test_determined_market_is_not_paid_until_it_is_finalized(rig):
    game = rig.game()
    rig.tick()
    game.game.begin()
    rig.exchange.set_status(game.home, "determined")
    rig.tick(hours=11)
    assert rig.entries(entries.Settlement) == []
    rig.finish(game, 0)
    rig.tick()
    assert rig.portfolio().profit == -5 * D("0.5175")


def test_cash_on_another_shard_buys_nothing_and_the_message_says_how_to_move_it(rig):
    rig.exchange.fund(SHARD, -1000)
    rig.exchange.fund(0, 1000)
    rig.game()
    report = rig.tick()
    assert (report.skips, rig.exchange.methods["POST"]) == ({Reason.SHARD_UNFUNDED: 1}, 0)
    assert "shard 3" in report.warnings[0].lower() and "exchange-indexes" in report.warnings[0]


def test_orders_fit_the_shards_cash_less_what_resting_orders_hold(rig):
    rig.exchange.fund(SHARD, -975)
    rig.exchange.place(rig.game(0.5).home, Side.YES, D("0.40"), 15)
    rig.game(0.646, size=1)
    rig.game(0.645)
    rig.tick()
    assert [(i.count, i.bound) for i in rig.entries(entries.Intent, mode="live")] == [(12, None)]


def test_balance_that_cannot_be_read_places_nothing(rig):
    rig.game()
    rig.kalshi.inject(faults.rewrite(lambda body: body.clear()), "GET", "/portfolio/balance", times=None)
    assert rig.tick().failures
    assert rig.exchange.orders == []
