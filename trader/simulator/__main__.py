"""`python -m trader.simulator`: a generated season on the real clock, for rehearsing live trading."""

import shlex
import signal
import threading
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import typer

from trader.simulator import mlb
from trader.simulator.addresses import addresses
from trader.simulator.exchange import PREFIX, Exchange
from trader.simulator.mlb import League
from trader.simulator.season import Season
from trader.simulator.server import Router, Server
from wire.clock import SystemClock, eastern_day

_DAYS, _CLUBS, _CASH = 30, 30, 1000
_REQUOTE = timedelta(minutes=1)


def rehearse(seed: int = 1) -> None:
    """Serve a simulated exchange and league on loopback until Ctrl-C, and print the settings for them."""
    clock, league = SystemClock(), League()
    exchange = Exchange(clock)
    exchange.fund(0, _CASH)
    season = Season(league, exchange, seed, eastern_day(clock.now()), _DAYS, _CLUBS)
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
        for name, value in _settings(server.url, key).items():
            typer.echo(f"export {name.upper()}={shlex.quote(value)}")
        typer.echo(
            "# Then try `trader doctor` and `trader run`. Ctrl-C here ends it, and deletes its database."
        )
        while True:
            time.sleep(_REQUOTE.seconds)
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
        "trader_sports": "baseball",
        "trader_live": "true",
    }


if __name__ == "__main__":
    typer.run(rehearse)
