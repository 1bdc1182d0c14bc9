"""Bets: a page of them, and every entry about one."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal

import sqlalchemy as sa
from msgspec import Struct

from db import chain, schema
from db.database import Database
from db.ledger import entries_about
from db.rows import decode_position
from markets.contract import Side
from markets.money import CASH_STEP, Count, Dollars, Price, Probability
from strategy.accounting import entries
from strategy.accounting.entries import Entry, Mode
from strategy.accounting.position import Position, PositionStatus
from trader.reporting.holdings import average_price
from trader.reporting.realised import has_realised
from trader.reporting.rows import first_filled, mean_probability
from wire.batches import batches

_LEDGER, _POSITIONS = schema.ledger, schema.positions
_BODIES = sa.select(_POSITIONS.c.id, _POSITIONS.c.portfolio, _POSITIONS.c.body)
_BATCH = 1000


class BetRow(Struct, frozen=True, kw_only=True):
    """One portfolio's position. These are also the columns of the CSV export."""

    id: int
    mode: Mode
    portfolio: str
    family: str
    bet: str
    day: date
    title: str
    outcome: str
    ticker: str
    side: Side
    status: PositionStatus
    placed_at: datetime
    probability: Probability
    edge: Decimal
    """Both of the contracts that were bought, at what they cost. If none was, the first order's claim."""
    count: Count
    price: Price | None
    """The average paid, before fees."""
    fees: Dollars
    cost: Dollars
    close: Price | None
    closing_value: Price | None
    net_closing_value: Price | None
    value: Price | None
    profit: Dollars | None
    """Realised. An open position has some if a part of it has been sold."""
    settled_at: datetime | None
    protocol: str
    sold: Count
    """By the operator's hand."""


def _as_bet(key: str, position: Position, rule: str) -> BetRow:
    first = first_filled(position)
    close = position.close
    chance = mean_probability(position).quantize(CASH_STEP)
    price = cost = None
    if position.bought:
        cost = (position.outlay / position.bought).quantize(CASH_STEP)
        price = average_price(position).quantize(CASH_STEP)
    return BetRow(
        id=position.id,
        mode=Mode(key.partition("/")[0]),
        portfolio=rule,
        family=position.family,
        bet=position.bet,
        day=position.day,
        title=position.title,
        outcome=position.outcome,
        ticker=position.ticker,
        side=position.side,
        status=position.status,
        placed_at=position.orders[0].at,
        probability=chance,
        edge=chance - (first.expected_cost if cost is None else cost),
        count=position.bought,
        price=price,
        fees=position.fees,
        cost=position.outlay,
        close=close,
        closing_value=None if close is None or price is None else close - price,
        net_closing_value=None if close is None or cost is None else close - cost,
        value=position.value,
        profit=position.profit if has_realised(position) else None,
        settled_at=position.settled_at,
        protocol=first.protocol,
        sold=position.exited,
    )


def as_bets(database: Database, positions: Sequence[tuple[str, Position]]) -> list[BetRow]:
    rules = rule_names(database, positions)
    return [_as_bet(key, position, rule) for (key, position), rule in zip(positions, rules, strict=True)]


def rule_names(database: Database, positions: Sequence[tuple[str, Position]]) -> list[str]:
    """An exchange account has one key whichever portfolio's rule it follows, so its intents are asked."""
    unnamed = [first_filled(position).id for key, position in positions if "/" not in key]
    intents = (entry for entry in entries_by_seq(database, unnamed) if isinstance(entry, entries.Intent))
    names = {intent.seq: intent.portfolio for intent in intents}
    return [key.partition("/")[2] or names.get(first_filled(position).id, "") for key, position in positions]


def matching(**wanted: str | None) -> list[sa.ColumnElement[bool]]:
    """`wanted` may name a portfolio's key, a family and a status."""
    return [_POSITIONS.c[column] == value for column, value in wanted.items() if value]


def latest_bets(database: Database, count: int, before: int | None, **wanted: str | None) -> list[BetRow]:
    """Newest first, of those `matching` what is wanted."""
    query = sa.select(_POSITIONS.c.id).order_by(_POSITIONS.c.id.desc()).limit(count)
    query = query.where(*matching(**wanted))
    with database.reading() as connection:
        ids = connection.scalars(query if before is None else query.where(_POSITIONS.c.id < before)).all()
        return as_bets(database, list(positions_by_id(database, ids)))


def later_bet(database: Database, number: int, places: int, **wanted: str | None) -> int | None:
    """The id that is so many places on from `number`, among those `matching` what is wanted."""
    query = sa.select(_POSITIONS.c.id).where(_POSITIONS.c.id >= number, *matching(**wanted))
    with database.reading() as connection:
        found: int | None = connection.scalar(query.order_by(_POSITIONS.c.id).offset(places).limit(1))
    return found


def positions_by_id(database: Database, ids: Sequence[int]) -> Iterator[tuple[str, Position]]:
    """In the order given, each with its portfolio's key."""
    for batch in batches(ids, _BATCH):
        with database.reading() as connection:
            found = {row.id: row for row in connection.execute(_BODIES.where(_POSITIONS.c.id.in_(batch)))}
        yield from ((found[n].portfolio, decode_position(found[n].body)) for n in batch if n in found)


def every_position(database: Database, *conditions: sa.ColumnElement[bool]) -> Iterator[tuple[str, Position]]:
    query = _BODIES.where(*conditions)
    return ((key, decode_position(body)) for _, key, body in database.stream(query, _POSITIONS.c.id))


def bet_with_entries(database: Database, number: int) -> tuple[BetRow, list[Entry]] | None:
    """A bet, with its own entries and the forecasts and grade that every portfolio shares."""
    found = list(positions_by_id(database, [number]))
    if not found:
        return None
    about_it: list[Entry] = [
        entry
        for entry in entries_about(database, found[0][1].bet)
        if isinstance(entry, entries.ForecastEntry | entries.Grade)
        or (isinstance(entry, entries.PositionEntry) and entry.position == number)
    ]
    return as_bets(database, found)[0], about_it


def entries_by_seq(database: Database, seqs: list[int]) -> list[Entry]:
    """Newest first."""
    query = sa.select(_LEDGER.c.body).where(_LEDGER.c.seq.in_(seqs)).order_by(_LEDGER.c.seq.desc())
    with database.reading() as connection:
        return [chain.decode(body) for body in connection.scalars(query)]
