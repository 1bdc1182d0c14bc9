"""Whether ticks are still coming."""

from datetime import datetime, timedelta
from enum import StrEnum

from msgspec import Struct

from db.database import Database
from trader.engine.tick_report import REPORT
from trader.risk.halts import ACTIVE, WORDS, is_halted
from trader.settings import Settings

_CRON = 300
"""Seconds. A cron's ticks may be this far apart, whatever the site's own TRADER_INTERVAL says."""


class Ticks(StrEnum):
    RUNNING = "running"
    FAILING = "failing"
    """They still come, but none has lately been good."""
    STOPPED = "stopped"
    NOT_STARTED = "not_started"


class DaemonHealth(Struct, frozen=True):
    ticks: Ticks
    last_tick: datetime | None
    last_good_tick: datetime | None
    why: str
    halted: bool
    halts: list[str]
    portfolio: str | None
    """The key of the portfolio that `why` is about."""
    sports_down: list[str] = []
    """The sports whose feeds failed in the last tick, if another sport went on."""


def patience(settings: Settings) -> timedelta:
    """One tick may be missed, and the next may run to its deadline."""
    return timedelta(seconds=2 * max(settings.trader_interval, _CRON) + settings.trader_deadline)


def read_health(settings: Settings, database: Database, now: datetime) -> DaemonHealth:
    with database.reading():
        report, halted = REPORT.get(database), is_halted(database)
        halts = [WORDS[halt.reason] for halt in ACTIVE.get(database) or ()]
    if report is None:
        return DaemonHealth(Ticks.NOT_STARTED, None, None, "No tick has run yet.", halted, halts, None)

    def recent(moment: datetime | None) -> bool:
        """Either way: the ticks' host may be a little ahead of ours, but one far ahead has a wrong clock."""
        return moment is not None and abs(now - moment) <= patience(settings)

    ticks = (
        Ticks.RUNNING if recent(report.last_good) else Ticks.FAILING if recent(report.at) else Ticks.STOPPED
    )
    return DaemonHealth(
        ticks, report.at, report.last_good, report.why, halted, halts, report.portfolio, report.sports_down
    )
