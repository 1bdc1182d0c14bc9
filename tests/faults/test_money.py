"""Faults in sizing, caps, fees and settlement, each through the tick."""

from datetime import UTC, datetime
from decimal import Decimal as D

import pytest

from markets.contract import Side
from markets.fees import FeeTerms
from markets.skips import Reason
from strategy.accounting import entries
from tests.sandbox import CREATE, SHARD
from tests.trader.simulator import faults


def spent(sandbox):
    return sum(fill.price * fill.count + fill.fee for fill in sandbox.exchange.fills)


def test_57_against_50_on_100_dollars_is_five_contracts_once(sandbox):
    game = sandbox.game(0.57, "0.48", "0.50")
    for _ in range(3):
        sandbox.tick()
    assert [(order.ticker, order.filled) for order in sandbox.exchange.orders] == [(game.home, 5)]


def test_no_is_priced_from_the_yes_bid_with_its_fee(sandbox):
    sandbox.game(0.44, "0.50", "0.54")
    assert sandbox.tick().skips == {Reason.NO_EDGE: 1}
    assert [skip.edge for skip in sandbox.entries(entries.SkipEntry, mode="live")] == [D("0.0425")]


def test_two_signals_share_what_is_left_of_a_cap(sandbox):
    sandbox.restart(trader_bankroll=1000, trader_protocol="day_cap = 0.05")
    sandbox.game(0.576)
    sandbox.game(0.576)
    sandbox.tick()
    assert [order.count for order in sandbox.orders()] == [58, 38]
    assert 49 < spent(sandbox) <= 50


def test_days_cap_outlasts_a_restart_and_utc_midnight_but_not_eastern_midnight(sandbox):
    for _ in range(3):
        sandbox.game(0.645, hours=30)
    sandbox.tick()
    assert spent(sandbox) == D("18.63")
    sandbox.restart()
    sandbox.clock.time = datetime(2026, 4, 15, 1, tzinfo=UTC)
    for _ in range(3):
        sandbox.game(0.645, hours=45)
    sandbox.tick()
    assert 24 < spent(sandbox) <= 25
    sandbox.tick(hours=3)
    assert spent(sandbox) > 35


def test_cap_on_one_dates_games_holds_across_days(sandbox):
    for _ in range(8):
        sandbox.game(0.645, hours=30)
    sandbox.tick()
    assert set(sandbox.tick(hours=20).skips) == {Reason.AT_TARGET, Reason.DATE_CAP}
    assert 24 < spent(sandbox) <= 25


def test_settled_bets_still_count_toward_the_day_and_wins_do_not_raise_it(sandbox):
    sandbox.spend_the_days_cap_and_settle()
    assert sandbox.tick().skips == {Reason.DAY_CAP: 1}


def test_game_cap_trims_a_large_target(sandbox):
    sandbox.restart(trader_protocol="kelly_fraction = 1")
    sandbox.game(0.65)
    sandbox.tick()
    (intent,) = sandbox.entries(entries.Intent, mode="live")
    assert (intent.target, intent.count, intent.bound) == (53, 19, "game_cap")


def test_caps_carry_over_when_another_portfolio_goes_live(sandbox):
    for _ in range(8):
        sandbox.game(0.645)
    sandbox.tick()
    sandbox.restart(trader_protocol='live_portfolio = "loose"')
    sandbox.tick()
    assert 24 < spent(sandbox) <= 25


@pytest.mark.parametrize(
    ("p", "bid", "ask", "bankroll", "fee"),
    [(0.482, "0.38", "0.40", 150, "0.1680"), (0.1875, "0.10", "0.11", 60, "0.0686")],
)
def test_fee_on_ten_contracts(sandbox, p, bid, ask, bankroll, fee):
    sandbox.restart(trader_bankroll=bankroll)
    sandbox.game(p, bid, ask)
    sandbox.tick()
    fills = [fill for fill in sandbox.entries(entries.Fill) if fill.portfolio == "strict"]
    assert [(fill.count, fill.fee, fill.overcharged) for fill in fills] == [(10, D(fee), False)] * 2


def test_discount_is_ignored_in_deciding_and_on_paper_but_booked_when_charged(sandbox):
    half = FeeTerms("quadratic_with_maker_fees", D("0.5"))
    sandbox.game(0.57, fees=half)
    sandbox.game(0.562, fees=half)
    assert sandbox.tick().skips == {Reason.NO_EDGE: 1}
    assert [order.fees for order in sandbox.orders() + sandbox.orders("paper/strict")] == [
        D("0.0438"),
        D("0.0875"),
    ]


def test_fee_above_the_expected_is_booked_as_charged_and_flagged(sandbox):
    sandbox.game()

    def raise_the_fee(app, request):
        sandbox.exchange.series_fees["KXMLBGAME"] = FeeTerms("quadratic", D(3))
        return app(request)

    sandbox.kalshi.inject(raise_the_fee, *CREATE)
    sandbox.tick()
    assert [(fill.fee, fill.overcharged) for fill in sandbox.entries(entries.Fill, mode="live")] == [
        (D("0.2625"), True)
    ]
    sandbox.assert_agrees_with_exchange()


def test_unknown_fee_type_is_skipped(sandbox):
    sandbox.game(fees=FeeTerms("flat", D(1)))
    assert sandbox.tick().skips == {Reason.UNKNOWN_FEE: 1}


@pytest.mark.parametrize(
    ("p", "bid", "ask", "payout"), [(0.57, "0.48", "0.50", "4.70"), (0.43, "0.50", "0.52", "5.30")]
)
def test_scalar_settlement_pays_the_held_sides_share(sandbox, p, bid, ask, payout):
    sandbox.restart(trader_bankroll=200)
    game = sandbox.game(p, bid, ask)
    sandbox.tick()
    game.game.cancel()
    sandbox.exchange.settle(game.home, D("0.47"))
    sandbox.tick()
    sandbox.tick()
    (position,) = sandbox.portfolio().positions.values()
    assert (position.count, position.payout, position.status) == (10, D(payout), "settled")
    assert len(sandbox.entries(entries.Settlement, mode="live")) == 1
    sandbox.assert_agrees_with_exchange()


def test_determined_market_is_not_paid_until_it_is_finalized(sandbox):
    game = sandbox.game()
    sandbox.tick()
    game.game.begin()
    sandbox.exchange.set_status(game.home, "determined")
    sandbox.tick(hours=11)
    assert sandbox.entries(entries.Settlement) == []
    sandbox.finish(game, 0)
    sandbox.tick()
    assert sandbox.portfolio().profit == -5 * D("0.5175")


def test_cash_on_another_shard_buys_nothing_and_the_message_says_how_to_move_it(sandbox):
    sandbox.exchange.fund(SHARD, -1000)
    sandbox.exchange.fund(0, 1000)
    sandbox.game()
    report = sandbox.tick()
    assert (report.skips, sandbox.exchange.methods["POST"]) == ({Reason.SHARD_UNFUNDED: 1}, 0)
    assert "shard 3" in report.warnings[0].lower() and "exchange-indexes" in report.warnings[0]


def test_orders_fit_the_shards_cash_less_what_resting_orders_hold(sandbox):
    sandbox.exchange.fund(SHARD, -975)
    sandbox.exchange.place(sandbox.game(0.5).home, Side.YES, D("0.40"), 15)
    sandbox.game(0.646, size=1)
    sandbox.game(0.645)
    sandbox.tick()
    assert [(i.count, i.bound) for i in sandbox.entries(entries.Intent, mode="live")] == [(12, None)]


def test_balance_that_cannot_be_read_places_nothing(sandbox):
    sandbox.game()
    sandbox.kalshi.inject(faults.rewrite(lambda body: body.clear()), "GET", "/portfolio/balance", times=None)
    assert sandbox.tick().failures
    assert sandbox.exchange.orders == []
