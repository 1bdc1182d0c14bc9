"""Warm ticks: one daemon, tick after tick, less the time that the simulator takes to answer."""

import gc
import math
import time
import tracemalloc
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks import ledger
from benchmarks.measure import MEGABYTE, Bench, Row, growth
from benchmarks.world import MORNING, World
from trader.cli.main import COLLECTOR
from trader.engine.daemon import Daemon
from trader.engine.slate import SLATE
from wire.clock import ManualClock

TICKS = 15
MOVING = 0.2
"""The share of books that change between ticks."""
_FUTURES_LISTED = 12
"""Ticks. A tick lists only a few of the futures' series."""


def tick(world: World, daemon: Daemon) -> float:
    """Milliseconds of our own time, a minute after the last."""
    world.clock.sleep(60)
    world.exchange.requests.clear()
    world.league.requests.clear()
    began, answering = time.perf_counter(), world.seconds
    if failures := daemon.tick().failures:
        raise SystemExit(f"A tick failed: {failures[0].message}")
    return 1000 * (time.perf_counter() - began - (world.seconds - answering))


def warm(world: World, daemons: list[Daemon], ticks: int = TICKS) -> list[list[float]]:
    """Each daemon's times. They take turns, so that a busy machine slows them alike."""
    world.follow(SLATE.get(daemons[0].database))
    times = []
    for _ in range(1 + ticks):
        world.requote(MOVING)
        gc.collect()  # As `trader run` does between ticks.
        times.append([tick(world, daemon) for daemon in daemons])
    return [list(column) for column in zip(*times, strict=True)]


def rows(bench: Bench) -> Iterator[Row]:
    gc.set_threshold(*COLLECTOR)
    yield from _thousand(bench)
    (small, little), (large, much) = (_games(bench.folder / f"games{n}.db", n) for n in (15, 150))
    yield Row("Warm tick, 15 games and 495 contracts", f"{small:.0f} ms, allocating {little:.0f} MB")
    work = "The same, 150 games and 4,950 contracts"
    yield growth(work, f"{large:.0f} ms, {much:.0f} MB", large / small, much / little)


def _thousand(bench: Bench) -> Iterator[Row]:
    with World(ManualClock(MORNING)) as world:
        world.list_games(15)
        world.list_futures()
        world.list_matches(29)
        daemons = [
            world.daemon(bench.folder / "dry.db"),
            world.daemon(ledger.seasoned(bench)),
            world.daemon(bench.folder / "live.db", live=True),
        ]
        for daemon in daemons * _FUTURES_LISTED:
            tick(world, daemon)
        (_, *dry), (_, *old), (first, *live) = warm(world, daemons)
        listed = len(world.exchange.markets)
        asked = sum(request.url.path.endswith("/orderbooks") for request in world.exchange.requests)
        bets = (bet for game in SLATE.get(daemons[-1].database).games for bet in game.bets)
        priced = Counter(
            bet.family for bet in bets for line in bet.lines if line.bid and line.chance is not None
        )
    yield Row(
        "Contracts priced",
        ", ".join(f"{family} {n}" for family, n in priced.items()),
        "All",
        priced.total() == listed,
    )
    for mode, times in (("live", live), ("dry run", dry)):
        measured = f"{median(times):.0f} ms; slowest {max(times):.0f} ms"
        yield Row(f"Warm tick, {listed:,} contracts, {mode}", measured, "400 ms", median(times) <= 400)
    yield Row("The live tick in which every book first becomes tradable", f"{first:.0f} ms")
    yield Row("Book requests in a tick", asked, "One per 100 contracts", asked <= math.ceil(listed / 100))
    yield Row(
        "The dry run with a million entries and a season of quotes",
        f"{median(old):.0f} ms, {median(old) / median(dry) - 1:+.0%}",
        "+20%",
        median(old) <= 1.2 * median(dry),
    )


def _games(database: Path, count: int) -> tuple[float, float]:
    """A tick's milliseconds, and the most megabytes that one holds."""
    with World(ManualClock(MORNING)) as world:
        world.list_games(count)
        daemon = world.daemon(database)
        tick(world, daemon)
        [(_, *times)] = warm(world, [daemon], 5)
        # The simulator shares this process, so it must allocate nothing while memory is traced.
        world.replies = {}
        tick(world, daemon)
        gc.collect()
        tracemalloc.start()
        tick(world, daemon)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return median(times), peak / MEGABYTE
