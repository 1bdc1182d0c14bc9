"""Time, always aware and always injected."""

import time
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Protocol
from zoneinfo import ZoneInfo

EASTERN = ZoneInfo("America/New_York")


class Clock(Protocol):
    def now(self) -> datetime: ...

    def sleep(self, seconds: float) -> None: ...


class SystemClock:
    def now(self) -> datetime:
        return datetime.now(UTC)

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class ManualClock:
    """Moves only when it is set or slept on."""

    def __init__(self, time: datetime) -> None:
        self.time = time.astimezone(UTC)

    def now(self) -> datetime:
        return self.time

    def sleep(self, seconds: float) -> None:
        self.time += timedelta(seconds=seconds)


def is_recent(moment: datetime, now: datetime, span: timedelta) -> bool:
    """One that lies ahead was stamped by a wrong clock, and must not hold anything back until it comes."""
    return moment <= now < moment + span


@lru_cache(maxsize=1024)
def eastern_day(moment: datetime) -> date:
    return moment.astimezone(EASTERN).date()
