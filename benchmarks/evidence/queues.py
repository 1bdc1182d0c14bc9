"""The matching engine's queue, against every recorded message of some real markets.

    python -m benchmarks.evidence.queues kalshi_nba_books_and_trades.csv.gz kalshi_nba_markets.csv

The engine sees what a tick does: the public trades, and one book a minute. Kalshi does not say whose order
was cancelled, so the messages give two bounds on what a bid would really have bought. At the least, every
cancel was behind it. At the most, every cancel was ahead of it.
"""

import csv
import gzip
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import typer

from markets.broker import OrderRequest
from markets.contract import Side
from markets.fees import FeeTerms
from markets.matching import Engine
from markets.queue import Trade
from trader.research.order_flow import OrderFlow, PastBook
from trader.research.order_flow_files import recorded_books

COUNT = Decimal(100)
MINUTES_AHEAD = (60, 50, 40, 30, 20, 10)
FEES = FeeTerms("quadratic_with_maker_fees", Decimal(1))


class Message(NamedTuple):
    at: datetime
    kind: str
    side: Side
    price: Decimal
    size: Decimal


class Bid(NamedTuple):
    minutes: int
    filled: Decimal
    least: Decimal
    most: Decimal
    gain: float
    """The close less its price, in points, before the fee."""


def join_bids(recording: Path, markets: Path) -> Iterator[Bid]:
    """On each side of each market, at each of `MINUTES_AHEAD`. Each bid stays until the start."""
    books, messages = defaultdict(list), _messages(recording)
    for book in recorded_books(recording):
        books[book.ticker].append(book)
    for market in csv.DictReader(markets.read_text().splitlines()):
        ticker, start = market["ticker"], datetime.fromisoformat(market["start"])
        close = Decimal(market["closing_mid_cents"]) / 100
        for minutes in MINUTES_AHEAD:
            first = sum(book.at <= start - timedelta(minutes=minutes) for book in books[ticker]) - 1
            for side in Side if first >= 0 else ():
                seen = books[ticker][first:]
                price, ahead = seen[0].book.bids(side)[0]
                later = [each for each in messages[ticker] if seen[0].at < each.at <= seen[-1].at]
                filled = _engine_fills(side, price, seen, later)
                gain = float(100 * (side.price(close) - price))
                yield Bid(minutes, filled, *_bounds(side, price, ahead, later), gain)


def _messages(recording: Path) -> dict[str, list[Message]]:
    messages = defaultdict(list)
    with gzip.open(recording, "rt") as file:
        for row in csv.DictReader(file):
            if row["ts"]:
                at, price = datetime.fromtimestamp(float(row["ts"]), UTC), Decimal(row["price_cents"]) / 100
                message = Message(at, row["kind"], Side(row["side"]), price, Decimal(row["qty"]))
                messages[row["ticker"]].append(message)
    return messages


def _engine_fills(side: Side, price: Decimal, seen: Sequence[PastBook], later: Sequence[Message]) -> Decimal:
    ticker, engine = seen[0].ticker, Engine()
    trades = [Trade(each.at, each.side, each.price, each.size) for each in later if each.kind == "trade"]
    flow = OrderFlow(trades={ticker: sorted(trades, key=lambda trade: trade.at)})
    request = OrderRequest(
        client_id="", ticker=ticker, side=side, price=price, count=COUNT, expires=seen[-1].at, fees=FEES
    )
    ticket, _ = engine.place("", request, seen[0].book, seen[0].at)
    for each in seen[1:]:
        engine.quote(
            ticker, each.book, each.at, flow.trades_since(engine.trades_wanted(), each.at).get(ticker)
        )
    return ticket.filled


def _bounds(side: Side, price: Decimal, ahead: Decimal, later: Sequence[Message]) -> tuple[Decimal, Decimal]:
    traded = through = removed = reached = Decimal(0)
    for message in later:
        if message.kind == "trade":
            sold_at = side.price(message.price)
            if message.side is not side and sold_at <= price:
                traded += message.size * (sold_at == price)
                through += message.size * (sold_at < price)
                reached += message.size * (removed >= ahead)
        elif message.side is side:
            removed -= min(0, message.size) * (message.price == price)
        elif message.size > 0 and message.price + price >= 1:  # An offer that would have met the bid.
            reached += message.size
    return min(COUNT, max(0, traded - ahead) + through), min(COUNT, reached)


def main(recording: Path, markets: Path) -> None:
    bids = list(join_bids(recording, markets))
    typer.echo(
        f"{len(bids)} bids of {COUNT}. The engine fills {sum(bid.filled > 0 for bid in bids)}. The messages "
        f"fill from {sum(bid.least > 0 for bid in bids)} to {sum(bid.most > 0 for bid in bids)}. The engine "
        f"buys more than the most in {sum(bid.filled > bid.most for bid in bids)}, and less than the least "
        f"in {sum(bid.filled < bid.least for bid in bids)}."
    )
    for minutes in MINUTES_AHEAD:
        filled = [bid.gain for bid in bids if bid.minutes == minutes and bid.filled]
        unfilled = [bid.gain for bid in bids if bid.minutes == minutes and not bid.filled]
        typer.echo(
            f"{minutes} minutes ahead: {len(filled)} filled and gained {fmean(filled or [0]):+.1f} points on "
            f"the close; {len(unfilled)} did not, and would have gained {fmean(unfilled or [0]):+.1f}."
        )


if __name__ == "__main__":
    typer.run(main)
