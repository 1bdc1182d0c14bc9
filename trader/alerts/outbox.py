"""Alerts wait in the database until every address has taken them, so a crash or an outage loses none."""

from collections.abc import Sequence

import msgspec
import structlog

from db.state import Document
from trader.alerts.delivery import Alert, AlertSender, Tone
from trader.alerts.rules import AlertHistory, AlertRules
from trader.engine.daemon import Daemon
from trader.engine.tick_report import Report
from trader.ops.doctor.findings import Finding, Health

CAPACITY = 500

SAID = Document("alerts/said", AlertHistory)
OUTBOX = Document("alerts/outbox", list[Alert])

log = structlog.get_logger()


def post(daemon: Daemon, report: Report, checkup: Sequence[Finding], *, after_outage: bool) -> None:
    """Put a tick's news in the outbox. Call it with the lock held, inside a transaction."""
    database = daemon.database
    said = SAID.get(database) or AlertHistory()
    before = msgspec.json.encode(said)
    said.failing |= after_outage
    news = AlertRules(daemon, report, said)
    if checkup:
        well = all(finding.health in (Health.OK, Health.OFF) for finding in checkup)
        subject = "new settings checked" if well else "new settings need attention"
        news.say(subject, Tone.GOOD if well else Tone.WARNING, *map(str, checkup))
    if alerts := news.gather():
        waiting = [*(OUTBOX.get(database) or ()), *alerts]
        if len(waiting) > CAPACITY:
            log.warning(
                "The outbox is full, so its oldest alerts were dropped", dropped=len(waiting) - CAPACITY
            )
        OUTBOX.put(database, waiting[-CAPACITY:])
    if msgspec.json.encode(said) != before:
        SAID.put(database, said)


def send(daemon: Daemon, courier: AlertSender, until: float) -> None:
    """Call it with the lock held, so that two processes do not both send."""
    if waiting := OUTBOX.get(daemon.database):
        OUTBOX.put(daemon.database, courier.deliver(waiting, until))
