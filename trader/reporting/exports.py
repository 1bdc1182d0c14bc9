"""The ledger as files: whole, as one row for each bet, and as a tax year. Each is made a piece at a time."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from msgspec.structs import astuple

from db.chain import to_line
from db.database import Database
from db.ledger import stored_chain
from markets.money import ZERO
from strategy.accounting.entries import Mode
from trader.reporting.bets import BetRow, as_bets, every_position, matching
from trader.reporting.realised import disposals, has_realised
from wire.batches import batches
from wire.clock import EASTERN, eastern_day
from wire.spreadsheet import as_csv

_PIECE = 500
_TAX_COLUMNS = (
    *("settled", "opened", "bet", "title", "ticker", "side", "count"),
    *("cost", "proceeds", "gross_win", "gross_loss", "fees", "net", "closed_by"),
)


def ledger_lines(database: Database) -> Iterator[bytes]:
    for links in batches(stored_chain(database), _PIECE):
        yield "".join(to_line(*link) for link in links).encode()


def bets_csv(database: Database, **wanted: str | None) -> Iterator[bytes]:
    found = every_position(database, *matching(**wanted))
    bets = (bet for positions in batches(found, _PIECE) for bet in as_bets(database, positions))
    return _csv(BetRow.__struct_fields__, (map(_cell, astuple(bet)) for bet in bets))


def tax_csv(database: Database, year: int) -> Iterator[bytes]:
    """Live sales and settlements by US Eastern date, and then their totals. Gross amounts are before fees."""
    return _csv(_TAX_COLUMNS, _tax_rows(database, year))


def _tax_rows(database: Database, year: int) -> Iterator[Iterable[object]]:
    in_year = [
        (disposal, (eastern_day(held.orders[0].at), held.id, held.title, held.ticker, held.side))
        for _, held in every_position(database, *matching(portfolio=Mode.LIVE))
        if has_realised(held)
        for disposal in disposals(database, held)
        if eastern_day(disposal.at).year == year
    ]
    totals = [ZERO] * 6
    for disposal, about in sorted(in_year, key=lambda row: row[0].at):
        part = disposal.amounts
        gross = part.profit + part.fees
        cost = part.stake - part.purchase_fees
        amounts = cost, cost + gross, max(ZERO, gross), max(ZERO, -gross), part.fees, part.profit
        totals = [so_far + amount for so_far, amount in zip(totals, amounts, strict=True)]
        yield eastern_day(disposal.at), *about, part.count, *amounts, disposal.closed_by
    yield "total", *[None] * 6, *totals, None


def _cell(value: object) -> object:
    return value.astimezone(EASTERN).isoformat() if isinstance(value, datetime) else value


def _csv(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    yield (header := as_csv(columns, ()))
    for piece in batches(rows, _PIECE):
        yield as_csv(columns, piece).removeprefix(header)
