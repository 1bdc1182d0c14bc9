"""`trader data import` and Kalshi's history. Rows are synthetic, but for the last test's."""

from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
import sqlalchemy as sa

from db import schema
from db.database import Database
from markets.contract import Contract
from markets.kalshi.client import KalshiClient
from tests.sandbox import FEES, book
from tests.trader.research.toy import OPENING, Toy, game
from trader.baseball.research import forecasts, lines
from trader.plugins.study import Trial
from trader.research import markets, quotes
from trader.research.candles import sync_series
from trader.simulator.exchange import PREFIX, Exchange
from trader.simulator.server import Router
from wire.clock import ManualClock
from wire.http import Network

LINES = "date,away,home,game_number,away_ml_close,home_ml_close,away_runs,home_runs\n"
QUOTES = "replay_at,ticker,yes_bid,yes_ask\n"
MARKETS = "ticker,result,settlement_value\n"
TICKER = "KXMLBGAME-26APR011905BOSNYY-NYY"
EVER = datetime(2000, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)


def contents(database):
    with database.reading() as connection:
        return [connection.execute(sa.select(table)).all() for table in (schema.archive, schema.quotes)]


def predictions(*games):
    return Toy().walk(games, Trial(OPENING, date(2026, 12, 1)))


def test_margin_is_taken_out_and_a_doubleheader_is_matched_by_number_or_not_at_all(trader, database):
    rows = (
        "2026-04-01,BOS,NYA,,+130,-150,,\n2026-04-02,bos,New York Yankees,2,100,-100,,\n"
        "2026-04-03,BOS,NYY,,100,-100,1,2\n2026-04-03,BOS,NYY,,110,-110,3,4\n2026-04-04,BOS,NYY,,100,-100,,\n"
    )
    assert "Left out 2 rows" in trader("data import sportsbook a.csv", a=LINES + rows).out
    games = [game(0), *(game(day, number=number) for day in (1, 2, 3) for number in (1, 2))]
    closes = lines.moneylines(database, predictions(*games))["close"]
    assert {key[0]: round(pmf[0], 4) for key, pmf in closes.items()} == {
        "NYA202604010": 0.5798,
        "NYA202604022": 0.5,
    }


def test_fivethirtyeights_layout_gives_two_models_and_flips_a_relocated_game(trader, database):
    header = "date,rating_prob1,elo_prob1,retro_game_id,team1_is_retro_home\n"
    trader("data import forecasts a.csv", a=header + "2026-04-01,0.75,0.5,NYA202604010,0\n")
    assert forecasts.published(database, predictions(game(0))) == {
        "FiveThirtyEight": {("NYA202604010", ""): (0.25, 0.75)},
        "FiveThirtyEight Elo": {("NYA202604010", ""): (0.5, 0.5)},
    }


def test_forecasts_take_the_files_name_but_never_pass_for_the_close(trader, database):
    text = "date,away,home,p_home\n2026-04-01,BOS,NYY,55%\n"
    trader("data import forecasts mine.csv close.csv", mine=text, close=text)
    assert set(forecasts.published(database, predictions(game(0)))) == {"mine", "close (imported)"}


@pytest.mark.parametrize(
    ("kind", "good", "bad", "words"),
    [
        (
            "sportsbook",
            LINES + "2026-04-01,BOS,NYA,0,130,-150,,\n",
            "2026-04-02,BOS,NY,0,130,-150,,\n",
            "not a club",
        ),
        (
            "sportsbook",
            LINES + "2026-04-01,BOS,NYA,0,130,-150,,\n",
            "2026-04-02,BOS,NYA,0,2.3,1.7,,\n",
            "American",
        ),
        (
            "sportsbook",
            LINES + "2026-04-01,BOS,NYA,0,130,-150,,\n",
            "2026-04-02,BOS,NYA,0,130,150,,\n",
            "signs",
        ),
        (
            "sportsbook",
            LINES + "2026-04-01,BOS,NYA,0,130,-150,,\n",
            "2026-04-01,BOS,NYA,0,120,-140,,\n",
            "disagree",
        ),
        (
            "quotes",
            QUOTES + f"2026-04-01T20:00Z,{TICKER},0.5,0.52\n",
            f"2026-04-01T21:00Z,{TICKER},50,52\n",
            "dollars",
        ),
        (
            "quotes",
            QUOTES + f"2026-04-01T20:00Z,{TICKER},0.5,0.52\n",
            f"2026-04-01 21:00,{TICKER},,0.5\n",
            "zone",
        ),
        ("markets", MARKETS + f"{TICKER},Yes,1\n", f"{TICKER}2,yes,0\n", "does not go with"),
        ("markets", MARKETS + f"{TICKER},scalar,0.47\n", f"{TICKER}2,scalar,\n", "does not go with"),
    ],
    ids=lambda value: value[:16],
)
def test_import_is_all_or_nothing_and_a_second_changes_nothing(trader, database, kind, good, bad, words):
    refused = trader(f"data import {kind} good.csv bad.csv", good=good, bad=good + bad)
    assert (refused.code, contents(database)) == (2, [[], []])
    assert words in refused.err
    assert trader(f"data import {kind} good.csv").code == 0
    once = contents(database)
    trader(f"data import {kind} good.csv good.csv")
    assert contents(database) == once != [[], []]


def test_quotes_timed_only_by_observation_are_refused(trader):
    ran = trader(
        "data import quotes a.csv",
        a=f"observed_at,ticker,yes_bid,yes_ask\n2026-04-01T20:00Z,{TICKER},0.5,0.6\n",
    )
    assert "has no column replay_at" in ran.err


def test_stored_quotes_come_back_whole_and_in_order_across_pages(database_url, monkeypatch):
    monkeypatch.setattr(quotes, "_BATCH", 4)
    made = [
        quotes.Quote(EVER[0] + timedelta(hours=hour), f"{series}-{name}", Decimal("0.5"), None)
        for hour in range(3)
        for series in ("KXA", "KXAB")
        for name in "ABCDE"
    ]
    with closing(Database(database_url)) as database:
        quotes.store(database, made[::-1])
        assert list(quotes.stored(database, ["KXA"], *EVER)) == [
            q for q in made if q.ticker.startswith("KXA-")
        ]


def test_sync_stores_settled_markets_with_their_candles_and_fetches_them_once(database):
    clock = ManualClock(datetime(2026, 4, 1, 16, 30, tzinfo=UTC))
    exchange = Exchange(clock)
    exchange.keeps_candles = True
    contract = Contract(ticker=TICKER, event=TICKER[:-4], series="KXMLBGAME", fees=FEES)
    exchange.list_contract(contract, book("0.48", "0.50"))
    clock.sleep(3 * 3600)
    exchange.settle(TICKER, 1)
    client = KalshiClient(
        Network(clock, Router({PREFIX: exchange}).transport()), f"http://127.0.0.1:9{PREFIX}"
    )
    for _ in range(2):
        sync_series(client, database, "KXMLBGAME", None, lambda line: None)
    [market] = markets.collection("KXMLBGAME").read(database)
    first = next(quotes.stored(database, ["KXMLBGAME"], *EVER))
    assert (market.contract.settlement, first.bid, first.ask) == (1, Decimal("0.48"), Decimal("0.50"))
    assert sum("candlesticks" in request.url.path for request in exchange.requests) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "file", "words"),
    [
        ("sportsbook", "prices/sportsbook_mlb", "41,775 games' lines. Left out 36"),
        ("forecasts", "prices/public_forecasts", "2,576 forecasts by mlb_edges, orb_xgb, wujoshnjr"),
        ("forecasts", "fivethirtyeight/mlb_elo_2010_2023", "48,270 forecasts"),
        ("markets", "prices/kalshi_mlb_markets", "8,070 markets"),
        ("quotes", "prices/kalshi_mlb_quotes", "52,587 quotes. Left out 5,605"),
    ],
)
def test_real_files_import_as_they_are(trader, shared, kind, file, words):
    assert words in trader(f"data import {kind} {shared}/data/{file}.csv.gz").out
