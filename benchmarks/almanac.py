"""The almanac: its build, its pages, its win probability, and its reader beside chadwickpy's."""

import csv
import json
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import zip_longest
from pathlib import Path
from statistics import median

import polars as pl

from almanac.store import parts_folder
from almanac.tables import SHIPPED
from benchmarks.history import serve_files, unpack
from benchmarks.measure import MEGABYTE, ROUNDS, Bench, Row, resident_megabytes, typical
from benchmarks.peers import program
from benchmarks.site import PAGE_MS, REQUESTS, milliseconds, tick_beside, visitor
from benchmarks.world import MORNING, World
from sports.baseball.accounts import PLAY_FIELDS, read_accounts
from trader.ops.site_process import SiteProcess
from trader.settings import Settings
from trader.simulator.server import Server
from trader.web.server import serving
from wire.clock import ManualClock

ALL_PLAYS = 15_000_000
"""About as many as Retrosheet has published."""
_TIMED = "2023eve"
_CWEVENT = {
    "inning": 2, "side": 3, "outs": 4, "away_runs": 8, "home_runs": 9, "batter": 10, "pitcher": 14,
    "first": 26, "second": 27, "third": 28,
}  # fmt: skip
"""Its numbers for our fields."""
_READ = """
import sys
from pathlib import Path
from sports.baseball.accounts import read_accounts
print(sum(len(game.plays) for game in read_accounts(Path(sys.argv[1]).read_bytes())))
"""
_PAGES = (
    "", "?era=long-ball", "/games/NYN198610250", "/games/BOS202304010", "/scorigami", "/day?month=7&day=4",
    "/franchises", "/franchises/ATL", "/greatest", "/oddities/no-hitters", "/games?franchise=NYY&page=200",
)  # fmt: skip


def rows(bench: Bench) -> Iterator[Row]:
    folder = bench.folder / "almanac"
    yield from _building(bench, folder)
    yield from _reading(bench)
    yield from _calibration(bench, folder)
    for line in ("almanac game NYN198610250 --json", "almanac scorigami --json"):
        yield Row(
            f"`trader {line}`", typical(bench.trader(line, trader_almanac=folder) for _ in range(ROUNDS))
        )
    yield from _pages(bench, folder)


def agreement(bench: Bench) -> Iterator[Row]:
    """Every play at hand, beside `cwevent`. A game's first difference is listed."""
    plays = differing = 0
    places = [PLAY_FIELDS.index(field) for field in _CWEVENT]
    for events in sorted((bench.data / "retrosheet/events").glob("*.zip")):
        bench.run(_cwevent(bench, events), out=(listing := bench.folder / "events.csv"))
        theirs = defaultdict(list)
        for game, *fields in csv.reader(listing.read_text("latin-1").splitlines()):
            theirs[game].append(fields)
        ours = {
            game.id: [["" if play[at] is None else str(play[at]) for at in places] for play in game.plays]
            for game in read_accounts(events.read_bytes())
        }
        plays += sum(map(len, ours.values()))
        for game in sorted(ours.keys() | theirs.keys()):
            pairs = enumerate(zip_longest(ours.get(game, ()), theirs[game]), 1)
            different = [(number, *pair) for number, pair in pairs if pair[0] != pair[1]]
            differing += len(different)
            if different:
                yield Row(game, "before play {}, we have {} and `cwevent` has {}".format(*different[0]))
    yield Row(
        "Plays whose inning, outs, score, batter, pitcher or runners differ", f"{differing:,} of {plays:,}"
    )


def _building(bench: Bench, folder: Path) -> Iterator[Row]:
    with Server(serve_files(bench)) as server:
        settings = {"retrosheet_base_url": f"{server.url}/retrosheet"}
        logs = bench.trader("almanac build --to 1901", trader_almanac=bench.folder / "logs", **settings)
        whole = bench.trader("almanac build", trader_almanac=folder, **settings)
    plays = pl.scan_parquet(parts_folder(folder) / "plays").select(pl.len()).collect().item()
    yield Row(
        f"`trader almanac build`, {plays:,} plays",
        f"{whole}; {whole.cpu:.0f} s of CPU; {_size(folder):.0f} MB of disk",
        "2 GB",
        whole.megabytes < 2048,
    )
    left_out = whole.logged.lower().count("left out")
    yield Row(
        "Files with a game unread, or with plays that miss its logged score", left_out, "0", not left_out
    )

    def scaled(logs_alone: float, with_plays: float) -> float:
        return logs_alone + (with_plays - logs_alone) * ALL_PLAYS / plays

    seconds, disk = scaled(logs.seconds, whole.seconds), scaled(_size(bench.folder / "logs"), _size(folder))
    measured = f"{seconds:.0f} s, or {scaled(logs.cpu, whole.cpu):.0f} s of CPU; {disk:.0f} MB of disk"
    yield Row(f"The same, extrapolated to {ALL_PLAYS:,}", measured, "300 s, 300 MB", max(seconds, disk) < 300)
    shipped = _size(SHIPPED) * MEGABYTE / 1e6
    yield Row("The tables that ship", f"{shipped:.1f} MB", "5 MB", shipped < 5)


def _reading(bench: Bench) -> Iterator[Row]:
    """chadwickpy is given the files unpacked, and every core."""
    events = bench.data / f"retrosheet/events/{_TIMED}.zip"
    theirs = bench.run(_cwevent(bench, events), out=bench.folder / "events.csv")
    ours = typical(bench.run([sys.executable, "-c", _READ, events]) for _ in range(ROUNDS))
    yield Row(f"chadwickpy's `cwevent`, {_TIMED}.zip", f"{theirs}; {theirs.cpu:.1f} s of CPU")
    ahead = theirs.seconds / ours.seconds
    measured = (
        f"{ours}; {ours.cpu:.2f} s of CPU: {ahead:.1f} times as fast, {theirs.cpu / ours.cpu:.1f} by CPU"
    )
    yield Row(f"Our reader, the same fields of {int(ours.printed):,} plays", measured, "5 times", ahead >= 5)


def _calibration(bench: Bench, folder: Path) -> Iterator[Row]:
    found = json.loads(bench.trader("almanac calibration --json", trader_almanac=folder).printed)
    worst = 100 * max(abs(each["happened"] - each["forecast"]) for each in found["deciles"])
    yield Row(
        f"Win probability on {len(found['seasons'])} held-out seasons: the worst decile",
        f"{worst:.2f} points",
        "1 point",
        worst <= 1,
    )
    ours, theirs = found["log_loss"], found["baseline_log_loss"]
    yield Row("Its log loss, and the normal curve's", f"{ours:.4f} and {theirs:.4f}", "lower", ours < theirs)


def _pages(bench: Bench, folder: Path) -> Iterator[Row]:
    paths = [f"/almanac{page}" for page in _PAGES]
    with World(ManualClock(MORNING)) as world:
        daemon = world.daemon(bench.folder / "almanac.db")
        settings = Settings.model_validate({"port": 0, "trader_almanac": str(folder)})
        with serving(settings, daemon.database, world.clock) as url, visitor(url) as client:
            for path in paths:
                began = time.process_time()
                times = [milliseconds(client, path) for _ in range(REQUESTS)]
                cpu = 1000 * (time.process_time() - began) / REQUESTS
                measured = f"{median(times):.0f} ms, {cpu:.0f} ms of CPU; first {times[0]:,.0f} ms"
                yield Row(f"`{path}`", measured, f"{PAGE_MS} ms", median(times) < PAGE_MS)
        own = daemon.settings.model_copy(update={"port": 0, "trader_almanac": settings.trader_almanac})
        with closing(SiteProcess(own)) as site:
            yield tick_beside(world, daemon, site.address, paths)
            yield Row("The site's process after those visits", f"{resident_megabytes(site.pid):.0f} MB")


def _cwevent(bench: Bench, events: Path) -> list[str | Path]:
    folder, fields = unpack(events, bench.folder), ",".join(map(str, (0, *_CWEVENT.values())))
    options = "-Q", "-y", events.name[:4], "-f", fields, "-D", folder
    return [program("chadwickpy", "cwevent"), *options, *sorted(folder.glob("*.E[VD]?"))]


def _size(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*.parquet")) / MEGABYTE
