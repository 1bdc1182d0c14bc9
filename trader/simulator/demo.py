"""The whole daemon against the simulator, on loopback and a fast clock. It reads none of the settings."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime, time, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from strategy.baseball.ratings import Ratings
from strategy.modelfile import thaw
from trader.engine.daemon import Daemon
from trader.settings import Settings
from trader.simulator import mlb
from trader.simulator.addresses import addresses
from trader.simulator.exchange import PREFIX, Exchange
from trader.simulator.mlb import League
from trader.simulator.races import add_races
from trader.simulator.season import Season
from trader.simulator.server import Router, Server
from wire.clock import EASTERN, ManualClock
from wire.errors import BadInput, Problem

FOLDER = Path("stakebook-demo")
DATABASE = FOLDER / "demo.db"
DAYS, CLUBS = 14, 8

_SEED = 1
_TICKS = (time(9), time(15), time(18, 45))
"""US Eastern: with last night's results, after the day's scratches and rain-outs, and at the close."""
_NOTE = "`trader demo` made demo.db, and replaces it on each run. Its games and prices are simulated.\n"


@contextmanager
def new_database() -> Iterator[Path]:
    """A path for the demo's database, which becomes `DATABASE` once it is finished."""
    note = FOLDER / "demo.txt"
    try:
        FOLDER.mkdir(exist_ok=True)
        if not note.exists():
            if DATABASE.exists():
                raise BadInput(
                    f"{DATABASE} was not made by the demo. Move it, or run this in another folder."
                )
            note.write_text(_NOTE, encoding="utf-8")
        scratch = TemporaryDirectory(dir=FOLDER)
    except OSError as error:
        raise BadInput(
            f"Cannot write in ./{FOLDER} ({error.strerror}). Run this in another folder."
        ) from None
    with scratch:
        yield (path := Path(scratch.name, DATABASE.name))
        for journal in ("wal", "shm"):
            Path(f"{DATABASE}-{journal}").unlink(missing_ok=True)
        path.replace(DATABASE)


def play(database: Path) -> Iterator[dict[str, float]]:
    """Trade from the eve of the season, for `DAYS` and a morning. Each day gives its true chances."""
    opening = date(thaw("ratings", Ratings).model.through.year + 1, 4, 1)
    days = [opening + timedelta(days=day) for day in range(-1, DAYS + 1)]
    clock = ManualClock(datetime.combine(days[0], _TICKS[0], EASTERN))
    league, exchange = League(), Exchange(clock)
    exchange.fund(0, 1000)
    # The season outlasts the demo, so that it ends with a slate and open positions to look at.
    season = Season(league, exchange, _SEED, opening, DAYS + 2, CLUBS)
    races = add_races(league, exchange, _SEED, days[-1])
    with Server(Router({PREFIX: exchange, mlb.PREFIX: league})) as server:
        settings = _settings(server.url, exchange, database)
        # With a transport of its own, it ignores any proxy that the environment names.
        transport = httpx.HTTPTransport(trust_env=False)
        with closing(Daemon(settings, clock, transport, simulated=True)) as daemon:
            for day in days:
                for moment in _TICKS if day < days[-1] else _TICKS[:1]:
                    clock.sleep((datetime.combine(day, moment, EASTERN) - clock.now()).total_seconds())
                    season.advance()
                    if failures := daemon.tick().failures:
                        raise Problem(f"A tick of the demo failed: {failures[0].message}")
                yield season.truth() | races


def _settings(url: str, exchange: Exchange, database: Path) -> Settings:
    return Settings.model_validate(
        addresses(url)
        | {
            "database_url": f"sqlite:///{database}",
            "kalshi_api_key_id": "demo",
            "kalshi_private_key": exchange.keys.issue("demo"),
            "trader_live": True,
        }
    )
