"""Every kind of page on a ledger of a million entries, and a tick beside a busy site."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle
from statistics import median

import httpx

from benchmarks import ledger
from benchmarks.measure import ROUNDS, Bench, Row
from benchmarks.ticks import tick
from benchmarks.world import MORNING, World
from trader.engine.daemon import Daemon
from trader.ops.site_process import SiteProcess
from trader.settings import Settings
from trader.web.server import serving
from wire.clock import ManualClock

PAGE_MS, SLOWDOWN = 100, 2
REQUESTS, TICKS, GAMES = 15, 5, 90


def rows(bench: Bench) -> Iterator[Row]:
    with World(ManualClock(MORNING)) as world:
        daemon = world.daemon(shutil.copy(ledger.synthetic(bench, ledger.LARGE), bench.folder / "site.db"))
        with (
            serving(Settings.model_validate({"port": 0}), daemon.database, world.clock) as url,
            visitor(url) as client,
        ):
            yield Row(
                "The first request, which reads the whole ledger",
                f"{milliseconds(client, '/ledger'):,.0f} ms",
            )
            pages = _pages(client)
            chart = re.findall(r'"(/charts/[^"]*)"', client.get("/").text)[0].replace("&amp;", "&")
            for path in (*pages, chart):
                times = [milliseconds(client, path) for _ in range(REQUESTS)]
                measured = f"{median(times):.0f} ms; first {times[0]:,.0f} ms"
                yield Row(f"`{path}`", measured, f"{PAGE_MS} ms", median(times) < PAGE_MS)
        with closing(SiteProcess(daemon.settings.model_copy(update={"port": 0}))) as site:
            # After a tick, the game on the synthetic slate is gone.
            yield tick_beside(world, daemon, site.address, [path for path in pages if "/slate/" not in path])


def _pages(client: httpx.Client) -> list[str]:
    """At the ledger's end, and deep inside it."""
    game = re.findall(r'href="(/slate/[^"#]*)', client.get("/slate").text)[0]
    bet = client.get("/api/bets?before=500000&status=settled").json()["bets"][0]["id"]
    return [
        "/", "/?portfolio=paper/shadow", "/slate", game, "/bets", "/bets?before=500000", f"/bets/{bet}",
        "/bets?portfolio=live&family=total&status=unfilled", "/bets?family=winner&status=open",
        "/bets?portfolio=paper/shadow", "/model", "/model?family=total", "/picks?family=total&before=500000",
        "/parlays", "/ledger", "/ledger?seq=5000", "/api/stake", "/api/status", "/metrics", "/healthz",
    ]  # fmt: skip


def visitor(url: str) -> httpx.Client:
    return httpx.Client(base_url=url, timeout=600, trust_env=False)


def milliseconds(client: httpx.Client, path: str) -> float:
    began = time.perf_counter()
    client.get(path).raise_for_status()
    return 1000 * (time.perf_counter() - began)


def tick_beside(world: World, daemon: Daemon, url: str, paths: list[str]) -> Row:
    def timed() -> float:
        time.sleep(0.3)  # As in life, a tick begins while the site is going at full speed.
        return tick(world, daemon)

    world.list_games(GAMES, ladders=False)
    timed()
    idle, loaded, replies = [], [], 0
    for _ in range(ROUNDS):
        idle += [timed() for _ in range(TICKS)]
        with subprocess.Popen(
            [sys.executable, "-m", __name__, url, *paths], stdout=subprocess.PIPE
        ) as visitors:
            try:
                visitors.stdout.read(50)
                loaded += [timed() for _ in range(TICKS)]
            finally:
                visitors.kill()
            replies += len(visitors.stdout.read())
    return Row(
        f"A tick over {GAMES} games, alone and while nine visitors got {replies:,} replies",
        f"{median(idle):.0f} and {median(loaded):.0f} ms",
        f"{SLOWDOWN} times as long",
        median(loaded) <= SLOWDOWN * median(idle) and replies > 0,
    )


def _visit(url: str, paths: list[str]) -> None:
    """Eight visitors who never pause, and one who downloads the ledger. Prints a dot for each reply."""

    def browse(own: list[str]) -> None:
        with visitor(url) as client:
            for path in cycle(own):
                with client.stream("GET", path) as reply:
                    for _ in reply.raise_for_status().iter_raw():
                        pass
                os.write(sys.stdout.fileno(), b".")

    with ThreadPoolExecutor(9) as visitors:
        list(visitors.map(browse, [["/ledger.jsonl"], *(paths[n:] + paths[:n] for n in range(8))]))


if __name__ == "__main__":
    _visit(sys.argv[1], sys.argv[2:])
