from datetime import timedelta
from decimal import Decimal as D

from markets.book import Book
from markets.contract import Side
from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from strategy.rule.fingerprints import portfolio_fingerprint
from tests.sandbox import book


def test_live_order_is_placed_part_filled_cancelled_and_settled_to_the_hundredth_of_a_cent(sandbox):
    sandbox.restart(trader_bankroll=1000)
    game = sandbox.game(size="20.25")
    assert sandbox.tick().why == "Placed 1 order."
    assert [(order.count, order.filled, order.state) for order in sandbox.orders()] == [
        (52, D("20.25"), OrderState.RESTING)
    ]
    sandbox.exchange.fill(sandbox.exchange.orders[0].id, D("7.5"))
    sandbox.believe(game, 0.52)
    sandbox.tick()
    assert [order.state for order in sandbox.exchange.orders] == [OrderState.CANCELLED]
    assert sandbox.held() == {game.home: D("27.75")}
    sandbox.assert_agrees_with_exchange()

    sandbox.finish(game)
    assert not sandbox.tick(hours=11).failures
    sandbox.assert_agrees_with_exchange()
    assert sandbox.portfolio().profit == sandbox.exchange.cash() - 1000 > 13


def test_default_settings_send_the_exchange_only_gets(sandbox):
    sandbox.restart(trader_live=None)
    game = sandbox.game()
    sandbox.tick()
    sandbox.finish(game)
    sandbox.tick(hours=11)
    assert set(sandbox.exchange.methods) == {"GET"}
    assert sandbox.portfolio("paper/strict").profit == 5 * (1 - D("0.5175"))
    assert "live" not in sandbox.verify().portfolios


def test_portfolios_take_the_same_quotes_by_their_own_min_edge(sandbox):
    five, two, sliver = sandbox.game(0.57), sandbox.game(0.54), sandbox.game(0.52)
    sandbox.tick()
    assert sandbox.held("live") == sandbox.held("paper/strict") == {five.home: 5}
    assert sandbox.held("paper/loose") == {five.home: 5, two.home: 2}
    assert sandbox.held("paper/shadow") == {five.home: 19, two.home: 19, sliver.home: 19}


def test_second_tick_on_the_same_signal_adds_no_entry(sandbox):
    sandbox.game()
    sandbox.tick()
    sandbox.tick()
    settled_down = sandbox.verify().seq
    assert sandbox.tick().skips == {Reason.AT_TARGET: 1}
    assert sandbox.verify().seq == settled_down
    assert len(sandbox.exchange.orders) == 1


def test_no_on_the_other_club_is_taken_when_cheaper_and_counts_as_the_same_bet(sandbox):
    game = sandbox.game(0.60)
    sandbox.quote(game.away, "0.51", "0.53")
    sandbox.tick()
    assert sandbox.held() == {game.away: -9}
    sandbox.quote(game.away, "0.48", "0.50")
    sandbox.quote(game.home, "0.47", "0.49")
    assert sandbox.tick().skips == {Reason.AT_TARGET: 1}


def test_other_side_is_never_bought_while_one_is_held(sandbox):
    game = sandbox.game(0.57)
    sandbox.tick()
    sandbox.believe(game, 0.38)
    assert sandbox.tick().skips == {Reason.OTHER_SIDE: 1}
    assert sandbox.exchange.positions == {game.home: 5}


def test_order_goes_deeper_only_while_levels_have_min_edge(sandbox):
    sandbox.restart(trader_bankroll=1000)
    game = sandbox.game(0.58)
    asks = [(D("0.50"), D(10)), (D("0.49"), D(10)), (D("0.48"), D(500))]
    sandbox.exchange.set_book(game.home, Book.of([(D("0.48"), D(100))], asks))
    sandbox.tick()
    sandbox.tick()
    for key in "live", "paper/strict":
        orders = [(order.price, order.count, order.filled) for order in sandbox.orders(key)]
        assert orders == [(D("0.51"), 20, 20), (D("0.50"), 32, 0)]


def test_paper_order_rests_until_the_market_trades_through_it(sandbox):
    sandbox.restart(trader_live=False)
    game = sandbox.game(size=2)
    sandbox.tick()
    sandbox.tick()
    assert sandbox.held("paper/strict") == {game.home: 2}
    sandbox.exchange.set_book(game.home, book("0.47", "0.49", size=1))
    sandbox.tick()
    assert sandbox.entries(entries.Fill, mode="paper")[-1].price == D("0.50")
    assert sandbox.orders("paper/strict")[0].filled == 3


def test_implausible_edge_is_refused_by_every_portfolio(sandbox):
    sandbox.game(0.70)
    assert sandbox.tick().skips == {Reason.IMPLAUSIBLE_EDGE: 1}
    assert sandbox.entries(entries.Intent) == []


def test_entry_window_includes_its_last_moment_and_no_more(sandbox):
    sandbox.restart(trader_live=False)
    last, late = sandbox.game(hours=11 / 60), sandbox.game(hours=10 / 60)
    assert sandbox.tick().skips == {Reason.TOO_LATE: 1}
    assert last.home in sandbox.held("paper/strict")
    assert late.home not in sandbox.held("paper/strict")


def test_close_is_the_held_sides_last_good_mid_and_the_forecast_is_graded(sandbox):
    game = sandbox.game(0.40)
    sandbox.tick()
    sandbox.quote(game.home, "0.44", "0.46")
    sandbox.tick(hours=6, minutes=50)
    sandbox.quote(game.home, "0.10", "0.90")
    sandbox.tick(minutes=5)
    sandbox.finish(game, 0)
    sandbox.tick(hours=4)
    (position,) = sandbox.portfolio().positions.values()
    assert (position.side, position.close, position.value) == (Side.NO, D("0.55"), 1)
    (grade,) = sandbox.entries(entries.Grade)
    home = next(mark for mark in grade.marks if mark.outcome == game.clubs[1])
    assert (home.chance, home.close, home.value) == (D("0.4"), D("0.45"), 0)


def test_close_is_missing_when_no_quote_was_seen_near_the_start(sandbox):
    game = sandbox.game()
    sandbox.tick()
    sandbox.tick(hours=6, minutes=25)
    sandbox.finish(game)
    sandbox.tick(hours=5)
    assert sandbox.entries(entries.Close) == []
    assert [mark.close for mark in sandbox.entries(entries.Grade)[0].marks] == [None, None]


def test_protocol_change_is_entered_before_the_first_order_under_it(sandbox):
    sandbox.game(0.55)
    sandbox.tick()
    sandbox.restart(trader_protocol="min_edge = 0.03")
    sandbox.tick()
    (intent,) = sandbox.entries(entries.Intent, mode="live")
    before, after = [entry for entry in sandbox.entries(entries.Adoption) if entry.family == "winner"]
    assert before.protocol != after.protocol
    assert intent.protocol == portfolio_fingerprint(after.rules, "strict", after.model)
    assert (after.seq < intent.seq, after.rules["min_edge"]) == (True, "0.03")


def test_bankroll_change_is_a_deposit_and_sizes_from_the_next_day(sandbox):
    sandbox.tick()
    sandbox.restart(trader_bankroll=300)
    game = sandbox.game(hours=30)
    sandbox.tick()
    assert sandbox.held() == {game.home: 5}
    sandbox.restart(trader_bankroll=None)
    sandbox.tick(hours=13)
    assert sandbox.held() == {game.home: 15}
    assert (sandbox.portfolio().equity, sandbox.portfolio().profit) == (300, 0)


def test_tick_says_why_it_is_not_trading(sandbox):
    assert sandbox.tick().why.startswith("Off-season")
    game = sandbox.game(0.53)
    assert sandbox.tick().why == "No edge: the best is +1.2 points, on NYY in BOS at NYY."
    game.game.name_starter("NYY", None)
    assert sandbox.tick().why == "Blocked: a probable starter is not named."
    sandbox.game(0.90)
    sandbox.game(0.57)
    assert [sandbox.tick().why for _ in range(2)] == [
        "Placed 1 order.",
        "At target on 1 bet. Refused 1 other bet: the edge is so large that the data is probably wrong.",
    ]


def test_day_whose_games_have_all_begun_is_not_called_an_off_day(sandbox):
    game = sandbox.game(0.5, hours=1)
    sandbox.tick()
    game.game.begin()
    assert sandbox.tick(minutes=90).why == "No game is to come: today's have begun or were called off."


def test_order_expires_on_the_exchange_at_the_entry_cut_off(sandbox):
    game = sandbox.game(size=1)
    sandbox.tick()
    sandbox.clock.time = game.game.start - timedelta(minutes=9, seconds=59)
    assert sandbox.exchange.orders[0].state is OrderState.CANCELLED
    sandbox.tick()
    assert [order.state for order in sandbox.orders() + sandbox.orders("paper/strict")] == [
        OrderState.EXPIRED
    ] * 2
