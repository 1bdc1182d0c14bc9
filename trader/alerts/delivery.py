"""Delivery, through Apprise, in a bounded time. An address holds a token, so logs give only its number."""

import hashlib
import re
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from enum import StrEnum
from typing import TYPE_CHECKING

import httpx
import structlog
from msgspec import Struct

from wire.clock import Clock

if TYPE_CHECKING:
    from apprise import Apprise

LATE = timedelta(minutes=10)

log = structlog.get_logger()
_loading = threading.Lock()


class Tone(StrEnum):
    """Apprise's notification types."""

    INFO = "info"
    GOOD = "success"
    WARNING = "warning"
    FAILURE = "failure"


class Alert(Struct):
    at: datetime
    title: str
    body: str
    tone: Tone = Tone.INFO
    reached: set[str] = set()
    """The digests of the addresses that have it."""


def split_addresses(text: str) -> list[str]:
    """Commas and spaces also occur inside an address, so only one before a scheme parts two."""
    return list(dict.fromkeys(filter(None, re.split(r"[\s,;]+(?=[\w+]+://)", text.strip(" \t\r\n,;")))))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def open_address(address: str) -> "Apprise | None":
    """None if Apprise cannot read it."""
    with _loading:
        from apprise import Apprise, AppriseAsset, OverflowMode

        # Apprise's own time limit runs on threads that would keep the process from exiting.
        sender = Apprise(asset=AppriseAsset(app_id="Stakebook", async_mode=False, service_timeout=0))
        if not sender.add(address):
            return None
    for service in sender:
        service.overflow_mode = OverflowMode.SPLIT
    return sender


class BackgroundJobs:
    """Jobs that may hang, each on a thread that can be left behind. One that hangs is not run again."""

    def __init__(self) -> None:
        self._threads: dict[str, threading.Thread] = {}

    def start(self, name: str, job: Callable[..., None], *arguments: object) -> None:
        if name not in self._threads or not self._threads[name].is_alive():
            self._threads[name] = threading.Thread(target=job, args=arguments, daemon=True)
            self._threads[name].start()

    def wait(self, until: float) -> None:
        """`until` is on the monotonic clock."""
        for thread in self._threads.values():
            thread.join(max(0, until - time.monotonic()))


class AlertSender:
    def __init__(self, addresses: str, clock: Clock) -> None:
        self.addresses = split_addresses(addresses)
        self._clock, self._jobs = clock, BackgroundJobs()

    def deliver(self, alerts: Sequence[Alert], until: float) -> list[Alert]:
        """Send each, in order, to every address that lacks it. Returns those that are still owed."""
        for address in self.addresses:
            if owed := _owed(alerts, address):
                self._jobs.start(address, self._send, address, owed, until)
        self._jobs.wait(until)
        for number, address in enumerate(self.addresses, 1):
            if owed := _owed(alerts, address):
                log.warning(
                    f"Address {number} of TRADER_ALERT_URLS did not take its alerts", waiting=len(owed)
                )
        everyone = set(map(digest, self.addresses))
        return [alert for alert in alerts if not everyone <= alert.reached]

    def _send(self, address: str, alerts: Sequence[Alert], until: float) -> None:
        # A plug-in's exception may quote the address. `deliver` logs the failure without it.
        with suppress(Exception):
            sender = open_address(address)
            for alert in alerts:
                if not sender or time.monotonic() >= until:
                    return
                late = self._clock.now() - alert.at > LATE
                body = alert.body + (f"\n(Delayed since {alert.at:%Y-%m-%d %H:%M} UTC.)" if late else "")
                if not sender.notify(body, alert.title, alert.tone.value, body_format="text"):
                    return
                alert.reached.add(digest(address))


def ping(client: httpx.Client, url: str) -> None:
    try:
        with client.stream("GET", url, follow_redirects=True) as reply:
            if not reply.is_success:
                log.warning(f"TRADER_HEARTBEAT_URL answered HTTP {reply.status_code}")
    except (httpx.HTTPError, httpx.InvalidURL):
        log.warning("TRADER_HEARTBEAT_URL could not be reached")


def _owed(alerts: Sequence[Alert], address: str) -> list[Alert]:
    return [alert for alert in alerts if digest(address) not in alert.reached]
