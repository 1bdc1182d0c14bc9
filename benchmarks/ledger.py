"""The commands that read a whole ledger, and the disk that a season takes."""

import shutil
from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path

import sqlalchemy as sa

from benchmarks.measure import Bench, Row, sqlite
from benchmarks.million import FIRST_MORNING
from db import schema
from db.database import Database
from db.quotes import store_quotes
from markets.book import Book

SMALL, LARGE = 100_000, 1_000_000
DAYS, CONTRACTS, CHANGES = 186, 495, 24
"""A season, a day's contracts, and how often the best prices of each change."""
_SLACK_MB = 20
"""Memory counts as constant if ten times the entries take no more than this on top."""
_STREAMS = (
    "ledger export",
    "ledger export --format csv",
    "ledger export --format tax --year 2021",
    "ledger verify",
    "ledger verify ledger.jsonl",
)


@cache
def synthetic(bench: Bench, entries: int) -> Path:
    """Copy it before writing to it."""
    path = bench.folder / f"ledger{entries}.db"
    bench.module("benchmarks.million", sqlite(path), entries)
    return path


def seasoned(bench: Bench) -> Path:
    """A new database with a million entries and a season of quotes."""
    path = shutil.copy(synthetic(bench, LARGE), bench.folder / "seasoned.db")
    _quote_season(path)
    return path


def rows(bench: Bench) -> Iterator[Row]:
    small, large = ({"database_url": sqlite(synthetic(bench, size))} for size in (SMALL, LARGE))
    costs = []
    for settings in (small, large):
        outs = {line: bench.folder / ("ledger.jsonl" if line == _STREAMS[0] else "out") for line in _STREAMS}
        costs.append([bench.trader(line, out=out, **settings) for line, out in outs.items()])
    for line, tenth, whole in zip(_STREAMS, *costs, strict=True):
        timed = "verify" in line
        met = whole.megabytes <= tenth.megabytes + _SLACK_MB and (whole.seconds <= 20 or not timed)
        yield Row(
            f"`trader {line}`", f"{whole} (a tenth: {tenth})", "20 s, " * timed + "Constant memory", met
        )
    for line in ("status", "record", "parlays"):
        yield Row(
            f"`trader {line}`", f"{bench.trader(line, **large)} (a tenth: {bench.trader(line, **small)})"
        )
    yield Row("`trader ledger backup`, a tenth", bench.trader("ledger backup ledger.backup", **small))
    restored = sqlite(bench.folder / "restored.db")
    yield Row(
        "`trader ledger restore`, a tenth",
        bench.trader("ledger restore ledger.backup", database_url=restored),
    )


def _quote_season(path: Path) -> None:
    """The first quotes are stored as a tick stores them, and the database copies those to each later hour."""
    book = Book.of([(Decimal("0.48"), Decimal(1200))], [(Decimal("0.51"), Decimal(800))])
    books = {f"KXMLBTOTAL-21APR011905BOSNYY-{number}": book for number in range(CONTRACTS)}
    table = schema.quotes
    with closing(Database(sqlite(path))) as database, database.writing() as connection:
        store_quotes(database, FIRST_MORNING, books)
        later = sa.select(sa.bindparam("later", type_=table.c.at.type), *list(table.c)[1:])
        copy = table.insert().from_select(list(table.c), later.where(table.c.at == FIRST_MORNING))
        for step in range(1, DAYS * CHANGES):
            connection.execute(copy, {"later": FIRST_MORNING + timedelta(days=step / CHANGES)})
