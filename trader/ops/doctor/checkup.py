"""The doctor's checks after the first tick under new settings. They leave out what that tick has shown."""

from datetime import timedelta

from msgspec import Struct
from pydantic import SecretStr

from db.state import Document
from trader.alerts.delivery import digest
from trader.engine.daemon import Daemon
from trader.engine.tick_report import Report
from trader.findings import Finding, Health, Timed
from trader.ops.doctor.account import AccountChecks
from trader.ops.doctor.limits import standing

# A cron and a command typed beside it may differ in these, and share a ledger.
_LOCAL = {"trader_role", "trader_host", "port", "database_url"}


class Checked(Struct, frozen=True):
    settings: str
    """A digest, with the rule's fingerprint."""
    whole: bool
    """False if the tick had failed. Then the first good tick checks again."""


CHECKED = Document("checkup", Checked)


def checkup_due(daemon: Daemon, report: Report) -> Checked | None:
    """What to store once it is done."""
    values = [
        v.get_secret_value() if isinstance(v, SecretStr) else v for k, v in daemon.settings if k not in _LOCAL
    ]
    now = Checked(digest(f"{values}{daemon.rule.fingerprint()}"), whole=not report.failures)
    last = CHECKED.get(daemon.database)
    return now if last is None or last.settings != now.settings or now.whole > last.whole else None


def checkup(daemon: Daemon, report: Report, seconds: float) -> list[Finding]:
    """Each of its three checks that use the network may take `seconds`."""
    findings = list(standing(daemon))
    if report.failures:
        return findings + [Finding(fault.step, Health.FAILED, fault.message) for fault in report.failures]
    findings.append(Finding("settings, database, feeds and model", Health.OK, "The tick used them all."))
    timed = Timed(daemon.network, timedelta(seconds=seconds))
    account = AccountChecks(daemon, timed)
    return [*findings, timed.attempt("clock", account.clock), *account.findings(records=False)]
