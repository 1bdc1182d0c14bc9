from datetime import timedelta
from decimal import Decimal as D

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from markets.book import Book
from markets.contract import Side
from markets.matching import Engine
from markets.orders import OrderState
from tests.markets.kalshi.sandbox import HOME, START, book, order

prices = st.integers(44, 56).map(lambda cents: D(cents) / 100)
counts = st.integers(1, 3000).map(lambda hundredths: D(hundredths) / 100)
levels = st.dictionaries(prices, counts, max_size=4).map(dict.items)
books = st.builds(Book.of, levels, levels)
requests = st.builds(order, prices, counts, st.sampled_from(Side))


def test_order_takes_each_level_at_its_own_price_and_rests_the_remainder():
    deep = Book.of([], [(D("0.50"), D(3)), (D("0.49"), D("2.5")), (D("0.40"), D(99))])
    ticket, fills = Engine().place("a", order("0.51"), deep, START)
    assert [(fill.price, fill.count, fill.taker) for fill in fills] == [
        (D("0.50"), 3, True),
        (D("0.51"), 2.5, True),
    ]
    assert (ticket.state, ticket.remaining) == (OrderState.RESTING, D("4.5"))


def test_resting_order_fills_at_its_own_price_only_when_the_market_goes_through_it():
    engine = Engine()
    engine.place("a", order("0.40"), book(), START)
    assert not engine.quote(HOME, book("0.38", "0.40"), START)
    (fill,) = engine.quote(HOME, book("0.30", "0.35"), START)
    assert (fill.price, fill.count, fill.taker, fill.fee) == (D("0.40"), 10, False, D("0.042"))


def test_better_priced_order_fills_first():
    engine = Engine()
    for name, price in ("low", "0.40"), ("high", "0.45"):
        engine.place(name, order(price), book(), START)
    fills = engine.quote(HOME, book("0.30", "0.35", size="12"), START)
    assert [(fill.order_id, fill.count) for fill in fills] == [("high", 10), ("low", 2)]


def test_expired_order_does_not_fill():
    engine, late = Engine(), order().expires + timedelta(seconds=1)
    ticket, _ = engine.place("a", order("0.40"), book(), START)
    assert not engine.quote(HOME, book("0.30", "0.35"), late)
    assert engine.expire(late) == [ticket]
    assert (ticket.state, engine.cancel("a")) == (OrderState.CANCELLED, None)


def test_market_with_nothing_left_in_it_is_forgotten():
    engine = Engine()
    engine.place("a", order("0.50"), book(), START)
    engine.quote(HOME, Book(), START)
    assert engine == Engine()


@given(books, st.lists(requests, max_size=8))
def test_displayed_size_is_bought_once_however_often_it_is_shown(shown, orders):
    engine, fills = Engine(), []
    for number, request in enumerate(orders):
        fills += engine.place(str(number), request, shown, START)[1]
        assert not engine.quote(HOME, shown, START)
    for side in Side:
        for ask, size in shown.asks(side):
            assert sum(fill.count for fill in fills if (fill.side, fill.price) == (side, ask)) <= size


@given(st.lists(books | requests | st.integers(0, 9), max_size=20))
def test_no_run_of_books_orders_cancels_and_restarts_overfills_or_overpays(steps):
    engine, shown, orders, fills, cancelled = Engine(), Book(), {}, [], {}
    for step in steps:
        engine = msgspec.json.decode(msgspec.json.encode(engine), type=Engine)
        if isinstance(step, Book):
            shown = step
            fills += engine.quote(HOME, shown, START)
        elif isinstance(step, int):
            cancelled[str(step)] = engine.cancel(str(step)) or cancelled.get(str(step), 0)
        else:
            name = str(len(orders))
            orders[name] = step
            fills += engine.place(name, step, shown, START)[1]
    assert len({fill.id for fill in fills}) == len(fills)
    for name, request in orders.items():
        own = [fill for fill in fills if fill.order_id == name]
        resting = engine.resting[name].remaining if name in engine.resting else 0
        assert all(fill.price <= request.price and fill.count > 0 and fill.fee >= 0 for fill in own)
        assert sum(fill.count for fill in own) + resting + cancelled.get(name, 0) == request.count
