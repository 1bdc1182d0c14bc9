"""Breaks in a ledger's ticks. One that was restored from a backup looks just like one that was left off."""

from datetime import datetime, timedelta

from db.database import Database
from trader.engine.tick_report import REPORT
from trader.execution.account_state import NEXT_READING, PRIVATE, Private

LONGEST_PAUSE = timedelta(minutes=16)
"""Between one process's tick and another's. A cron job that runs every quarter of an hour is within it."""


def note_interruption(database: Database, own_last_tick: datetime | None, now: datetime) -> None:
    """After a break, real orders wait until the exchange's records could show what was placed in it.

    Our own clock decides, since records that have stopped moving show no time passing.
    """
    last = REPORT.get(database)
    if last and (last.at == own_last_tick or abs(now - last.at) <= LONGEST_PAUSE):
        return
    private = PRIVATE.get(database) or Private()
    private.watched_from = NEXT_READING
    PRIVATE.put(database, private)
