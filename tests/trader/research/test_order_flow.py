"""Importing books with depth and trades, and replaying on them. The model gives the home club 60%."""

import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal as D
from pathlib import Path

import pytest

from markets.book import Book
from markets.contract import Side
from markets.queue import Trade
from tests.trader.research.test_replay import SPAN, bets, load, quote, start, ticker  # noqa: F401
from tests.trader.research.toy import game
from trader.research.order_flow import OrderFlow

TICKER = "KXMLBGAME-26APR011905BOSNYY-NYY"
NOON = datetime(2026, 4, 1, 12, tzinfo=UTC)
SECONDS = int(NOON.timestamp())
TRADES = "ticker,created_time,taker_outcome_side,yes_price_dollars,count_fp,trade_id,is_block_trade\n"
RECORDING = "ticker,ts,kind,side,price_cents,qty\n"


def stored(database):
    return OrderFlow.load(database, {TICKER}, date.min, date.max)


def line(at, name, yes, no):
    return json.dumps({"observed_at": str(at), "ticker": name, "yes_bids": yes, "no_bids": no}) + "\n"


def recording(*rows):
    return RECORDING + "".join(f"{TICKER},{'' if at is None else SECONDS + at},{rest}\n" for at, rest in rows)


def test_trades_that_are_alike_all_count_and_importing_again_adds_none(trader, database):
    alike = f"{TICKER},{NOON},NO,0.48,5,,\n"
    named = f"{TICKER},{NOON},yes,0.49,7,a,false\n"
    block = f"{TICKER},{NOON},no,0.48,900,b,true\n"
    for text in alike * 2 + named * 2 + block, alike:
        assert trader("data import trades t.csv", t=TRADES + text).code == 0
    assert sorted(trade.count for trade in stored(database).trades[TICKER]) == [5, 5, 7]


def test_recording_gives_the_last_book_of_each_minute_and_its_trades(trader, database):
    text = recording(
        (None, "snapshot,yes,48,100"),
        (None, "snapshot,no,50,30"),
        (1, "delta,yes,47,9"),
        (5, "delta,yes,48,-40"),
        (5, "trade,no,48,40"),
        (70, "snapshot,yes,45,1"),
        (70, "snapshot,no,52,2"),
    )
    assert trader("data import books r.csv", r=text).out == "Imported 2 books. Imported 1 trades.\n"
    flow = stored(database)
    assert [each.book for each in flow.books.values()] == [
        Book.of([(D("0.48"), 60), (D("0.47"), 9)], [(D("0.5"), 30)]),
        Book.of([(D("0.45"), 1)], [(D("0.52"), 2)]),
    ]
    assert flow.trades[TICKER] == [Trade(NOON + timedelta(seconds=5), Side.NO, D("0.48"), D(40))]


@pytest.mark.parametrize(
    ("kind", "name", "text", "words"),
    [
        ("trades", "t.csv", f"{TRADES}{TICKER},{NOON},no,48,5,,\n", "write 52 cents as 0.52"),
        ("trades", "t.csv", f"{TRADES}{TICKER},,no,0.48,5,,\n", "line 2: a trade needs created_time"),
        ("books", "r.csv", recording((0, "snapshot,yes,0.48,5")), "in cents"),
        ("books", "r.csv", recording((0, "delta,yes,48,5")), "before any snapshot"),
        ("books", "r.csv", recording((0, "snapshot,yes,48,5"), (None, "snapshot,no,9,5")), "with no ts"),
        (
            "books",
            "b.jsonl",
            line(NOON, TICKER, [], []) + line(NOON, TICKER, [[48, 5]], []),
            "line 2: yes_bids",
        ),
        ("books", "b.jsonl", line("2026-04-01T12:00", TICKER, [], []), "line 1: observed_at"),
        ("books", "b.jsonl", "\n", "has no books"),
    ],
)
def test_bad_file_is_refused_with_its_cause_and_nothing_is_stored(trader, database, kind, name, text, words):
    Path(name).write_text(text)
    ran = trader(f"data import {kind} {name}")
    assert (ran.code, stored(database)) == (2, OrderFlow())
    assert words in ran.err


def test_replay_buys_through_the_levels_of_an_imported_book(load, bets, trader):  # noqa: F811
    played = game(0)
    load([played], quote(played, 20, 0.59, 0.60))
    at = start(played) - timedelta(hours=2)
    Path("b.jsonl").write_text(line(at, ticker(played), [[0.49, 9]], [[0.5, 2], [0.49, 50]]))
    assert trader("data import books b.jsonl").code == 0
    (bet,) = bets()
    assert (D(bet["count"]), D(bet["cost"])) == (7, D("3.6725"))  # Two at 0.50 and five at 0.51.


def test_replay_fills_bids_from_trades_and_values_the_filled_and_the_unfilled_apart(load, trader):  # noqa: F811
    games, day = [game(0), game(1)], 24 * 60
    rows = [quote(each, minutes, 0.50, 0.51, 100) for each in games for minutes in (day, day - 60)]
    rows.append(quote(games[0], day - 30, 0.49, 0.50, 100, club="BOS"))  # Alone, it costs no order its place.
    load(games, *rows, quote(games[0], 20, 0.48, 0.49), quote(games[1], 20, 0.55, 0.56))
    sales = "".join(
        f"{ticker(each)},{start(each) - timedelta(minutes=day - 5)},no,0.50,{count},,\n"
        for each, count in zip(games, (104, 100), strict=True)
    )
    assert trader("data import trades t.csv", t=TRADES + sales).code == 0
    out = trader(f"research replay {SPAN} --portfolio maker").out
    row = out[out.index("Post-only orders") :].splitlines()
    cells = next(each for each in row if each.strip().startswith("maker")).split()
    assert " ".join(cells) == "maker 2 1 (50%) 4 of 18 -1.9 [too few]* +5.1 [too few]*"


def test_trades_between_the_last_quote_and_the_expiry_fill_a_bid_and_later_ones_do_not(load, bets, trader):  # noqa: F811
    played = game(0)
    load([played], quote(played, 24 * 60, 0.50, 0.51, 100))
    sales = "".join(
        f"{ticker(played)},{start(played) - timedelta(hours=h)},no,0.50,103,,\n" for h in (13, 11)
    )
    assert trader("data import trades t.csv", t=TRADES + sales).code == 0
    assert [D(bet["count"]) for bet in bets("--portfolio maker")] == [3]
