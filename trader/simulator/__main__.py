"""`python -m trader.simulator`: a generated season on the real clock, for rehearsing live trading."""

import shlex
import signal
import threading
import time
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import httpx
import typer

from markets.money import CENT
from trader.simulator import mlb
from trader.simulator.addresses import addresses
from trader.simulator.exchange import PREFIX, Exchange
from trader.simulator.mlb import League
from trader.simulator.races import add_races
from trader.simulator.season import Season
from trader.simulator.server import Router, Server
from wire.clock import EASTERN, SystemClock, eastern_day

_DAYS, _CLUBS = 30, 30
_MOST_CASH = 10**9
_MINUTE = timedelta(minutes=1)


def _cash(amount: float) -> float:
    if not 0 <= amount <= _MOST_CASH:
        raise typer.BadParameter(f"it must be from 0 to {_MOST_CASH:,} dollars.")
    return amount


def rehearse(
    seed: int = 1,
    cash: Annotated[
        float, typer.Option(metavar="DOLLARS", callback=_cash, help="What the simulated account holds.")
    ] = 1000,
    settle_in: Annotated[
        int | None,
        typer.Option(
            metavar="MINUTES",
            min=3,
            max=600,
            help="Settle the first games this soon. Bets are taken until a minute before that.",
        ),
    ] = None,
) -> None:
    """Serve a simulated exchange and league on loopback until Ctrl-C, and print the settings for them."""
    clock, league = SystemClock(), League()
    exchange = Exchange(clock)
    exchange.fund(0, Decimal(str(cash)).quantize(CENT))
    settles = (clock.now() + (settle_in or 0) * _MINUTE).replace(second=0, microsecond=0)
    opening = eastern_day(settles - _MINUTE if settle_in else clock.now())
    season = Season(league, exchange, seed, opening, _DAYS, _CLUBS)
    if settle_in:
        season.hurry(settles - _MINUTE, _MINUTE)
    add_races(league, exchange, seed, opening + timedelta(days=_DAYS))
    router, lock = Router({PREFIX: exchange, mlb.PREFIX: league}), threading.Lock()

    def answer(request: httpx.Request) -> httpx.Response:
        with lock:
            return router(request)

    season.advance()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        TemporaryDirectory(prefix="stakebook-") as folder,
        Server(answer) as server,
    ):
        key = Path(folder, "key.pem")
        key.write_text(exchange.keys.issue("rehearsal"))
        typer.echo("# Every game, price and dollar here is simulated. Paste this into another terminal:")
        settings = _settings(server.url, key)
        if settle_in:
            settings["trader_protocol"] = "closes_minutes = 0"
        for name, value in settings.items():
            typer.echo(f"export {name.upper()}={shlex.quote(value)}")
        if settle_in:
            typer.echo(
                f"# The first games last a minute, and settle at {settles.astimezone(EASTERN):%H:%M %Z}."
            )
        typer.echo(
            "# Then try `trader doctor` and `trader run`. Ctrl-C here ends it, and deletes its database."
        )
        while True:
            time.sleep(_MINUTE.seconds - clock.now().second)  # Games start and end on the minute.
            with lock:
                season.advance()


def _settings(url: str, key: Path) -> dict[str, str]:
    """They override every real address, key and database that the shell or a `.env` may hold."""
    return addresses(url) | {
        "database_url": f"sqlite:///{key.with_name('rehearsal.db')}",
        "kalshi_env": "demo",
        "kalshi_api_key_id": "rehearsal",
        "kalshi_private_key": "",
        "kalshi_private_key_path": str(key),
        "trader_heartbeat_url": "",
        "trader_witness_url": "",
        "trader_block": "",
        "trader_sports": "baseball",
        "trader_live": "true",
    }


if __name__ == "__main__":
    typer.run(rehearse)
