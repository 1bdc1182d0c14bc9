"""A season's disk if every book moves at every tick: two hours are run, and the rest is projected."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import MEGABYTE, Bench, Row
from benchmarks.ticks import tick
from benchmarks.world import MORNING, World
from db.quotes import KEPT_WHOLE
from trader.engine.slate import SLATE
from wire.clock import ManualClock

DAYS, HOURS_RUN, LIMIT_MB = 186, 2, 1000


class Use(NamedTuple):
    """Bytes, less the stored documents, which are replaced and do not grow."""

    quotes: int
    rest: int
    entries: int


def rows(bench: Bench) -> Iterator[Row]:
    path = bench.folder / "disk.db"
    with World(ManualClock(MORNING)) as world:
        world.list_games(15)
        daemon = world.daemon(path, live=True)
        tick(world, daemon)
        world.follow(SLATE.get(daemon.database))
        hours = []
        for _ in range(HOURS_RUN):
            for _ in range(59):
                world.requote(1, always_moving=True)
                tick(world, daemon)
            hours.append(_use(path))
        for game in world.league.games.values():
            game.finish(2, 3)
        for ticker in list(world.exchange.markets):
            world.exchange.settle(ticker, Decimal(1))
        world.clock.sleep(KEPT_WHOLE.total_seconds() + 3600)
        for _ in range(HOURS_RUN + 1):
            tick(world, daemon)
        settled = _use(path)
    before, after = hours[-2:]
    unrun = 24 - HOURS_RUN
    entries = DAYS * (settled.entries + unrun * (after.entries - before.entries))
    ledger = DAYS * (settled.rest + unrun * (after.rest - before.rest)) / MEGABYTE
    thinned = DAYS * 24 * settled.quotes / HOURS_RUN / MEGABYTE
    whole = (KEPT_WHOLE.total_seconds() / 3600 + 1) * after.quotes / HOURS_RUN / MEGABYTE
    total = ledger + thinned + whole
    yield Row(
        "Entries in the first hour, and in the last",
        f"{hours[0].entries:,}; {after.entries - before.entries:,}",
    )
    yield Row(f"Projected: the ledger and positions, {entries:,} entries", f"{ledger:.0f} MB")
    yield Row("Projected: thinned quotes", f"{thinned:.0f} MB")
    yield Row("Projected: the last day's quotes, whole", f"{whole:.0f} MB")
    yield Row(f"Projected: a season of {DAYS} days", f"{total:.0f} MB", f"{LIMIT_MB} MB", total < LIMIT_MB)


def _use(path: Path) -> Use:
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(":memory:")) as copy:
        source.backup(copy)

        def ask(query: str) -> int:
            return copy.execute(query).fetchone()[0]

        def without(table: str) -> int:
            copy.execute(f"DELETE FROM {table}")
            return (ask("PRAGMA page_count") - ask("PRAGMA freelist_count")) * ask("PRAGMA page_size")

        both, rest = without("state"), without("quotes")
        return Use(both - rest, rest, ask("SELECT count(*) FROM ledger"))
