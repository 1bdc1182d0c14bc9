"""Breaks in a ledger's ticks. One that was restored from a backup looks just like one that was left off."""

from datetime import datetime, timedelta

from db.database import Database
from db.ledger import head
from trader.engine.tick_report import REPORT
from trader.execution.account_state import NEXT_READING, PRIVATE, Private

LONGEST_PAUSE = timedelta(minutes=16)
"""Between one process's tick and another's. A cron job that runs every quarter of an hour is within it."""


def note_interruption(database: Database, own_last_tick: datetime | None, now: datetime) -> None:
    """Our own clock decides, since records that have stopped moving show no time passing."""
    last = REPORT.get(database)
    is_break = last and last.at != own_last_tick and abs(now - last.at) > LONGEST_PAUSE
    if is_break or PRIVATE.get(database) is None:
        allow_for_another_ledger(database)


def allow_for_another_ledger(database: Database) -> None:
    """Real orders wait until the exchange's records could show its orders, and begin with a trial."""
    private = PRIVATE.get(database) or Private()
    private.watched_from = NEXT_READING
    private.trial.after = head(database)[0]
    PRIVATE.put(database, private)
