from decimal import Decimal as D

from markets.book import Book
from markets.contract import Side

BOOK = Book.of(
    [(D("0.48"), D(5)), (D("0.50"), D(2)), (D("0.53"), D(0))], [(D("0.40"), D(9)), (D("0.46"), D(3))]
)


def test_an_ask_is_the_other_sides_bid_and_the_best_comes_first():
    assert (BOOK.bid(Side.YES), BOOK.ask(Side.YES)) == (D("0.50"), D("0.54"))
    assert (BOOK.bid(Side.NO), BOOK.ask(Side.NO)) == (D("0.46"), D("0.50"))
    assert BOOK.asks(Side.YES) == [(D("0.54"), 3), (D("0.60"), 9)]


def test_empty_side_has_no_price():
    assert (Book().bid(Side.YES), Book().ask(Side.YES), Book().asks(Side.NO)) == (None, None, [])


def test_taking_out_our_orders_drops_the_levels_that_were_only_ours():
    ours = {D("0.50"): D(7), D("0.48"): D("1.5"), D("0.10"): D(1)}
    assert BOOK.without(Side.YES, ours) == Book(((D("0.48"), D("3.5")),), BOOK.no)
