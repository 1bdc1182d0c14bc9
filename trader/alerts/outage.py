"""Ticks that cannot even leave a report: the settings are bad, the database is down, or the process is stuck.

The database cannot count these, so a small file does.
"""

import time
from contextlib import suppress

import msgspec

from trader.alerts.delivery import Alert, AlertSender, Tone, digest
from trader.container import forgets_files
from trader.logs import redact
from trader.settings import data_folder
from wire.clock import Clock

REPEATED = 3
"""This many failed ticks in a row are worth waking someone for."""
PATIENCE = 10
"""Seconds that alerts may take."""


class _Count(msgspec.Struct):
    failures: int = 0
    told: bool = False


class Outage:
    def __init__(self, addresses: str, clock: Clock, *, resident: bool = False) -> None:
        """A `resident` process ticks again, and so can count without a file."""
        self._sender, self._clock, self._resident = AlertSender(addresses, clock), clock, resident
        self._file = data_folder() / f"outage-{digest(addresses)}.json"
        self._count = _Count()
        with suppress(OSError, msgspec.DecodeError):
            self._count = msgspec.json.decode(self._file.read_bytes(), type=_Count)

    @property
    def told(self) -> bool:
        return self._count.told

    def note(self, message: str, *, fatal: bool = False, seconds: float = PATIENCE) -> None:
        """Count a failure, and alert once: at the first if it is `fatal`, else once it has repeated."""
        if not self._sender.addresses or self.told:
            return
        now = self._clock.now()
        self._count.failures += 1
        if (self._save() and not forgets_files()) or self._resident:
            due = fatal or self._count.failures >= REPEATED
        else:
            # With no memory at all, this is about once an hour for a five-minute cron.
            due = now.minute < 5
        if due:
            body = f"{redact(message)}\nNothing is placed, cancelled or settled until this is put right."
            alert = Alert(now, "Stakebook: ticks are failing", body, Tone.FAILURE)
            self._sender.deliver([alert], time.monotonic() + seconds)
            self._count.told = bool(alert.reached)
            self._save()

    def end(self) -> None:
        if self._count.failures:
            self._count = _Count()
            with suppress(OSError):
                self._file.unlink()

    def _save(self) -> bool:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.write_bytes(msgspec.json.encode(self._count))
        except OSError:
            return False
        return True
