"""Whether the loop of `trader run` grows. It has a process of its own, apart from the simulator."""

import gc
import resource
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

from benchmarks.measure import PEAK_UNIT, Bench, Row
from benchmarks.world import World
from trader.alerts.outage import Outage
from trader.daemon import Daemon
from trader.logs import configure_logs
from trader.scheduler import Ticker, every
from trader.settings import load_settings
from trader.slate import SLATE
from wire.clock import SystemClock

TICKS = 10_000
_SLACK_MB = 2


class _Unpaced(SystemClock):
    """Kalshi's rate limits would stretch the run to hours."""

    def sleep(self, seconds: float) -> None:
        pass


def rows(bench: Bench) -> Iterator[Row]:
    with World(SystemClock()) as world:
        world.list_games(1, ladders=False)
        daemon = world.daemon(database := bench.folder / "endurance.db", live=True)
        daemon.tick()
        world.follow(SLATE.get(daemon.database))
        with every(0.1, lambda: world.requote(1)):
            cost = bench.run(
                [sys.executable, "-m", __name__, str(TICKS)], **world.settings(database, live=True)
            )
    before, after = (list(map(float, line.split())) for line in cost.printed.splitlines())
    measured = "{:.1f} MB, {:,.0f} objects and {:.0f} threads".format
    yield Row(f"The loop of `trader run`, live, after {TICKS // 10:,} ticks", measured(*before))
    yield Row(f"After {TICKS:,}", measured(*after), f"+{_SLACK_MB} MB", after[0] <= before[0] + _SLACK_MB)


def _run(ticks: int) -> None:
    configure_logs("error")
    with closing(Daemon(load_settings(), _Unpaced())) as daemon:
        ticker, tally, done = Ticker(daemon, Outage("", daemon.clock)), Counter(), threading.Event()

        def beat() -> None:
            tally[ticker.tick()] += 1
            if tally.total() in (ticks // 10, ticks):
                gc.collect()
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / PEAK_UNIT
                print(peak, len(gc.get_objects()), threading.active_count())
            if tally.total() == ticks:
                done.set()

        with every(0.01, beat):
            done.wait()
    sys.exit(f"{tally[False]} ticks failed" if tally[False] else 0)


if __name__ == "__main__":
    _run(int(sys.argv[1]))
