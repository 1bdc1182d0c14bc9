"""When a resting order's turn comes. Unless a test says otherwise it bids 0.48 for 10, behind 100."""

from datetime import timedelta
from decimal import Decimal as D

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.evidence.queues import join_bids
from markets.book import Book
from markets.contract import Side
from markets.matching import Engine
from markets.queue import Trade
from tests.markets.kalshi.sandbox import HOME, START, book, order


def at(seconds):
    return START + timedelta(seconds=seconds)


def sale(seconds, count, price="0.48", taker=Side.NO):
    return Trade(at(seconds), taker, D(price), D(count))


@pytest.fixture
def engine():
    engine = Engine()
    engine.place("a", order("0.48"), book(), START)
    return engine


def bought(engine, seconds, trades, shown=None):
    return sum(fill.count for fill in engine.quote(HOME, shown or book(), at(seconds), trades))


def test_order_fills_as_the_maker_only_after_the_size_ahead_has_traded(engine):
    assert bought(engine, 60, [sale(10, 60), sale(20, 40)]) == 0
    (fill,) = engine.quote(HOME, book(), at(120), [sale(70, "2.5")])
    assert (fill.count, fill.price, fill.taker, fill.fee) == (D("2.5"), D("0.48"), False, D("0.011"))


def test_bid_for_no_is_filled_by_buyers_of_yes_at_the_mirrored_price():
    engine = Engine()
    engine.place("a", order("0.50", side=Side.NO), book("0.48", "0.50"), START)
    assert bought(engine, 60, [sale(10, 500, "0.50"), sale(20, 104, "0.50", Side.YES)]) == 4


@pytest.mark.parametrize(
    "trade", [sale(10, 500, taker=Side.YES), sale(10, 500, "0.49"), sale(0, 500), sale(61, 500)]
)
def test_purchase_or_sale_at_a_higher_price_or_before_the_order_or_in_the_future_fills_nothing(engine, trade):
    assert bought(engine, 60, [trade]) == 0


def test_sale_below_the_order_fills_it_at_its_own_price_by_that_size(engine):
    (fill,) = engine.quote(HOME, book(), at(60), [sale(10, 3, "0.47")])
    assert (fill.count, fill.price) == (3, D("0.48"))


def test_order_inside_the_spread_has_nobody_ahead():
    engine = Engine()
    engine.place("a", order("0.49"), book(), START)
    assert bought(engine, 60, [sale(10, 4)]) == 4


def test_trade_that_is_listed_again_after_a_restart_counts_once(engine):
    trades = [sale(10, 52), sale(10, 52)]
    assert bought(engine, 60, trades) == 4
    assert bought(msgspec.json.decode(msgspec.json.encode(engine), type=Engine), 120, trades) == 0


def test_queue_shrinks_to_what_the_book_shows_and_does_not_grow_with_later_bids(engine):
    bought(engine, 60, [], book(size="20"))
    bought(engine, 120, [], book(size="900"))
    assert bought(engine, 180, [sale(130, 23)]) == 3


def test_trade_that_the_book_showed_before_it_was_listed_is_not_counted_twice(engine):
    bought(engine, 60, [], book(size="10"))
    assert bought(engine, 120, [sale(59, 90)], book(size="10")) == 0


def test_trades_that_could_not_be_read_are_asked_for_again_and_fill_later(engine):
    assert bought(engine, 60, None, book("0.47")) == 0
    assert engine.trades_wanted() == {HOME: START}
    assert bought(engine, 120, [sale(30, 106)], book("0.47")) == 6


def test_two_orders_at_one_price_share_a_sale_in_turn(engine):
    engine.place("b", order("0.48"), book(), START)
    fills = engine.quote(HOME, book(), at(60), [sale(10, 113)])
    assert [(fill.order_id, fill.count) for fill in fills] == [("a", 10), ("b", 3)]


@given(st.lists(st.tuples(st.integers(1, 60), st.booleans()), max_size=12))
def test_however_often_trades_are_read_the_order_buys_only_what_was_sold_beyond_its_queue(steps):
    engine, trades, total = Engine(), [], 0
    engine.place("a", order("0.48", "500"), book(), START)
    for second, (count, is_read) in enumerate(steps, 1):
        trades.append(sale(second, count))
        total += bought(engine, second, trades if is_read else None)
    total += bought(engine, 60, trades)
    assert total == min(500, max(0, sum(count for count, _ in steps) - 100))


def test_market_with_no_resting_order_wants_no_trades(engine):
    engine.cancel("a")
    engine.quote(HOME, Book(), at(60))
    assert engine.trades_wanted() == {}


@pytest.mark.slow
def test_on_real_books_and_trades_fills_lie_within_what_every_message_allows(shared):
    prices = shared / "data/prices"
    bids = list(join_bids(prices / "kalshi_nba_books_and_trades.csv.gz", prices / "kalshi_nba_markets.csv"))
    assert [bid for bid in bids if not bid.least <= bid.filled <= bid.most] == []
    assert 0 < sum(bid.filled > 0 for bid in bids) < len(bids) / 2
