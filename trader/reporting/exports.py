"""The ledger as files: whole, as one row for each bet, and as a tax year. Each is made a piece at a time."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from msgspec.structs import astuple

from db import schema
from db.chain import to_line
from db.database import Database
from db.ledger import stored_chain
from markets.money import ZERO
from strategy.accounting.entries import Mode
from strategy.accounting.position import PositionStatus
from trader.reporting.bets import BetRow, as_bets, every_position
from trader.reporting.history import positions_by_id
from wire.batches import batches
from wire.clock import EASTERN, eastern_day
from wire.spreadsheet import as_csv

_PIECE = 500
_TAX_COLUMNS = (
    *("settled", "opened", "bet", "title", "ticker", "side", "count"),
    *("cost", "proceeds", "gross_win", "gross_loss", "fees", "net"),
)


def ledger_lines(database: Database) -> Iterator[bytes]:
    for links in batches(stored_chain(database), _PIECE):
        yield "".join(to_line(*link) for link in links).encode()


def bets_csv(database: Database) -> Iterator[bytes]:
    bets = (
        bet for positions in batches(every_position(database), _PIECE) for bet in as_bets(database, positions)
    )
    return _csv(BetRow.__struct_fields__, (map(_cell, astuple(bet)) for bet in bets))


def tax_csv(database: Database, year: int) -> Iterator[bytes]:
    """Live positions by US Eastern settlement date, and then their totals. Gross amounts are before fees."""
    return _csv(_TAX_COLUMNS, _tax_rows(database, year))


def _tax_rows(database: Database, year: int) -> Iterator[Iterable[object]]:
    columns = schema.positions.c
    live = every_position(database, columns.portfolio == Mode.LIVE, columns.status == PositionStatus.SETTLED)
    dated = ((position.settled_at or position.orders[-1].at, position.id) for _, position in live)
    ordered = sorted((at, number) for at, number in dated if eastern_day(at).year == year)
    totals = [ZERO] * 6
    for (at, _), (_, held) in zip(ordered, positions_by_id(database, [n for _, n in ordered]), strict=True):
        gross = held.profit + held.fees
        cost = held.outlay - (held.fees - held.exit_fees)
        amounts = cost, cost + gross, max(ZERO, gross), max(ZERO, -gross), held.fees, held.profit
        totals = [so_far + amount for so_far, amount in zip(totals, amounts, strict=True)]
        days = eastern_day(at), eastern_day(held.orders[0].at)
        yield *days, held.id, held.title, held.ticker, held.side, held.bought, *amounts
    yield "total", *[None] * 6, *totals


def _cell(value: object) -> object:
    return value.astimezone(EASTERN).isoformat() if isinstance(value, datetime) else value


def _csv(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    yield (header := as_csv(columns, ()))
    for piece in batches(rows, _PIECE):
        yield as_csv(columns, piece).removeprefix(header)
