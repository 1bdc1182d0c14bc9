"""Ending the process by force, for a call that never returns. Any step may be killed, so it loses nothing."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import structlog

from wire.http import Network

ABANDON = 0.96
"""The share of the deadline at which a tick is given up, leaving the rest for saying so."""
GRACE = 8
"""Seconds from a signal to the exit. Docker allows 10 before it kills."""

log = structlog.get_logger()


@contextmanager
def hard_deadline(seconds: float, report: Callable[[str], None]) -> Iterator[None]:
    """End the process with status 1 within `seconds`, after `report` has had what time is left."""

    def last_words() -> None:
        message = f"The tick did not finish within its deadline of {seconds:g} s and was abandoned"
        log.error(message)
        report(message)

    timer = _exit_after(ABANDON * seconds, 1, last_words, patience=(1 - ABANDON) * seconds)
    try:
        yield
    finally:
        timer.cancel()


def stop_on_signal(network: Network, status: int) -> None:
    """On SIGTERM or Ctrl-C, send nothing more. Exit with `status` after `GRACE`, or on a second signal."""

    def stop(*_: object) -> None:
        if network.stopping:
            os._exit(status)
        network.stopping = True
        _exit_after(GRACE, status, lambda: log.warning("Stopped without waiting for the tick"), patience=1)

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)


def _exit_after(
    seconds: float, status: int, last_words: Callable[[], object], patience: float
) -> threading.Timer:
    def give_up() -> None:
        # On a thread of their own, since the log or the network may be the very thing that is stuck.
        speaker = threading.Thread(target=last_words, daemon=True)
        speaker.start()
        speaker.join(patience)
        os._exit(status)

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()
    return timer
