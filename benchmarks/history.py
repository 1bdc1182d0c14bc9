"""Syncing, importing and research, on the publishers' real files, served from loopback."""

import sys
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import httpx

from benchmarks.football import beside_penaltyblog
from benchmarks.measure import MEGABYTE, ROUNDS, Bench, Row, sqlite, typical
from benchmarks.peers import program
from trader.simulator.mlb import League
from trader.simulator.server import Router, Server

_YEAR = 2023
_READ = """
import sys
from pathlib import Path
from sports.baseball.retrosheet import read_games
print(len(read_games(*(Path(name).read_bytes() for name in sys.argv[1:]), {})))
"""
_IMPORTS = {
    "sportsbook": "prices/sportsbook_mlb.csv.gz",
    "forecasts": "fivethirtyeight/mlb_elo_2010_2023.csv.gz",
    "markets": "prices/kalshi_mlb_markets.csv.gz",
    "quotes": "prices/kalshi_mlb_quotes.csv.gz",
}
_SEASON = "--from 2025-01-01 --to 2025-12-31"
_SEASONS = "--from 2014-01-01 --to 2025-12-31"
_BREAKDOWNS = "--by park --by month --by club --by starter"
_GRID = (
    "--vary min_edge=0.01,0.02,0.03,0.04,0.05,0.06,0.07,0.08,0.09,0.1 "
    "--vary kelly_fraction=0.05,0.1,0.15,0.2,0.25,0.3,0.35,0.4,0.45,0.5"
)
_RESEARCH = (
    f"research walk-forward winner {_SEASON} --out winner.csv",
    f"research walk-forward total {_SEASON}",
    f"research walk-forward strikeouts {_SEASON}",
    f"research walk-forward total {_SEASONS} {_BREAKDOWNS} --out total.csv",
    f"research walk-forward strikeouts {_SEASONS} {_BREAKDOWNS} --out strikeouts.csv",
    f"research compare winner {_SEASON} --forecasts winner.csv",
    "research look-ahead winner --from 2012-01-01 --to 2012-12-31",
    f"research replay {_SEASON}",
    f"research replay --prices open {_SEASONS}",
    f"research replay --prices open --family total {_SEASONS}",
    f"research timing {_SEASON}",
    "research gates --from 2012-01-01 --to 2012-12-31",
    "model fit winner",
    "season --year 2025",
)


def serve_files(bench: Bench) -> Callable[[httpx.Request], httpx.Response]:
    def serve(request: httpx.Request) -> httpx.Response:
        path = bench.data / request.url.path.lstrip("/")
        return httpx.Response(200, content=path.read_bytes()) if path.is_file() else httpx.Response(404)

    return serve


def baseball(bench: Bench) -> Iterator[Row]:
    yield from _reading(bench)

    archive = bench.folder / "archive.db"
    with Server(Router({"/": serve_files(bench), "/api": League()})) as server:
        settings = {
            "database_url": sqlite(archive),
            "retrosheet_base_url": f"{server.url}/retrosheet",
            "register_base_url": f"{server.url}/players/register",
            "mlb_base_url": f"{server.url}/api",
        }
        sync = bench.trader("data sync", **settings)
        seasons = sum(
            line.startswith("Retrosheet") and " games" in line
            for line in (sync.printed + sync.logged).splitlines()
        )
        yield Row(
            f"`trader data sync`, {seasons} seasons into an empty archive", sync, "30 s", sync.seconds < 30
        )
        yield Row("Disk for each archived season", f"{archive.stat().st_size / seasons / MEGABYTE:.0f} MB")
        for kind, file in _IMPORTS.items():
            yield Row(
                f"`trader data import {kind}`",
                bench.trader(f"data import {kind}", bench.data / file, **settings),
            )
        line = "research walk-forward winner --from 2015-01-01 --to 2025-12-31"
        walk = bench.trader(line, **settings)
        yield Row(f"`trader {line}`", walk, "10 s", walk.seconds < 10)
        for line in _RESEARCH:
            study = bench.trader(line, **settings)
            yield Row(f"`trader {line}`", study, "400 MB", study.megabytes < 400)
        sweep = bench.trader(f"research sweep {_SEASONS} {_GRID}", **settings)
        yield Row(
            "`trader research sweep`, 100 settings over twelve seasons", sweep, "60 s", sweep.seconds < 60
        )


def football(bench: Bench) -> Iterator[Row]:
    files = sorted(unpack(bench.data / "football/football-data/seasons.zip", bench.folder).glob("*/E0.csv"))
    settings = {"database_url": sqlite(bench.folder / "football.db")}
    yield Row(
        f"`trader data import football`, {len(files)} seasons",
        bench.trader("data import football", *files, **settings),
    )
    line = "research walk-forward match --competition E0 --from 2023-08-01 --to 2026-06-30"
    yield Row(f"`trader {line}`", bench.trader(line, **settings))
    yield from beside_penaltyblog(files)


def _reading(bench: Bench) -> Iterator[Row]:
    """chadwickpy is given the files unpacked, and every core."""
    events, log = (
        bench.data / "retrosheet" / name for name in (f"events/{_YEAR}eve.zip", f"gamelogs/gl{_YEAR}.zip")
    )
    folder = unpack(events, bench.folder)
    cwevent = [program("chadwickpy", "cwevent"), "-Q", "-y", str(_YEAR), "-D", folder, *folder.glob("*.EV?")]
    theirs = bench.run(cwevent, out=bench.folder / "events.csv")
    ours = typical(bench.run([sys.executable, "-c", _READ, events, log]) for _ in range(ROUNDS))
    yield Row(f"chadwickpy's `cwevent`, {_YEAR}", f"{theirs}; {theirs.cpu:.1f} s of CPU")
    ahead = theirs.seconds / ours.seconds
    yield Row(
        f"Our reader, the same {int(ours.printed):,} games",
        f"{ours}: {ahead:.1f} times as fast",
        "5 times",
        ahead >= 5,
    )


def unpack(archive: Path, parent: Path) -> Path:
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(parent / archive.stem)
    return parent / archive.stem
