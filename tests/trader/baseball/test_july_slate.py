"""Kalshi's real slate of 10 July 2026, over HTTP, with that day's books and PARTIAL feeds of the season."""

import gzip
import json
import os
from collections import Counter, defaultdict
from contextlib import closing
from datetime import UTC, datetime

import httpx
import pytest

from benchmarks.partial_season import partial_league, played
from db.ledger import read_entries, verify_stored
from markets.skips import Reason
from strategy.accounting.entries import Intent
from trader.engine.daemon import Daemon
from trader.engine.slate import SLATE
from trader.settings import Settings
from trader.simulator.server import Router, Server
from wire.clock import ManualClock

CAPTURED = datetime(2026, 7, 10, 19, 23, 2, tzinfo=UTC)
FIRST_BOOKS = "2026-07-10T19:55"
"""The collector's nearest sweep, half an hour after the listing and hours before any first pitch."""
PLAYED_A_DAY_LATE = "KXMLBGAME-26JUL101840MILPIT"


class CapturedKalshi:
    """The captured markets, grouped into the events that the client asks for."""

    def __init__(self, shared):
        def capture(name):
            return json.loads((shared / "kalshi" / "captures" / name).read_bytes())

        self.markets = capture("mlb/game_markets_open_full_slate.json")["markets"]
        nested = defaultdict(list)
        for market in self.markets:
            nested[market["event_ticker"]].append(market)
        events = [
            {"event_ticker": event, "series_ticker": "KXMLBGAME", "markets": markets}
            for event, markets in nested.items()
        ]
        self.replies = {
            "/events": {"events": events, "cursor": ""},
            "/markets": {"markets": self.markets, "cursor": ""},
            "/series/KXMLBGAME": capture("series/KXMLBGAME.json"),
            "/exchange/status": capture("exchange/status.json"),
        }
        with gzip.open(shared / "data" / "prices" / "kalshi_mlb_depth.jsonl.gz") as file:
            rows = (row for row in map(json.loads, file) if row["observed_at"].startswith(FIRST_BOOKS))
            self.books = {row["ticker"]: row for row in rows}
        self.methods = set()

    def __call__(self, request):
        self.methods.add(request.method)
        path, query = request.url.path.removeprefix("/kalshi"), request.url.params
        if path == "/markets/orderbooks":
            return httpx.Response(200, json={"orderbooks": list(map(self.book, query.get_list("tickers")))})
        if query.get("series_ticker", "KXMLBGAME") != "KXMLBGAME":
            return httpx.Response(200, json={"events": [], "cursor": ""})
        return httpx.Response(200, json=self.replies[path])

    def book(self, ticker):
        sides = {
            f"{side}_dollars": [
                [f"{price:.4f}", f"{size:.2f}"] for price, size in self.books[ticker][f"{side}_bids"]
            ]
            for side in ("yes", "no")
        }
        return {"ticker": ticker, "orderbook_fp": sides}


@pytest.mark.slow
def test_real_july_slate_is_linked_priced_and_traded_on_paper(shared):
    kalshi, league = CapturedKalshi(shared), partial_league(shared, CAPTURED)
    with Server(Router({"/kalshi": kalshi, "/api": league})) as server:
        urls = {name: server.url for name in Settings.model_fields if name.endswith("_base_url")}
        urls |= {"kalshi_base_url": f"{server.url}/kalshi", "mlb_base_url": f"{server.url}/api"}
        settings = Settings(**urls, database_url=os.environ["DATABASE_URL"])
        with closing(Daemon(settings, ManualClock(CAPTURED))) as daemon:
            reports = [daemon.tick()]
            while Reason.CATCHING_UP in reports[-1].skips and len(reports) < 6:
                reports.append(daemon.tick())
            slate, intents = SLATE.get(daemon.database), list(read_entries(daemon.database, Intent))
            verify_stored(daemon.database)

    assert [report.failures for report in reports] == [[]] * len(reports)
    assert reports[0].why.startswith("Catching up") and not any(reports[0].placed.values())
    feeds = Counter(url.path for url in league.requests if url.path.endswith("/live"))
    assert list(feeds.values()) == [1] * sum(game.result is not None for game in league.games.values())

    # The season's file lists that game only on the day that it was played.
    assert slate.unlinked == {PLAYED_A_DAY_LATE: Reason.NO_GAME}
    listed = {game.id: game for game in slate.games if any(line.ticker for line in game.main.lines)}
    lines = {line.ticker: (game, line) for game in listed.values() for line in game.main.lines}
    assert len(listed) == 44
    assert lines.keys() == {m["ticker"] for m in kalshi.markets if m["event_ticker"] != PLAYED_A_DAY_LATE}
    starts = {str(each.pk): each.start for each in played(shared)}
    for market in kalshi.markets:
        if market["ticker"] in lines:
            game, line = lines[market["ticker"]]
            assert market["ticker"].endswith(f"{game.away}{game.home}-{line.outcome}")
            assert game.start == starts[game.id]
            assert 0.2 < line.chance < 0.8 and line.ask is not None
    assert lines["KXMLBGAME-26JUL111605MILPIT-PIT"][0].id == "823356"

    reasons = {game.decision("paper/shadow").reason for game in listed.values()}
    assert reasons <= {None, Reason.NO_EDGE, Reason.WIDE, Reason.IMPLAUSIBLE_EDGE}
    assert sum(intent.portfolio == "shadow" for intent in intents) >= 5
    assert kalshi.methods == {"GET"}
