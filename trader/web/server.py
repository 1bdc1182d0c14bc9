"""Listens for visitors."""

import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn

from db.database import Database
from trader.settings import Settings
from trader.web.app import create_app
from wire.clock import Clock
from wire.errors import BadInput

_GRACE = 2
"""Seconds for replies that are under way when the site stops."""


@contextmanager
def serving(settings: Settings, database: Database, clock: Clock) -> Iterator[str]:
    """Serve from a thread of its own, and give the address."""
    with _listen(settings.trader_host, settings.port) as listener:
        config = uvicorn.Config(
            create_app(settings, database, clock),
            log_config=None,
            access_log=False,
            server_header=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=_GRACE,
        )
        server = uvicorn.Server(config)
        host, port = listener.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        thread = threading.Thread(target=server.run, args=([listener],), name="http", daemon=True)
        thread.start()
        try:
            yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        finally:
            server.should_exit = True
            thread.join(_GRACE + 1)


def stop_signal() -> threading.Event:
    """Set on SIGINT or SIGTERM."""
    stopped = threading.Event()
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: stopped.set())
    return stopped


def serve(
    settings: Settings,
    database: Database,
    clock: Clock,
    announce: Callable[[str], object],
    stopped: threading.Event,
) -> None:
    """The site alone, until `stopped` is set."""
    with serving(settings, database, clock) as url:
        announce(url)
        while not stopped.wait(1):  # Windows delivers no signal during a wait without end.
            pass


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except (OSError, ValueError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise BadInput(f"The site cannot listen on TRADER_HOST={host}, PORT={port}: {cause}.") from None
    # Connections inherit it. Without it, each reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
