"""Kalshi's past markets: what each paid, and when its game was to start."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Struct
from pydantic import AfterValidator, BeforeValidator

from db.archive import Collection
from db.database import Database
from markets.contract import Contract
from markets.kalshi.series import our_name
from markets.money import ONE, ZERO
from trader.research.importing import distinct, rows_of, summary
from wire.clock import eastern_day
from wire.table import Also

_TICKER = re.compile(r"[\w.]{1,40}(-[\w.]{1,60}){1,5}", re.ASCII)


def _ticker(text: str) -> str:
    if not _TICKER.fullmatch(text):
        raise ValueError("that is not a Kalshi ticker, such as KXMLBGAME-26JUL101905BOSNYY-NYY")
    return text.upper()


def _in_dollars(price: Decimal) -> Decimal:
    if not ZERO <= price <= ONE:
        raise ValueError("prices are in dollars from 0 to 1: write 52 cents as 0.52")
    return price


Ticker = Annotated[str, AfterValidator(_ticker)]
Dollar = Annotated[Decimal, AfterValidator(_in_dollars)]

UNDATED = date.min
"""The archive's day for a market that only its ticker dates."""

_PAID = {"yes": ONE, "no": ZERO}


class Market(Struct, frozen=True):
    contract: Contract
    start: datetime | None = None
    candles: bool = False
    """Whether its hourly prices have been fetched."""


class _Row(Struct):
    ticker: Ticker
    result: Annotated[Literal["yes", "no", "scalar"], BeforeValidator(str.lower)] | None
    settlement_value: Annotated[Dollar | None, Also("settlement_value_dollars")] = None
    scheduled_start: datetime | None = None
    strike: Annotated[Decimal | None, Also("floor_strike")] = None
    player: str = ""

    def __post_init__(self) -> None:
        paid = _PAID.get(self.result or "", self.settlement_value)
        if self.settlement_value not in (None, paid) or (self.result and paid is None):
            raise ValueError(
                f"a result of {self.result} does not go with that settlement_value. Correct one."
            )
        self.settlement_value = paid

    def market(self) -> Market:
        contract = Contract(
            ticker=self.ticker,
            event=self.ticker.rpartition("-")[0],
            series=self.ticker.partition("-")[0],
            label=self.player,
            strike=self.strike,
            strike_type="" if self.strike is None else "greater",
            settlement=self.settlement_value,
        )
        return Market(contract, self.scheduled_start)


def collection(series: str) -> Collection[Market]:
    return Collection(f"kalshi/markets/{series}", Market)


def store(database: Database, markets: Iterable[Market]) -> None:
    by_series = defaultdict(list)
    for market in markets:
        moment = market.start or market.contract.settled_at
        day = eastern_day(moment) if moment else UNDATED
        by_series[our_name(market.contract.series)].append((market.contract.ticker, day, market))
    for series, records in by_series.items():
        collection(series).put(database, records)


def read(database: Database, paths: Sequence[Path]) -> str:
    rows = distinct(rows_of(paths, _Row), lambda row: row.ticker)
    store(database, (row.market() for row in rows.values()))
    return summary(len(rows), "markets", {})
