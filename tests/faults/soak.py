"""`make soak`: seeded seasons of faults, a crash at every point of one scripted day, and real kills.

Exits 1 if any check fails. Every game and price is synthetic, and nothing leaves loopback.
"""

import argparse
import gc
import os
import sys
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from tests.databases import postgres_database, sqlite_databases
from tests.faults import crash_points, faulty_season, football
from tests.faults.processes import kill_ticks
from trader.cli.main import COLLECTOR
from trader.logs import configure_logs

SEASON, KILLS_A_RUN = 500, 25
MEMORY = Path("/dev/shm")


def scratch():
    """In memory where the system offers that: no staged crash loses the page cache, so syncing only slows."""
    return tempfile.TemporaryDirectory(dir=MEMORY if MEMORY.is_dir() else None)


def season(seed, ticks, folder):
    return faulty_season.run(seed, ticks, sqlite_databases(folder))


def football_season(seed, ticks, folder):
    return faulty_season.run(seed, ticks, sqlite_databases(folder), football.KINDS)


def postgres_season(seed, ticks, server, folder):
    with ExitStack() as made:
        return faulty_season.run(seed, ticks, lambda: made.enter_context(postgres_database(server)))


def crash(point, folder):
    return crash_points.crash_at(point, f"sqlite:///{folder}/crash_points.db")


def attempt(job):
    """Its figures, and what went wrong if anything did."""
    configure_logs("error")
    gc.collect()
    gc.set_threshold(*COLLECTOR)
    try:
        with scratch() as folder:
            return job(folder), ""
    except Exception:
        return Counter(), f"{job.func.__name__}{job.args}\n{traceback.format_exc()}"


def shares(total, most, first_seed):
    """Seeds, each with its part of the total."""
    return enumerate((min(most, total - done) for done in range(0, total, most)), first_seed)


def run_all(title, jobs, pool):
    """Print the figures of these runs, and return how many failed."""
    began, figures, failed = time.monotonic(), Counter(), 0
    for done, (found, failure) in enumerate(pool.map(attempt, jobs), 1):
        figures.update(found)
        failed += bool(failure)
        print(failure or f"{title}: {done} of {len(jobs)}", file=sys.stderr, end="\n" if failure else "\r")
    print(f"{title}: {len(jobs):,} runs, {failed} failed, {time.monotonic() - began:.0f} s")
    print("".join(f"{count:>12,}  {name}\n" for name, count in figures.most_common()), flush=True)
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--ticks",
        type=int,
        default=100_000,
        help=f"in seasons of {SEASON}; football and PostgreSQL get a tenth",
    )
    parser.add_argument("--seed", type=int, default=0, help="the first season's")
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--no-crash-points", action="store_true")
    parser.add_argument("--jobs", type=int, help="processes; by default, one for each core")
    asked = parser.parse_args()
    configure_logs("error")
    if not (server := os.environ.get("TEST_POSTGRES_URL")):
        print("TEST_POSTGRES_URL is not set, so no season is played on PostgreSQL.", file=sys.stderr)
    with scratch() as folder:
        points = (
            [] if asked.no_crash_points else crash_points.replay(f"sqlite:///{folder}/crash_points.db")[1]
        )
    tenth = list(shares(asked.ticks // 10, SEASON, asked.seed + 10**6))
    parts = {
        "Baseball seasons": [partial(season, *share) for share in shares(asked.ticks, SEASON, asked.seed)],
        "Football seasons": [partial(football_season, *share) for share in tenth],
        "Baseball seasons on PostgreSQL": [
            partial(postgres_season, *share, server) for share in tenth if server
        ],
        "A crash at every point": [partial(crash, point) for point in range(len(points))],
        "SIGKILL": [partial(kill_ticks, *share) for share in shares(asked.kills, KILLS_A_RUN, asked.seed)],
    }
    with ProcessPoolExecutor(asked.jobs) as pool:
        return int(sum(run_all(title, jobs, pool) for title, jobs in parts.items() if jobs) > 0)


if __name__ == "__main__":
    sys.exit(main())
