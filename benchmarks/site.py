"""Times the site, the exports and `verify` on a synthetic million-entry ledger, and a tick beside the site.

    python -m benchmarks.site [SQLITE_FILE]

The file, if given, is one that `benchmarks.million` made. It is copied, and not changed. Exits 1 on a miss.
"""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import IO

import httpx

PAGE_MS, VERIFY_SECONDS, SLOWDOWN = 100, 20, 2
GROWTH_MB = 20
"""Memory counts as constant if a hundred times the entries take no more than this on top."""
REQUESTS, ROUNDS, TICKS, GAMES = 31, 3, 7, 90
_ADDRESS = re.compile(r'href="(/[^"#]*)')


def command(*arguments: str, database: Path, out: IO[bytes]) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes. A child starts at its parent's size, so these run first."""
    began = time.perf_counter()
    environment = os.environ | {"DATABASE_URL": f"sqlite:///{database}"}
    child = subprocess.Popen([sys.executable, "-m", *arguments], env=environment, stdout=out)
    _, status, used = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(arguments)} failed")
    peak = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - began, used.ru_utime + used.ru_stime, peak


def commands(small: Path, large: Path) -> Iterator[bool]:
    print(f"{'trader ledger':36}{'seconds':>8}{'CPU':>7}{'peak MB':>9}{'at 10,000 entries':>19}")
    for line in ("export", "export --format csv", "export --format tax --year 2021", "verify", "verify FILE"):
        measured = []
        for database in (small, large):
            export = database.with_suffix(".jsonl")
            words = [str(export) if word == "FILE" else word for word in line.split()]
            with (export if line == "export" else Path(os.devnull)).open("wb") as out:
                measured.append(command("trader", "ledger", *words, database=database, out=out))
        (_, _, least), (seconds, cpu, peak) = measured
        print(f"{line:36}{seconds:8.1f}{cpu:7.1f}{peak:9.0f}{least:19.0f}")
        yield peak <= least + GROWTH_MB and (seconds <= VERIFY_SECONDS or "verify" not in line)


def addresses(client: httpx.Client) -> list[str]:
    """Every kind of page, at the ledger's end and deep inside it."""
    game = next(link for link in _ADDRESS.findall(client.get("/slate").text) if link.startswith("/slate/"))
    bet = client.get("/api/bets?before=500000&status=settled").json()["bets"][0]["id"]
    return [
        *("/", "/?portfolio=paper/shadow", "/slate", game, "/bets", "/bets?before=500000", f"/bets/{bet}"),
        *("/bets?portfolio=live&family=total&status=unfilled", "/bets?family=winner&status=open"),
        *(
            "/bets?portfolio=paper/shadow",
            "/model",
            "/model?family=total",
            "/picks?family=total&before=500000",
        ),
        *("/parlays", "/ledger", "/ledger?seq=5000", "/api/stake", "/api/status", "/metrics", "/healthz"),
    ]


def pages(client: httpx.Client, paths: list[str]) -> Iterator[bool]:
    print(f"\n{'Page':52}{'first, ms':>10}{'median':>8}")
    for path in paths:
        times = [milliseconds(client, path) for _ in range(REQUESTS)]
        print(f"{path:52}{times[0]:10.0f}{median(times):8.1f}")
        yield median(times) < PAGE_MS


def milliseconds(client: httpx.Client, path: str) -> float:
    began = time.perf_counter()
    client.get(path).raise_for_status()
    return 1000 * (time.perf_counter() - began)


def visit(url: str, paths: list[str]) -> None:
    """The load: eight visitors who never pause, and one who downloads the ledger. It counts its replies."""
    from concurrent.futures import ThreadPoolExecutor
    from itertools import cycle

    def browse(own: list[str]) -> None:
        with httpx.Client(base_url=url, timeout=600, trust_env=False) as client:
            for path in cycle(own):
                with client.stream("GET", path) as reply:
                    for _ in reply.raise_for_status().iter_raw():
                        pass
                os.write(sys.stdout.fileno(), b".")

    with ThreadPoolExecutor(9) as visitors:
        list(visitors.map(browse, [["/ledger.jsonl"], *(paths[n:] + paths[:n] for n in range(8))]))


def site_and_ticks(large: Path) -> Iterator[bool]:
    from tests.rig import Rig
    from trader.logs import configure_logs
    from trader.settings import Settings
    from trader.web.server import serving

    configure_logs("error")
    with Rig(f"sqlite:///{large}", over_http=False) as rig:
        rig.restart(trader_live=False)
        with (
            serving(Settings(port=0), rig.daemon.database, rig.clock) as url,
            httpx.Client(base_url=url, timeout=600, trust_env=False) as client,
        ):
            print(
                f"\nThe first request, which reads the whole ledger: {milliseconds(client, '/ledger'):.0f} ms"
            )
            yield from pages(client, paths := addresses(client))

            def tick() -> float:
                time.sleep(0.3)  # As in life, a tick begins while the site is going at full speed.
                began = time.perf_counter()
                if failures := rig.tick().failures:
                    sys.exit(f"A tick failed: {failures[0].message}")
                return 1000 * (time.perf_counter() - began)

            for number in range(GAMES):
                rig.game(p=0.51 + number % 7 / 100, hours=7 + 24 * (number // 15))
            tick()
            idle, loaded, replies = [], [], 0
            busy = [path for path in paths if not path.startswith("/slate/")]  # That game is over now.
            for _ in range(ROUNDS):
                idle += [tick() for _ in range(TICKS)]
                load = [sys.executable, "-m", __spec__.name, "--visit", url, *busy]
                with subprocess.Popen(load, stdout=subprocess.PIPE) as visitors:
                    assert visitors.stdout
                    try:
                        visitors.stdout.read(50)
                        loaded += [tick() for _ in range(TICKS)]
                    finally:
                        visitors.kill()
                    replies += len(visitors.stdout.read())
    slowdown = median(loaded) / median(idle)
    print(
        f"\nA tick over {GAMES} games, median of {len(idle)}: {median(idle):.0f} ms alone, and "
        f"{median(loaded):.0f} ms ({slowdown:.2f} times) while nine visitors got {replies} replies"
    )
    yield slowdown <= SLOWDOWN and replies > 0


def main(ready_made: list[str]) -> int:
    with TemporaryDirectory() as folder:
        small, large = Path(folder, "small.db"), Path(folder, "large.db")
        generate = [sys.executable, "-m", "benchmarks.million"]
        subprocess.run([*generate, f"sqlite:///{small}", "10000"], check=True)
        if ready_made:
            shutil.copy(ready_made[0], large)
        else:
            subprocess.run([*generate, f"sqlite:///{large}"], check=True)
        met = [*commands(small, large), *site_and_ticks(large)]
    print("Every target was met." if all(met) else f"Missed {met.count(False)} of {len(met)} targets.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    if sys.argv[1:2] == ["--visit"]:
        visit(sys.argv[2], sys.argv[3:])
    else:
        sys.exit(main(sys.argv[1:]))
