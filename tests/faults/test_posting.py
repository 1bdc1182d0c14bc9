"""Post-only bids, thin books and `max_bet`, through the real tick. The bankroll is $1,000."""

import json
from datetime import timedelta
from decimal import Decimal as D

import pytest

from markets.book import Book
from markets.contract import Side
from markets.fees import FeeTerms
from markets.orders import OrderState
from strategy.accounting import entries
from strategy.rule.config import load_rule
from strategy.rule.statement import state_live_rule
from tests.sandbox import CANCEL, CREATE, book
from tests.trader.simulator.faults import hang, lost_reply, status

TRADES = ("GET", "/markets/trades")


@pytest.fixture
def maker(direct_sandbox):
    direct_sandbox.restart(trader_bankroll=1000, trader_protocol='live_portfolio = "maker"')
    return direct_sandbox


@pytest.fixture
def taker(direct_sandbox):
    direct_sandbox.restart(trader_bankroll=1000)
    return direct_sandbox


def early_game(sandbox, p=0.56, bid="0.48", ask="0.49", **options):
    return sandbox.game(p, bid, ask, hours=30, **options)


def resting(sandbox):
    return [(order.price, order.remaining) for order in sandbox.exchange.orders if order.remaining]


def cancel_reasons(sandbox):
    return [entry.reason for entry in sandbox.entries(entries.Cancellation, mode="live")]


def requests(sandbox, method, path):
    return [each for each in sandbox.exchange.requests if each.method == method and path in each.url.path]


def test_bid_is_post_only_judged_on_the_maker_fee_and_reserved_at_the_takers(maker):
    game = early_game(maker, 0.535)  # 2.75 points at the ask.
    maker.tick()
    (sent,) = (json.loads(request.content) for request in requests(maker, *CREATE))
    # 0.25 x (0.535 - 0.4844) / (1 - 0.4844) x $1,000 / 0.4844 is 50.6 contracts.
    assert (sent["post_only"], sent["price"], sent["count"]) == (True, "0.4800", "50.00")
    assert sent["expiration_time"] == (game.game.start - timedelta(hours=12)).timestamp()
    (intent,) = maker.entries(entries.Intent, mode="live")
    assert (intent.fee, intent.edge) == (D("0.0044"), D("0.0506"))
    assert maker.orders()[0].commitment == 50 * D("0.4975")
    maker.exchange.fill(maker.exchange.orders[0].id)
    maker.tick()
    (fill,) = maker.entries(entries.Fill, mode="live")
    assert (fill.taker, fill.fee, fill.overcharged) == (False, D("0.2184"), False)
    maker.assert_agrees_with_exchange()


@pytest.mark.parametrize(
    ("p", "bid", "ask", "price"),
    [
        (0.56, "0.46", "0.50", "0.47"),
        (0.52, "0.46", "0.50", "0.46"),  # A cent more would leave too little edge.
        (0.51, "0.46", "0.50", None),
        (0.42, "0.50", "0.51", "0.49"),  # For NO.
        (0.12, "0.04", "0.05", None),  # Below min_price.
        (0.64, "0.48", "0.49", None),  # Above max_edge at the bid, though not at the ask.
        (0.56, "0.40", "0.49", None),  # Too wide.
    ],
)
def test_price_is_the_best_bid_or_a_cent_inside_a_wider_spread(maker, p, bid, ask, price):
    early_game(maker, p, bid, ask)
    maker.tick()
    maker.tick()
    assert [order.price for order in maker.exchange.orders] == ([D(price)] if price else [])


def test_series_with_no_maker_fee_is_judged_on_the_price_alone(maker):
    early_game(maker, 0.53, fees=FeeTerms("quadratic", D(1)))
    maker.tick()
    (intent,) = maker.entries(entries.Intent, mode="live")
    assert (intent.fee, intent.edge) == (0, D("0.05"))
    maker.verify()


def test_nothing_is_posted_in_the_last_twelve_hours(maker):
    maker.game(0.56, "0.48", "0.49", hours=11)
    maker.tick()
    assert not maker.exchange.orders


def test_caps_count_a_bid_at_the_most_that_it_could_cost(maker):
    early_game(maker, 0.63)
    maker.tick()
    maker.restart(trader_protocol='live_portfolio = "maker"\ngame_cap = 0.02')
    maker.tick()
    assert resting(maker) == [(D("0.48"), 40)]  # $20 at 0.4975. At the maker's fee it would be 41.


def test_bid_keeps_its_place_through_a_cent_either_way_and_never_outbids_itself(maker):
    game = early_game(maker, 0.56, "0.46", "0.50")
    for bid, ask in ("0.46", "0.50"), ("0.46", "0.50"), ("0.47", "0.50"), ("0.46", "0.48"):
        maker.quote(game.home, bid, ask)
        maker.tick()
    assert [(order.price, order.state) for order in maker.exchange.orders] == [
        (D("0.47"), OrderState.RESTING)
    ]


def test_outbid_order_follows_a_rising_market_no_more_than_three_cents(maker):
    game = early_game(maker, 0.62)
    for cents in range(48, 57):
        maker.quote(game.home, f"0.{cents}", f"0.{cents + 1}")
        maker.tick()
    assert [order.price for order in maker.exchange.orders] == [D("0.48"), D("0.50")]
    assert [price for price, _ in resting(maker)] == [D("0.50")]
    assert cancel_reasons(maker) == ["outbid"]


def test_outbid_order_is_not_replaced_until_its_cancel_is_confirmed(maker):
    game = early_game(maker, 0.60)
    maker.tick()
    maker.quote(game.home, "0.50", "0.51")
    maker.kalshi.inject(status(500), *CANCEL, times=None)
    maker.tick()
    assert len(maker.exchange.orders) == 1


@pytest.mark.parametrize(
    ("news", "reason"),
    [
        (lambda sandbox, game: sandbox.believe(game, 0.52), "no_edge"),
        (
            lambda sandbox, game: game.game.name_starter(game.game.matchup.home.club, 9_000_001),
            "starter_changed",
        ),
        (lambda sandbox, game: sandbox.quote(game.home, "0.45", "0.49"), "market_fell"),
    ],
)
def test_bid_is_pulled_on_news_and_not_posted_again(maker, news, reason):
    game = early_game(maker)
    maker.tick()
    news(maker, game)
    maker.tick()
    maker.restart()
    maker.tick()
    assert (len(maker.exchange.orders), resting(maker), cancel_reasons(maker)) == (1, [], [reason])
    maker.verify()


def test_bid_that_a_falling_market_filled_is_not_added_to(maker):
    game = early_game(maker)
    maker.tick()
    maker.quote(game.home, "0.44", "0.45")
    maker.tick()
    assert [order.state for order in maker.exchange.orders] == [OrderState.FILLED]


def test_fall_is_seen_in_the_other_clubs_contract_when_the_bids_own_is_halted(maker):
    game = early_game(maker)
    maker.tick()
    maker.exchange.set_status(game.home, "inactive")
    maker.quote(game.away, "0.55", "0.56")
    maker.tick()
    maker.tick()
    assert (len(maker.exchange.orders), resting(maker)) == (1, [])


def test_bid_that_would_cross_on_arrival_is_refused_and_buys_nothing(maker):
    game = early_game(maker)

    def market_moves(app, request):
        maker.quote(game.home, "0.47", "0.48")
        return app(request)

    maker.kalshi.inject(market_moves, *CREATE)
    report = maker.tick()
    (rejection,) = maker.entries(entries.Rejection, mode="live")
    assert (rejection.reason, maker.exchange.fills, report.failures) == ("would_cross", [], [])
    maker.tick()
    assert [price for price, _ in resting(maker)] == [D("0.47")]


def test_bid_whose_reply_was_lost_is_adopted_and_not_posted_twice(maker):
    early_game(maker)
    maker.kalshi.inject(lost_reply, *CREATE)
    maker.tick()
    maker.tick()
    assert [order.state for order in maker.orders()] == [OrderState.RESTING]
    assert len(maker.exchange.orders) == 1


def test_fill_of_a_bid_at_the_takers_fee_is_marked_as_overcharged(maker):
    game = early_game(maker)

    def fee_rises(app, request):
        maker.exchange.event_fees[game.event] = FeeTerms("quadratic_with_maker_fees", D(4))
        return app(request)

    maker.kalshi.inject(fee_rises, *CREATE)
    maker.tick()
    maker.exchange.fill(maker.exchange.orders[0].id)
    maker.tick()
    assert [fill.overcharged for fill in maker.entries(entries.Fill, mode="live")] == [True]


@pytest.fixture
def paper(direct_sandbox):
    direct_sandbox.restart(trader_bankroll=1000, trader_live=None)
    return direct_sandbox


def sell(sandbox, game, count):
    sandbox.clock.sleep(1)
    sandbox.exchange.trade(game.home, Side.NO, D("0.48"), count)


def test_paper_bid_fills_once_the_thousand_ahead_have_traded_even_across_a_restart(paper):
    game = early_game(paper)
    early_game(paper, 0.485)
    paper.tick()
    assert not requests(paper, *TRADES)
    sell(paper, game, 990)
    paper.tick()
    assert paper.held("paper/maker") == {}
    paper.restart()
    sell(paper, game, 17)
    paper.tick()
    paper.tick()
    assert paper.held("paper/maker") == {game.home: 7}
    assert [request.url.params["ticker"] for request in requests(paper, *TRADES)] == [game.home] * 3
    assert set(paper.exchange.methods) == {"GET"}
    paper.verify()


@pytest.mark.parametrize("fault", [status(404), status(429), status(200, {"trades": 3}), hang()])
def test_trades_that_cannot_be_read_fail_no_tick_and_count_later(paper, fault):
    game = early_game(paper)
    paper.tick()
    sell(paper, game, 1005)
    paper.kalshi.inject(fault, *TRADES, times=None)
    assert not paper.tick().failures
    assert paper.held("paper/maker") == {}
    paper.kalshi.heal()
    paper.tick()
    assert paper.held("paper/maker") == {game.home: 5}


def test_tick_reads_the_trades_of_a_limited_number_of_markets_and_leaves_none_out_for_good(
    paper, monkeypatch
):
    monkeypatch.setattr("trader.engine.public_trades.MARKETS_IN_A_TICK", 2)
    games = [early_game(paper) for _ in range(3)]
    for _ in range(6):
        paper.tick()
    asked = [request.url.params["ticker"] for request in requests(paper, *TRADES)]
    assert (len(asked), set(asked)) == (10, {game.home for game in games})


def thin_game(sandbox, bid="0.35"):
    game = sandbox.game(0.50, bid, "0.36")
    asks = [(1 - D(ask), D(5)) for ask in ("0.36", "0.38", "0.41", "0.42")]
    sandbox.exchange.set_book(game.home, Book.of([(D(bid), D(100))], asks))
    return game


@pytest.mark.parametrize("key", ["live", "paper/strict"])
def test_thin_book_is_swept_within_max_spread_of_the_bid_and_the_rest_waits_at_the_best_ask(taker, key):
    game = thin_game(taker)
    taker.tick()
    taker.tick()
    # The target is at 0.41: 0.25 x (0.5 - 0.427) / (1 - 0.427) x $1,000 / 0.427 is 74.6 contracts.
    assert [(order.price, order.filled, order.pending) for order in taker.orders(key)][:2] == [
        (D("0.41"), 15, 0),
        (D("0.36"), 0, 59),
    ]
    assert taker.held(key) == {game.home: 15}
    assert resting(taker) == [(D("0.36"), 59)]
    taker.assert_agrees_with_exchange()


@pytest.mark.parametrize("reply_is_lost", [False, True])
def test_sweep_that_finds_the_offers_gone_does_not_rest_at_its_limit(taker, reply_is_lost):
    game = thin_game(taker)

    def offers_vanish(app, request):
        taker.exchange.set_book(game.home, book("0.35", "0.45"))
        return lost_reply(app, request) if reply_is_lost else app(request)

    taker.kalshi.inject(offers_vanish, *CREATE)
    for _ in range(1 + reply_is_lost):
        taker.tick()
    assert cancel_reasons(taker) == ["not_taken"]
    assert all(price <= D("0.36") for price, _ in resting(taker))


def test_max_bet_limits_the_dollars_on_each_bet_with_fees_over_any_number_of_ticks(taker):
    taker.restart(trader_protocol="max_bet = 10")
    games = [taker.game(0.62), taker.game(0.62)]
    taker.tick()
    taker.tick(hours=1)
    assert taker.held() == {game.home: 19 for game in games}  # 20 would cost $10.35.
    assert {intent.bound for intent in taker.entries(entries.Intent, mode="live")} == {"max_bet"}


def test_lowering_max_bet_cancels_a_resting_order_that_is_over_it(maker):
    early_game(maker)
    maker.tick()
    maker.restart(trader_protocol='live_portfolio = "maker"\nmax_bet = 5')
    maker.tick()
    assert (cancel_reasons(maker), resting(maker)) == (["max_bet"], [(D("0.48"), 10)])


def test_live_rule_in_words_names_posting_and_max_bet():
    said = state_live_rule(load_rule('live_portfolio = "maker"; max_bet = 25').rules, D(1000))
    assert "on post-only bids" in said
    assert "until 720 minutes before" in said
    assert "its caps are $25.00 on one bet, $100.00 on one game" in said
