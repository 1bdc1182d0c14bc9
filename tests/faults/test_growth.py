"""What is kept when books never stop moving, and what is refused when a feed sends too much."""

import gc
import gzip
import tracemalloc
from datetime import timedelta
from decimal import Decimal as D

import httpx
import pytest
import sqlalchemy as sa

from db import schema
from strategy.accounting import entries
from tests.sandbox import CREATE, NOON, Sandbox
from tests.trader.simulator import faults
from trader.engine.session import Session
from trader.research.quotes import Quote, store

HUGE = "X" * 1_100_000
SCHEDULE, EVENTS, BOOKS = (("GET", path) for path in ("/schedule", "/events", "/orderbooks"))


def rows(sandbox, query):
    with sandbox.daemon.database.reading() as connection:
        return connection.execute(query).all()


def test_reasons_that_flip_are_each_entered_once_even_across_an_outage(direct_sandbox):
    sandbox = direct_sandbox
    game = sandbox.game(0.53)
    for bid in ["0.48", "0.40"] * 3:
        sandbox.quote(game.home, bid, "0.50")
        sandbox.tick()
        sandbox.mlb.inject(faults.status(404), *SCHEDULE)
        sandbox.tick()
    assert [skip.reason for skip in sandbox.entries(entries.SkipEntry, mode="live")] == ["no_edge", "wide"]


def test_old_quotes_are_thinned_to_each_hours_last_and_each_orders_and_imports_stay(database_url):
    with Sandbox(database_url, over_http=False) as sandbox:
        game = sandbox.game(0.57, hours=3)
        imported = [Quote(NOON + timedelta(seconds=n), game.home, D("0.1"), D("0.2")) for n in (1, 2)]
        store(sandbox.daemon.database, imported)
        for ask in ("0.59", "0.50", "0.58", "0.57", "0.58", "0.59", "0.60"):
            sandbox.quote(game.home, D(ask) - D("0.01"), ask)
            sandbox.tick(minutes=14)
        table = schema.quotes
        asks = sa.select(table.c.ask).where(table.c.ticker == game.home).order_by(table.c.at)
        sandbox.tick(hours=20)
        assert len(rows(sandbox, asks)) == 9
        sandbox.tick(hours=5)
        sandbox.tick()
        ordered = {intent.at for intent in sandbox.entries(entries.Intent)}
        assert len(ordered) == 1
        assert [ask for (ask,) in rows(sandbox, asks)] == list(map(D, ("0.2", "0.2", "0.50", "0.57", "0.60")))


def packed(encoding, body, status=200, **headers):
    return lambda app, request: httpx.Response(
        status, content=iter([body]), headers={"Content-Encoding": encoding, **headers}
    )


@pytest.fixture(scope="module")
def bomb():
    return gzip.compress(bytes(2**27), 1)


@pytest.mark.parametrize("kind", ["stacked", "single", "redirect", "values"])
def test_reply_that_unpacks_without_end_is_refused_in_little_memory(direct_sandbox, bomb, kind):
    sandbox = direct_sandbox
    sandbox.tick()
    fault, words = {
        "stacked": (packed("gzip, gzip", gzip.compress(bomb)), "encoding that was not asked for"),
        "single": (packed("gzip", bomb), "over the limit"),
        "redirect": (packed("gzip", bomb, 302, Location="/api/v1/nowhere"), "404"),
        "values": (faults.status(200, b'{"dates":[' + b"{}," * 2_000_000 + b"{}]}"), "values"),
    }[kind]
    sandbox.mlb.inject(fault, *SCHEDULE)
    tracemalloc.start()
    try:
        report = sandbox.tick()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert words in report.failures[0].message
    assert peak < 2**26


def junk_games(count):
    def edit(reply):
        reply["dates"] = [
            {"date": f"2026-04-{day}", "games": [{"gamePk": 100_000 * day + n} for n in range(count)]}
            for day in range(11, 21)
        ]

    return edit


def junk_events(reply):
    reply["events"] = [{"event_ticker": f"E{n}"} for n in range(50_000)]


def junk_markets(event):
    event["markets"] = [event["markets"][0] | {"ticker": f"{event['event_ticker']}-{n}"} for n in range(4000)]


def in_events(change):
    return lambda reply: [change(event) for event in reply["events"]]


def in_markets(**fields):
    return in_events(lambda event: [market.update(fields) for market in event["markets"]])


def in_starters(name):
    return lambda reply: reply["dates"][0]["games"][0]["teams"]["home"]["probablePitcher"].update(
        fullName=name
    )


def in_books(price, size):
    return lambda reply: [
        book["orderbook_fp"].update(no_dollars=[[price, size]]) for book in reply["orderbooks"]
    ]


JUNK = {
    "50,000 games": (SCHEDULE, junk_games(5000)),
    "500 games": (SCHEDULE, junk_games(50)),
    "long name": (SCHEDULE, in_starters(HUGE)),
    "name with a NUL": (SCHEDULE, in_starters("A\0B")),
    "long gamePk": (SCHEDULE, lambda reply: reply["dates"][0]["games"][0].update(gamePk=10**4000)),
    "50,000 events": (EVENTS, junk_events),
    "4,000 markets": (EVENTS, in_events(junk_markets)),
    "long ticker": (EVENTS, in_markets(ticker=HUGE)),
    "long event ticker": (EVENTS, in_events(lambda event: event.update(event_ticker=HUGE))),
    "long title": (EVENTS, in_events(lambda event: event.update(title=HUGE))),
    "huge strike": (EVENTS, in_markets(floor_strike="1e999998")),
    "huge shard": (EVENTS, in_markets(exchange_index=10**100)),
    "long price": (BOOKS, in_books("0.5" + "0" * 100_000 + "1", "10.00")),
    "long size": (BOOKS, in_books("0.5000", "10." + "1" * 100_000)),
    "tiny size": (BOOKS, in_books("0.5000", "1e-999998")),
}  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("junk", JUNK)
def test_junk_leaves_nothing_permanent_and_the_next_good_reply_is_traded(direct_sandbox, junk):
    sandbox, (request, edit) = direct_sandbox, JUNK[junk]
    game = sandbox.game()
    service = sandbox.mlb if request is SCHEDULE else sandbox.kalshi
    service.inject(faults.rewrite(edit), *request, times=None)
    report = sandbox.tick()
    assert bool(report.failures) == (junk != "long title")
    assert all(len(failure.message) < 1000 for failure in report.failures)
    service.heal()
    assert (sandbox.tick(minutes=11).failures, sandbox.held()) == ([], {game.home: 5})
    bodies = [body for (body,) in rows(sandbox, sa.select(schema.ledger.c.body))]
    assert (len(bodies) < 80, max(map(len, bodies)) < 5000) == (True, True)
    assert not any(b"X" * 400 in body for (body,) in rows(sandbox, sa.select(schema.state.c.body)))
    sandbox.verify()


def test_tick_whose_order_failed_is_not_kept_in_memory(direct_sandbox):
    def sessions():
        gc.collect()
        return sum(isinstance(each, Session) for each in gc.get_objects())

    before = sessions()
    direct_sandbox.game()
    direct_sandbox.kalshi.inject(faults.status(500), *CREATE)
    assert direct_sandbox.tick().failures
    assert sessions() <= before
