from datetime import timedelta
from decimal import Decimal

import pytest

from markets.book import Book
from markets.fees import FeeTerms
from markets.kalshi.history import Candle, candles, settled_contracts
from markets.skips import Reason
from tests.markets.kalshi.sandbox import AWAY, EVENT, FEES, HOME, SERIES, START, book, contract
from tests.trader.simulator.faults import rewrite, status
from wire.errors import FeedError


def edit_first(kalshi, path, key, **fields):
    kalshi.faults.inject(rewrite(lambda body: body[key][0].update(fields)), path=path)


def test_listing_gives_back_what_was_listed_with_each_events_own_fees(kalshi):
    dearer = contract(
        "KXMLBGAME-OTHER-9",
        fees=FeeTerms("quadratic", Decimal("1.1")),
        label="Over 8.5",
        title="A vs B",
        strike=Decimal("8.5"),
        strike_type="greater",
        active=False,
    )
    kalshi.exchange.list_contract(dearer)
    kalshi.exchange.page_size = 1
    assert kalshi.venue.listing(SERIES).contracts == [contract(HOME), contract(AWAY), dearer]


def test_series_with_no_events_costs_one_request(kalshi):
    assert not kalshi.venue.listing("KXMLBKS").contracts
    assert kalshi.paths == ["/events"]


def test_failed_page_fails_the_listing(kalshi):
    kalshi.exchange.list_contract(contract("KXMLBGAME-OTHER-SD"))
    kalshi.exchange.page_size = 1
    kalshi.faults.inject(status(500), path="/events", skip=1, times=None)
    with pytest.raises(FeedError):
        kalshi.venue.listing(SERIES)


def test_bad_market_and_bad_event_do_not_spoil_the_rest(kalshi):
    def spoil(body):
        del body["events"][0]["markets"][0]["status"]
        body["events"][0]["markets"].append(None)
        body["events"].append({"event_ticker": "BAD"})

    kalshi.faults.inject(rewrite(spoil), path="/events")
    listing = kalshi.venue.listing(SERIES)
    assert [listed.ticker for listed in listing.contracts] == [AWAY]
    assert listing.unreadable.keys() == {HOME, EVENT, "BAD"}
    assert listing.unreadable[HOME].detail == "status: Field required"


@pytest.mark.parametrize(
    ("override", "fees"),
    [(None, FEES), (0, FeeTerms(FEES.kind, Decimal(0))), (-1, None), ("double", None), (float("nan"), None)],
)
def test_unreadable_fee_override_is_unknown_fees_never_the_series_own(kalshi, override, fees):
    edit_first(kalshi, "/events", "events", fee_multiplier_override=override)
    assert kalshi.venue.listing(SERIES).contracts[0].fees == fees


@pytest.mark.parametrize(
    "bids",
    [
        None,
        {"yes_dollars": []},
        {"yes": [[48, 100]], "no": [[50, 100]]},
        *(
            {"yes_dollars": [[price, "1"]], "no_dollars": []}
            for price in ("0", "1.00", "48", "NaN", "", None)
        ),
        *(
            {"yes_dollars": [["0.5", size]], "no_dollars": []}
            for size in ("-1", "NaN", "Infinity", "1e99", [])
        ),
    ],
)
def test_unreadable_book_is_a_skip_for_that_market_alone(kalshi, bids):
    edit_first(kalshi, "/orderbooks", "orderbooks", orderbook_fp=bids)
    books = kalshi.venue.books([AWAY, HOME])
    assert (books[AWAY].reason, books[HOME]) == (Reason.UNREADABLE_BOOK, book())


def test_empty_book_and_missing_book_are_told_apart(kalshi):
    kalshi.exchange.set_book(HOME, Book())
    books = kalshi.venue.books([HOME, "UNLISTED"])
    assert (books[HOME], books["UNLISTED"].reason) == (Book(), Reason.NO_BOOK)


def test_failed_batch_costs_only_its_hundred_books(kalshi):
    tickers = [f"KXMLBGAME-MANY-{number:03}" for number in range(250)]
    for ticker in tickers:
        kalshi.exchange.list_contract(contract(ticker), book())
    kalshi.faults.inject(status(400), skip=1)
    books = kalshi.venue.books(tickers)
    assert [ticker for ticker in tickers if books[ticker] != book()] == tickers[100:200]
    assert books[tickers[100]].reason is Reason.NO_BOOK
    assert len(kalshi.paths) == 2


@pytest.mark.parametrize(
    ("state", "result", "value", "paid"),
    [
        ("finalized", "yes", "1.0000", 1),
        ("finalized", "no", "0.0000", 0),
        ("finalized", "scalar", "0.4700", Decimal("0.47")),
        ("determined", "yes", "1.0000", None),
        ("finalized", "yes", "0.0000", None),
        ("finalized", "", "1.0000", None),
        ("finalized", "void", "0.5000", None),
        ("finalized", "scalar", "47", None),
        ("finalized", "scalar", "", None),
        ("finalized", "no", None, 0),
    ],
)
def test_only_a_finalized_and_consistent_market_has_a_settlement(kalshi, state, result, value, paid):
    edit_first(kalshi, "/markets", "markets", status=state, result=result, settlement_value_dollars=value)
    assert kalshi.venue.lookup([HOME])[HOME].settlement == paid


def test_lookup_asks_the_archive_only_for_what_the_live_tier_lacks(kalshi):
    kalshi.exchange.settle(HOME, 1)
    assert kalshi.venue.lookup([HOME, AWAY]).keys() == {HOME, AWAY}
    assert kalshi.paths == ["/markets"]
    kalshi.clock.time += timedelta(days=90)
    found = kalshi.venue.lookup([HOME, AWAY, "UNLISTED"])
    assert found.keys() == {HOME, AWAY}
    assert (found[HOME].settlement, found[HOME].settled_at, found[HOME].series) == (1, START, SERIES)


def test_archive_being_down_does_not_hold_up_other_settlements(kalshi):
    kalshi.exchange.settle(HOME, 0)
    kalshi.faults.inject(status(500), path="/historical", times=None)
    assert kalshi.venue.lookup([HOME, "UNLISTED"])[HOME].settlement == 0


@pytest.mark.parametrize(("paused", "trading"), [(3, {0, 1, 2}), (0, {1, 2, 3}), (None, set())])
def test_each_shard_has_its_own_status(kalshi, paused, trading):
    kalshi.exchange.pause(paused)
    assert set(kalshi.venue.trading_shards()) == trading


@pytest.mark.parametrize("active", [True, False])
def test_without_shard_statuses_the_top_level_speaks_for_all(kalshi, active):
    kalshi.faults.inject(status(200, {"exchange_active": True, "trading_active": active}))
    assert (3 in kalshi.venue.trading_shards()) is active


def test_status_that_contradicts_itself_stops_trading(kalshi):
    kalshi.faults.inject(rewrite(lambda body: body.update(trading_active=False)))
    assert not kalshi.venue.trading_shards()


def test_history_comes_from_both_tiers(kalshi):
    kalshi.exchange.keeps_candles = True
    for ticker in (HOME, AWAY):
        kalshi.exchange.set_book(ticker, book("0.40", "0.42"))
        kalshi.exchange.set_book(ticker, Book(yes=book().yes))
    kalshi.exchange.settle(HOME, 1)
    kalshi.clock.time += timedelta(days=90)
    kalshi.exchange.settle(AWAY, 0)
    settled = settled_contracts(kalshi.client, SERIES)
    assert {past.ticker: past.settlement for past in settled} == {HOME: 1, AWAY: 0}
    for past in settled:
        assert candles(kalshi.client, past, START, START) == [Candle(START, Decimal("0.48"), None)]
