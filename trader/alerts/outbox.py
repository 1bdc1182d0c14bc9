"""Alerts wait in the database until every address has taken them, so a crash or an outage loses none."""

from collections.abc import Sequence

import msgspec
import structlog

from db.state import Document
from trader.alerts.delivery import Alert, AlertSender, Tone
from trader.alerts.rules import AlertHistory, AlertRules
from trader.engine.daemon import Daemon
from trader.engine.tick_report import Report
from trader.findings import Finding, Health

CAPACITY = 500

ALERT_HISTORY = Document("alerts/said", AlertHistory)
OUTBOX = Document("alerts/outbox", list[Alert])

log = structlog.get_logger()


def post(daemon: Daemon, report: Report, checkup: Sequence[Finding], *, after_outage: bool) -> None:
    """Put a tick's alerts in the outbox. Call it with the lock held, inside a transaction."""
    database = daemon.database
    history = ALERT_HISTORY.get(database) or AlertHistory()
    before = msgspec.json.encode(history)
    history.failing |= after_outage
    rules = AlertRules(daemon, report, history)
    if checkup:
        well = all(finding.health in (Health.OK, Health.OFF) for finding in checkup)
        subject = "new settings checked" if well else "new settings need attention"
        rules.add(subject, Tone.GOOD if well else Tone.WARNING, *map(str, checkup))
    if alerts := rules.gather():
        waiting = [*(OUTBOX.get(database) or ()), *alerts]
        if len(waiting) > CAPACITY:
            log.warning(
                "The outbox is full, so its oldest alerts were dropped", dropped=len(waiting) - CAPACITY
            )
        OUTBOX.put(database, waiting[-CAPACITY:])
    if msgspec.json.encode(history) != before:
        ALERT_HISTORY.put(database, history)


def send(daemon: Daemon, sender: AlertSender, until: float) -> None:
    """Call it with the lock held, so that two processes do not both send."""
    if waiting := OUTBOX.get(daemon.database):
        OUTBOX.put(daemon.database, sender.deliver(waiting, until))
