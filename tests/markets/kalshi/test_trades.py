"""Kalshi's public trades, from captures and from the simulator."""

import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal as D

from markets.contract import Side
from markets.queue import Trade
from tests.markets.kalshi.sandbox import AWAY, HOME, START
from tests.trader.simulator.faults import rewrite, status


def test_captured_trades_are_read_oldest_first_with_the_takers_side(kalshi, shared):
    page = json.loads((shared / "kalshi/captures/trades/page_with_cursor.json").read_text())
    kalshi.faults.inject(status(200, page), "GET", "/markets/trades")
    trades = kalshi.venue.trades("KXELONMARS-99", START)
    latest = datetime(2026, 9, 14, 6, 18, 43, 130131, UTC)
    assert trades[-1] == Trade(latest, Side.NO, D("0.1"), D("30.3"))
    assert len(trades) == len(page["trades"])


def test_one_request_gives_one_markets_trades_since_the_time_asked(kalshi):
    for ticker, count in (HOME, 1), (HOME, 2), (AWAY, 3), (HOME, 4):
        kalshi.clock.sleep(10)
        kalshi.exchange.trade(ticker, Side.NO, D("0.48"), count)
    trades = kalshi.venue.trades(HOME, START + timedelta(seconds=15))
    assert [trade.count for trade in trades] == [2, 4]
    assert kalshi.paths == ["/markets/trades"]


def test_block_repeated_unreadable_and_other_markets_trades_are_left_out(kalshi):
    def spoil(body):
        (real,) = body["trades"]
        changes = [{"is_block_trade": True}, {"count_fp": "-5"}, {"ticker": AWAY}, {"taker_outcome_side": ""}]
        body["trades"] += [real, *(real | change | {"trade_id": str(change)} for change in changes)]

    kalshi.exchange.trade(HOME, Side.NO, D("0.48"), 7)
    kalshi.faults.inject(rewrite(spoil), "GET", "/markets/trades")
    assert kalshi.venue.trades(HOME, START) == [Trade(START, Side.NO, D("0.48"), D(7))]
