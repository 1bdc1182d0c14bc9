"""Whether `trader run` and its site grow. Each has a process of its own, apart from the simulator."""

import gc
import re
import resource
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

import httpx

from benchmarks.measure import PEAK_UNIT, Bench, Row, resident_megabytes
from benchmarks.world import World
from trader.alerts.outage import Outage
from trader.engine.daemon import Daemon
from trader.engine.slate import SLATE
from trader.logs import configure_logs
from trader.ops.scheduler import TickRunner, every
from trader.ops.site_process import SiteProcess
from trader.settings import load_settings
from trader.web.almanac.section import ROOTS
from trader.web.site import PAGES
from wire.clock import SystemClock

TICKS, VISIT_EVERY = 10_000, 50
_SLACK_MB = 2
_UNLINKED = ("/api/status", "/metrics", "/healthz", "/readyz")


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
                [sys.executable, "-m", __name__, str(TICKS)], port=0, **world.settings(database, live=True)
            )
    before, after = (list(map(float, line.split())) for line in cost.printed.splitlines())
    measured = "{:.1f} MB and the site {:.1f} MB; {:,.0f} objects, {:.0f} threads; {:,.0f} replies".format
    yield Row(f"`trader run`, live and visited, after {TICKS // 10:,} ticks", measured(*before))
    grown = sum(after[:2]) - sum(before[:2])
    yield Row(f"After {TICKS:,}", measured(*after), f"+{_SLACK_MB} MB in all", grown <= _SLACK_MB)


def _run(ticks: int) -> None:
    configure_logs("error")
    with (
        closing(Daemon(load_settings(), _Unpaced())) as daemon,
        closing(SiteProcess(daemon.settings)) as site,
        httpx.Client(base_url=site.address, timeout=60, trust_env=False) as client,
    ):
        runner, done = TickRunner(daemon, Outage("", daemon.clock)), threading.Event()
        tally, replies = Counter(), Counter()

        def tick_and_visit() -> None:
            tally[runner.tick()] += 1
            if tally.total() % VISIT_EVERY == 0:
                replies.update(_visit(client))
            if tally.total() in (ticks // 10, ticks):
                gc.collect()
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / PEAK_UNIT
                site_memory = resident_megabytes(site.pid)
                print(peak, site_memory, len(gc.get_objects()), threading.active_count(), replies.total())
            if tally.total() == ticks:
                done.set()

        with every(0.01, tick_and_visit):
            done.wait()
    if tally[False] or set(replies) != {200}:
        sys.exit(f"{tally[False]} ticks failed. The site's replies, by status: {dict(replies)}")


def _visit(client: httpx.Client) -> Iterator[int]:
    """The status of every page, chart and download outside the almanac, with one game and one bet."""
    paths = [page.path for page in PAGES.values() if "{" not in page.path] + list(_UNLINKED)
    kinds = set(paths)
    for path in paths:
        with client.stream("GET", path) as reply:
            page = reply.read().decode() if "html" in reply.headers["Content-Type"] else ""
            for _ in reply.iter_bytes():  # A download held whole would count as the daemon's memory.
                pass
        yield reply.status_code
        for link in re.findall(r'(?:href|src|srcset)="(/[^"#?]*)', page):
            kind = re.sub(r"(/slate/|/bets/).+", r"\1", link)
            if kind not in kinds and not link.startswith(tuple(ROOTS)):
                kinds.add(kind)
                paths.append(link)


if __name__ == "__main__":
    _run(int(sys.argv[1]))
