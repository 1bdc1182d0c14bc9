"""Breaks in a ledger's ticks. One that was restored from a backup looks just like one that was left off."""

from datetime import datetime, timedelta

from db.database import Database
from db.ledger import head
from trader.engine.tick_report import REPORT
from trader.execution.account_state import NEXT_READING, PRIVATE, Private
from trader.risk.trial_order import Trial

LONGEST_PAUSE = timedelta(minutes=16)
"""Between one process's tick and another's. A cron job that runs every quarter of an hour is within it."""


def note_interruption(database: Database, own_last_tick: datetime | None, now: datetime) -> None:
    """After a break, real orders wait until the exchange's records could show what was placed in it.

    The first of them is a trial. Our own clock decides that there was a break, since records that have
    stopped moving show no time passing.
    """
    last = REPORT.get(database)
    if last and (last.at == own_last_tick or abs(now - last.at) <= LONGEST_PAUSE):
        return
    private = PRIVATE.get(database) or Private(trial=Trial(after=0))
    private.watched_from = NEXT_READING
    # A trial under way is kept, or an hourly job that outruns the records would only ever place trials.
    if last and not private.trial.is_on:
        private.trial.after = head(database)[0]
    PRIVATE.put(database, private)


def note_restore(database: Database) -> None:
    """However recent the backup is, the ledger that it was taken from may have traded since."""
    private = PRIVATE.get(database) or Private()
    private.watched_from = NEXT_READING
    private.trial.after = head(database)[0]
    PRIVATE.put(database, private)
