"""Files of order books and of public trades. Their layouts are in docs/data.md."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Struct, field
from pydantic import AfterValidator, AwareDatetime, BaseModel, BeforeValidator, Field, ValidationError

from db.database import Database
from markets.book import Book
from markets.contract import Side
from markets.money import CENT, ONE, ZERO, Count, Price
from markets.queue import Trade
from trader.research.importing import distinct, rows_of, summary
from trader.research.markets import Ticker
from trader.research.order_flow import PastBook, store_books, store_trades
from wire.errors import BadInput
from wire.http import fault
from wire.table import Also, read_text


def _in_dollars(price: Decimal) -> Decimal:
    if not ZERO < price < ONE:
        raise ValueError("prices are in dollars between 0 and 1: write 52 cents as 0.52")
    return price


def _in_cents(cents: Decimal) -> Decimal:
    if not 1 <= cents <= 99:
        raise ValueError("that column is in cents from 1 to 99: write 52 cents as 52")
    return cents


def _in_seconds(seconds: Decimal) -> Decimal:
    if not 10**9 < seconds < 10**10:
        raise ValueError("write it in seconds since 1970, as 1775044801.41")
    return seconds


_Dollars = Annotated[Decimal, AfterValidator(_in_dollars)]
_Cents = Annotated[Decimal, AfterValidator(_in_cents)]
_Size = Annotated[Decimal, Field(ge=0, lt=10**12)]
_Side = Annotated[Side, BeforeValidator(str.lower)]
_Kind = Annotated[Literal["snapshot", "delta", "trade"], BeforeValidator(str.lower)]
_Seconds = Annotated[Decimal, AfterValidator(_in_seconds)]


class _Line(BaseModel):
    observed_at: AwareDatetime
    ticker: Ticker
    yes_bids: list[tuple[_Dollars, _Size]]
    no_bids: list[tuple[_Dollars, _Size]]


class _Change(Struct):
    """One row of a recording of Kalshi's socket."""

    ticker: Ticker
    ts: _Seconds | None
    kind: _Kind
    side: _Side
    price_cents: _Cents
    qty: Annotated[Decimal, Field(gt=-(10**12), lt=10**12)]

    def __post_init__(self) -> None:
        if self.ts is None and self.kind != "snapshot":
            raise ValueError(f"ts is blank, and a {self.kind} needs its time.")
        if self.qty < ZERO and self.kind != "delta":
            raise ValueError(f"qty is negative, which only a delta's can be, and this is a {self.kind}.")


class _TradeRow(Struct, frozen=True):
    """The columns are the keys of Kalshi's own list of trades, or those of a recording."""

    ticker: Ticker
    taker: Annotated[_Side, Also("taker_side", "side")] = field(name="taker_outcome_side")
    count: Annotated[Decimal, Field(gt=-(10**12), lt=10**12), Also("count", "qty")] = field(name="count_fp")
    created_time: Annotated[datetime | None, Also("at", "time")] = None
    ts: _Seconds | None = None
    yes_price_dollars: _Dollars | None = None
    price_cents: _Cents | None = None
    trade_id: str = ""
    is_block_trade: bool = False
    kind: _Kind = "trade"

    def __post_init__(self) -> None:
        if self.kind == "trade":
            self.trade()

    def trade(self) -> Trade:
        at = self.created_time or (_moment(self.ts) if self.ts else None)
        price = self.yes_price_dollars or (self.price_cents * CENT if self.price_cents else None)
        if at is None or price is None or self.count <= ZERO:
            raise ValueError(
                "a trade needs created_time or ts, yes_price_dollars or price_cents, and a count above 0."
            )
        return Trade(at, self.taker, price, self.count)


def read_books(database: Database, paths: Sequence[Path]) -> str:
    """JSON lines of whole books, or CSV recordings, whose trades are imported with them."""
    recordings = [path for path in paths if not _is_json(path)]
    books = [book for path in paths if _is_json(path) for book in _whole_books(path)]
    books += [book for path in recordings for book in recorded_books(path)]
    unique = distinct(books, lambda book: f"{book.ticker} at {book.at}")
    store_books(database, list(unique.values()))
    said = summary(len(unique), "books", {})
    return f"{said} {read_trades(database, recordings)}" if recordings else said


def read_trades(database: Database, paths: Sequence[Path]) -> str:
    stored = blocks = 0
    for path in paths:  # One at a time, so that the trades that two files share count once.
        rows = list(rows_of([path], _TradeRow))
        trades = [row for row in rows if row.kind == "trade"]
        named = distinct((row for row in trades if row.trade_id), lambda row: f"trade {row.trade_id}")
        unique = [*named.values(), *(row for row in trades if not row.trade_id)]
        on_book = [(row.ticker, row.trade()) for row in unique if not row.is_block_trade]
        store_trades(database, on_book)
        stored += len(on_book)
        blocks += len(unique) - len(on_book)
    return summary(stored, "trades", {"of block trades, which move no queue": blocks})


def recorded_books(path: Path) -> Iterator[PastBook]:
    """Each market's last book in each minute, which is as often as a tick looks."""
    changes = defaultdict(list)
    for change in rows_of([path], _Change):
        if change.kind != "trade":
            changes[change.ticker].append(change)
    for ticker, of_market in changes.items():
        if of_market[0].kind != "snapshot":
            raise BadInput(f"{path} has a delta of {ticker} before any snapshot of its book.")
        if any(after.ts is None for before, after in pairwise(of_market) if before.ts):
            raise BadInput(f"{path} has a later snapshot of {ticker} with no ts. Only the first may lack it.")
        yield from _each_minute(ticker, of_market)


def _each_minute(ticker: str, changes: Iterable[_Change]) -> Iterator[PastBook]:
    bids: dict[Side, dict[Price, Count]] = {side: {} for side in Side}
    last: tuple[str, Decimal | None] | None = None
    seconds: Decimal | None = None

    def book(at: Decimal) -> PastBook:
        return PastBook(_moment(at), ticker, Book.of(bids[Side.YES].items(), bids[Side.NO].items()))

    for change in changes:
        if seconds and change.ts and change.ts // 60 > seconds // 60:
            yield book(seconds)
        if change.kind == "snapshot" and last != (change.kind, change.ts):
            bids = {side: {} for side in Side}
        price = change.price_cents * CENT
        bids[change.side][price] = bids[change.side].get(price, ZERO) + change.qty
        last = change.kind, change.ts
        seconds = max(filter(None, (seconds, change.ts)), default=None)
    if seconds:
        yield book(seconds)


def _whole_books(path: Path) -> Iterator[PastBook]:
    lines = [(number, line) for number, line in enumerate(read_text(path).splitlines(), 1) if line.strip()]
    if not lines:
        raise BadInput(f"{path} has no books.")
    for number, text in lines:
        try:
            line = _Line.model_validate_json(text)
        except ValidationError as error:
            raise BadInput(f"{path}, line {number}: {fault(error)}. Write one book to a line.") from None
        yield PastBook(line.observed_at.astimezone(UTC), line.ticker, Book.of(line.yes_bids, line.no_bids))


def _is_json(path: Path) -> bool:
    return not {".jsonl", ".ndjson", ".json"}.isdisjoint(map(str.lower, path.suffixes))


def _moment(seconds: Decimal) -> datetime:
    return datetime.fromtimestamp(float(seconds), UTC)
