"""Whether `trader run`'s loop grows. It has a process of its own, and a clock that skips the waits."""

import gc
import resource
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import PEAK_UNIT, Bench, Row
from benchmarks.world import MORNING, World
from trader.alerts.outage import Outage
from trader.logs import configure_logs
from trader.scheduler import Ticker, every
from trader.slate import SLATE
from wire.clock import ManualClock

SETTLED, TICKS = 1000, 10_000
_SLACK_MB = 2


def rows(bench: Bench) -> Iterator[Row]:
    cost = bench.module(__name__, bench.folder / "endurance.db")
    before, after = (list(map(float, line.split())) for line in cost.printed.splitlines())
    measured = "{:.1f} MB, {:,.0f} objects and {:.0f} threads".format
    yield Row(f"The loop of `trader run`, live, after {SETTLED:,} ticks", measured(*before))
    yield Row(f"After {TICKS:,}", measured(*after), f"+{_SLACK_MB} MB", after[0] <= before[0] + _SLACK_MB)


def _run(database: Path) -> None:
    configure_logs("error")
    with World(ManualClock(MORNING)) as world:
        world.list_games(1, ladders=False)
        daemon, tally, done = world.daemon(database, live=True), Counter(), threading.Event()
        ticker = Ticker(daemon, Outage("", world.clock))
        daemon.tick()
        world.follow(SLATE.get(daemon.database))

        def beat() -> None:
            world.clock.sleep(3)  # All of them fit before the game.
            world.requote(0.2)
            tally[ticker.tick()] += 1
            world.exchange.requests.clear()
            world.league.requests.clear()
            if tally.total() in (SETTLED, TICKS):
                gc.collect()
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / PEAK_UNIT
                print(peak, len(gc.get_objects()), threading.active_count())
            if tally.total() == TICKS:
                done.set()

        with every(0.002, beat):
            done.wait()
    sys.exit(f"{tally[False]} ticks failed" if tally[False] else 0)


if __name__ == "__main__":
    _run(Path(sys.argv[1]))
