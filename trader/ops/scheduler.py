"""Running ticks, once or on a schedule, and saying how each went."""

import gc
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime

import structlog

from db.database import Busy
from trader.alerts import outbox
from trader.alerts.delivery import AlertSender, BackgroundJobs, ping
from trader.alerts.outage import PATIENCE, Outage
from trader.container import require_lasting_database
from trader.engine.daemon import Daemon
from trader.engine.deadline import ABANDON, hard_deadline, stop_on_signal
from trader.engine.tick_report import Report
from trader.findings import Finding, Health
from trader.logs import as_problem
from trader.ops.doctor.checkup import CHECKED, checkup, checkup_due
from trader.ops.site_process import SiteProcess
from trader.settings import Settings, alert_addresses, load_settings
from wire.clock import SystemClock
from wire.errors import BadInput, Problem

log = structlog.get_logger()

SPORT_DOWN = 3
"""The exit status of a tick in which one sport's feeds failed and another sport went on."""


class TickRunner:
    """A tick with all that follows it: the check of new settings, alerts, the heartbeat and the last line."""

    def __init__(self, daemon: Daemon, outage: Outage) -> None:
        self._daemon, self._outage, self._settings = daemon, outage, daemon.settings
        self._sender = AlertSender(self._settings.trader_alert_urls.get_secret_value(), daemon.clock)
        self._jobs = BackgroundJobs()
        self.report: Report | None = None
        """The latest."""

    def tick(self, began: float | None = None) -> bool:
        """Whether it went well, or another process is running one. `began` is when its deadline started."""
        until = (began or time.monotonic()) + ABANDON * self._settings.trader_deadline
        try:
            report = self.report = self._daemon.tick()
        except Busy:
            log.info("Another tick holds the lock, so this one did nothing")
            return True
        except BadInput:
            raise
        except Exception as error:
            message = str(as_problem(error, "the tick"))
            self._outage.note(message, seconds=_patience(until))
            log.error(message)
            return False
        if not self._daemon.network.stopping:
            self._tell(report, until)
        for failure in report.failures:
            log.error(failure.message, step=failure.step)
        skips = {reason.value: count for reason, count in report.skips.items()}
        log.info(
            "tick",
            why=report.why,
            portfolio=report.portfolio,
            games=report.games,
            placed=report.placed,
            skips=skips,
        )
        return not report.failures

    def _tell(self, report: Report, until: float) -> None:
        """Nothing in here can fail the tick."""
        if self._settings.trader_heartbeat_url and (report.sports_down or not report.failures):
            self._jobs.start(
                "heartbeat", ping, self._daemon.network.client, self._settings.trader_heartbeat_url
            )
        pinged_by = time.monotonic() + _patience(until)
        try:
            # If another tick has begun, it will do this.
            with suppress(Busy):
                self._alert(report, until)
        except Exception as error:
            log.warning(f"Alerts must wait for the next tick. {as_problem(error, 'alerting')}")
        self._jobs.wait(pinged_by)

    def _alert(self, report: Report, until: float) -> None:
        daemon, database = self._daemon, self._daemon.database
        if not (self._sender.addresses or checkup_due(daemon, report)):
            return
        with database.lock(self._settings.trader_deadline):
            due = checkup_due(daemon, report) if _patience(until) >= 1 else None
            findings = checkup(daemon, report, _patience(until) / 2) if due else []
            with database.writing():
                if due:
                    CHECKED.put(database, due)
                if self._sender.addresses:
                    outbox.post(daemon, report, findings, after_outage=self._outage.told)
            self._outage.end()
            _log_checkup(findings, report)
            if self._sender.addresses:
                outbox.send(daemon, self._sender, time.monotonic() + _patience(until))


def tick_once() -> int:
    """Gives the exit status."""
    began = time.monotonic()
    with (
        on_duty(resident=False) as (settings, outage),
        hard_deadline(settings.trader_deadline, outage.note),
        closing(_open(settings)) as daemon,
    ):
        stop_on_signal(daemon.network, status=1)
        runner = TickRunner(daemon, outage)
        if runner.tick(began):
            return 0
        return SPORT_DOWN if runner.report and runner.report.sports_down else 1


def tick_until_stopped() -> None:
    """With the site beside it."""
    with on_duty(resident=True) as (settings, outage):
        with hard_deadline(settings.trader_deadline, outage.note):
            daemon = _open(settings)
        runner, fatal = TickRunner(daemon, outage), []

        def tick() -> None:
            try:
                with hard_deadline(settings.trader_deadline, outage.note):
                    runner.tick()
            except BadInput as problem:
                fatal.append(problem)
            gc.collect()  # The command line makes the collector's own passes rare.

        stop_on_signal(daemon.network, status=0)
        with closing(daemon), closing(SiteProcess(settings)) as site:
            log.info(
                "Running",
                site=site.address,
                site_pid=site.pid,
                interval=settings.trader_interval,
                live=settings.trader_live,
            )
            with every(settings.trader_interval, tick):
                while not (daemon.network.stopping or fatal):
                    site.restart_if_ended()
                    time.sleep(0.1)
        if fatal:
            raise fatal[0]
        log.info("Stopped")


@contextmanager
def every(seconds: float, job: Callable[[], None]) -> Iterator[None]:
    """Run `job` now and then at even intervals. Late runs are merged; one that would overlap is dropped."""
    from apscheduler.executors.pool import ThreadPoolExecutor
    from apscheduler.schedulers.background import BackgroundScheduler

    scheduler = BackgroundScheduler(timezone=UTC, executors={"default": ThreadPoolExecutor(1)})
    now = datetime.now(UTC)
    scheduler.add_job(
        job,
        "interval",
        name="tick",
        seconds=seconds,
        start_date=now,
        next_run_time=now,
        coalesce=True,
        max_instances=1,
        misfire_grace_time=None,
    )
    scheduler.start()
    try:
        yield
    finally:
        scheduler.shutdown()


@contextmanager
def on_duty(*, resident: bool) -> Iterator[tuple[Settings, Outage]]:
    """Nobody is watching, so a failure to start is worth an alert."""
    outage = Outage(alert_addresses(), SystemClock(), resident=resident)
    try:
        yield load_settings(), outage
    except Problem as problem:
        outage.note(str(problem), fatal=isinstance(problem, BadInput))
        raise


def _open(settings: Settings) -> Daemon:
    require_lasting_database(settings)
    return Daemon(settings)


def _patience(until: float) -> float:
    """Never more than half of what is left, so that waiting for an alert cannot use up the deadline."""
    return max(0, min(PATIENCE, (until - time.monotonic()) / 2))


def _log_checkup(findings: list[Finding], report: Report) -> None:
    """Less what the tick says itself."""
    known = {failure.message for failure in report.failures}
    for finding in findings:
        if finding.check == "limits":
            log.info(finding.words)
        elif finding.health in (Health.WARNING, Health.FAILED) and finding.words not in known:
            log.warning(finding.words, check=finding.check)
