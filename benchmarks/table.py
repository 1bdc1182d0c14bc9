"""Warm ticks on a user's table of forecasts, for contracts that no shipped sport knows."""

import gc
import time
from collections.abc import Iterator
from datetime import timedelta
from random import Random
from statistics import median

from benchmarks.measure import Bench, Row
from benchmarks.ticks import MOVING, TICKS, tick
from benchmarks.world import MORNING, World
from markets.contract import Contract
from trader.cli.main import COLLECTOR
from trader.engine.daemon import Daemon
from trader.engine.slate import SLATE
from wire.clock import ManualClock

GAMES = 1000
"""Each has two contracts. That is as many bets as 2,000 contracts on who wins can be."""


def rows(bench: Bench) -> Iterator[Row]:
    gc.set_threshold(*COLLECTOR)
    for mode, protocol in (("dry run", ""), ("named for real money", 'live_families = ["mine"]')):
        table = bench.folder / "forecasts.csv"
        with World(ManualClock(MORNING)) as world:
            table.write_text("\n".join(["ticker,p_yes,start", *_list_games(world), ""]))
            daemon = world.daemon(
                bench.folder / f"table {mode}.db",
                live=bool(protocol),
                trader_forecasts=str(table),
                trader_protocol=protocol,
            )
            tick(world, daemon)
            world.follow(SLATE.get(daemon.database))
            _, *timed = (_timed_tick(world, daemon) for _ in range(1 + TICKS))
            priced = 2 * daemon.tick().priced
        elapsed, processor = map(median, zip(*timed, strict=True))
        measured = f"{elapsed:.0f} ms; {processor:.0f} ms of processor time"
        is_met = elapsed <= 400 and priced == 2 * GAMES
        yield Row(f"Warm tick, {priced:,} contracts from a table, {mode}", measured, "400 ms", is_met)


def _timed_tick(world: World, daemon: Daemon) -> tuple[float, float]:
    """Milliseconds of our own time, and of this thread's on a processor, which a busy machine alters less."""
    world.requote(MOVING)
    gc.collect()
    began = time.thread_time()
    return tick(world, daemon), 1000 * (time.thread_time() - began)


def _list_games(world: World) -> Iterator[str]:
    """And yield the table's rows for them."""
    random = Random(0)
    for number in range(GAMES):
        start = MORNING + timedelta(days=1 + number % 7)
        series = f"KXLEAGUE{number % 4}GAME"
        event = f"{series}-{start:%y%b%d}A{number}H".upper()
        home = random.uniform(0.2, 0.8)
        for club, chance in (("H", home), ("A", 1 - home)):
            world.list_contracts([Contract(ticker=f"{event}-{club}", event=event, series=series, label=club)])
            yield f"{event}-{club},{chance:.4f},{start.isoformat()}"
