from datetime import timedelta
from decimal import Decimal as D

from markets.book import Book
from markets.contract import Side
from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from tests.rig import book


def test_live_order_is_placed_part_filled_cancelled_and_settled_to_the_hundredth_of_a_cent(rig):
    rig.restart(trader_bankroll=1000)
    game = rig.game(size="20.25")
    assert rig.tick().why == "Placed 1 order."
    assert [(order.count, order.filled, order.state) for order in rig.orders()] == [
        (52, D("20.25"), OrderState.RESTING)
    ]
    rig.exchange.fill(rig.exchange.orders[0].id, D("7.5"))
    rig.believe(game, 0.52)
    rig.tick()
    assert [order.state for order in rig.exchange.orders] == [OrderState.CANCELLED]
    assert rig.held() == {game.home: D("27.75")}
    rig.assert_agrees_with_exchange()

    rig.finish(game)
    assert not rig.tick(hours=11).failures
    rig.assert_agrees_with_exchange()
    assert rig.portfolio().profit == rig.exchange.cash() - 1000 > 13


def test_default_settings_send_the_exchange_only_gets(rig):
    rig.restart(trader_live=None)
    game = rig.game()
    rig.tick()
    rig.finish(game)
    rig.tick(hours=11)
    assert set(rig.exchange.methods) == {"GET"}
    assert rig.portfolio("paper/strict").profit == 5 * (1 - D("0.5175"))
    assert "live" not in rig.verify().portfolios


def test_portfolios_take_the_same_quotes_by_their_own_gates(rig):
    five, two, sliver = rig.game(0.57), rig.game(0.54), rig.game(0.52)
    rig.tick()
    assert rig.held("live") == rig.held("paper/strict") == {five.home: 5}
    assert rig.held("paper/loose") == {five.home: 5, two.home: 2}
    assert rig.held("paper/shadow") == {five.home: 19, two.home: 19, sliver.home: 19}


def test_second_tick_on_the_same_signal_adds_no_entry(rig):
    rig.game()
    rig.tick()
    rig.tick()
    settled_down = rig.verify().seq
    assert rig.tick().skips == {Reason.AT_TARGET: 1}
    assert rig.verify().seq == settled_down
    assert len(rig.exchange.orders) == 1


def test_no_on_the_other_club_is_taken_when_cheaper_and_counts_as_the_same_bet(rig):
    game = rig.game(0.60)
    rig.quote(game.away, "0.51", "0.53")
    rig.tick()
    assert rig.held() == {game.away: -9}
    rig.quote(game.away, "0.48", "0.50")
    rig.quote(game.home, "0.47", "0.49")
    assert rig.tick().skips == {Reason.AT_TARGET: 1}


def test_other_side_is_never_bought_while_one_is_held(rig):
    game = rig.game(0.57)
    rig.tick()
    rig.believe(game, 0.38)
    assert rig.tick().skips == {Reason.OTHER_SIDE: 1}
    assert rig.exchange.positions == {game.home: 5}


def test_order_goes_deeper_only_while_levels_pass_the_gate(rig):
    rig.restart(trader_bankroll=1000)
    game = rig.game(0.58)
    asks = [(D("0.50"), D(10)), (D("0.49"), D(10)), (D("0.48"), D(500))]
    rig.exchange.set_book(game.home, Book.of([(D("0.48"), D(100))], asks))
    rig.tick()
    rig.tick()
    assert [(order.price, order.count, order.filled) for order in rig.orders()] == [(D("0.51"), 52, 20)]
    assert [(order.count, order.filled) for order in rig.orders("paper/strict")] == [(52, 20)]


def test_paper_order_rests_until_the_market_trades_through_it(rig):
    rig.restart(trader_live=False)
    game = rig.game(size=2)
    rig.tick()
    rig.tick()
    assert rig.held("paper/strict") == {game.home: 2}
    rig.exchange.set_book(game.home, book("0.47", "0.49", size=1))
    rig.tick()
    assert rig.entries(entries.Fill, mode="paper")[-1].price == D("0.50")
    assert rig.orders("paper/strict")[0].filled == 3


def test_implausible_edge_is_refused_by_every_portfolio(rig):
    rig.game(0.70)
    assert rig.tick().skips == {Reason.IMPLAUSIBLE_EDGE: 1}
    assert rig.entries(entries.Intent) == []


def test_entry_window_includes_its_last_moment_and_no_more(rig):
    rig.restart(trader_live=False)
    last, late = rig.game(hours=11 / 60), rig.game(hours=10 / 60)
    assert rig.tick().skips == {Reason.TOO_LATE: 1}
    assert last.home in rig.held("paper/strict")
    assert late.home not in rig.held("paper/strict")


def test_close_is_the_held_sides_last_good_mid_and_the_forecast_is_graded(rig):
    game = rig.game(0.40)
    rig.tick()
    rig.quote(game.home, "0.44", "0.46")
    rig.tick(hours=6, minutes=50)
    rig.quote(game.home, "0.10", "0.90")
    rig.tick(minutes=5)
    rig.finish(game, 0)
    rig.tick(hours=4)
    (position,) = rig.portfolio().positions.values()
    assert (position.side, position.close, position.value) == (Side.NO, D("0.55"), 1)
    (grade,) = rig.entries(entries.Grade)
    home = next(mark for mark in grade.marks if mark.outcome == game.clubs[1])
    assert (home.chance, home.close, home.value) == (D("0.4"), D("0.45"), 0)


def test_close_is_missing_when_no_quote_was_seen_near_the_start(rig):
    game = rig.game()
    rig.tick()
    rig.tick(hours=6, minutes=25)
    rig.finish(game)
    rig.tick(hours=5)
    assert rig.entries(entries.Close) == []
    assert [mark.close for mark in rig.entries(entries.Grade)[0].marks] == [None, None]


def test_protocol_change_is_entered_before_the_first_order_under_it(rig):
    rig.game(0.55)
    rig.tick()
    rig.restart(trader_protocol="min_edge = 0.03")
    rig.tick()
    (intent,) = rig.entries(entries.Intent, mode="live")
    before, after = [entry for entry in rig.entries(entries.Adoption) if entry.family == "winner"]
    assert before.protocol != after.protocol == intent.protocol
    assert (after.seq < intent.seq, after.rules["min_edge"]) == (True, "0.03")


def test_bankroll_change_is_a_deposit_and_sizes_from_the_next_day(rig):
    rig.tick()
    rig.restart(trader_bankroll=300)
    game = rig.game(hours=30)
    rig.tick()
    assert rig.held() == {game.home: 5}
    rig.restart(trader_bankroll=None)
    rig.tick(hours=13)
    assert rig.held() == {game.home: 15}
    assert (rig.portfolio().equity, rig.portfolio().profit) == (300, 0)


def test_tick_says_why_it_is_not_trading(rig):
    assert rig.tick().why.startswith("Off-season")
    game = rig.game(0.53)
    assert rig.tick().why == "No edge: the best is +1.2 points, on NYY in BOS at NYY."
    game.game.name_starter("NYY", None)
    assert rig.tick().why == "Blocked: a probable starter is not named."
    rig.game(0.90)
    rig.game(0.57)
    assert [rig.tick().why for _ in range(2)] == [
        "Placed 1 order.",
        "At target on 1 bet, and no other has the edge.",
    ]


def test_order_expires_on_the_exchange_at_the_entry_cut_off(rig):
    game = rig.game(size=1)
    rig.tick()
    rig.clock.time = game.game.start - timedelta(minutes=9, seconds=59)
    assert rig.exchange.orders[0].state is OrderState.CANCELLED
    rig.tick()
    assert [order.state for order in rig.orders() + rig.orders("paper/strict")] == [OrderState.EXPIRED] * 2
