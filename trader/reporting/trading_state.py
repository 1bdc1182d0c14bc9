"""Whether each portfolio is trading, and why not. Pages, commands and alerts all take the words from here."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from db.database import Database
from strategy.accounting.entries import ON_EXCHANGE, HaltReason, Mode
from trader.engine.tick_report import REPORT, Report
from trader.risk.halts import OF_PAPER_TOO, WORDS, halt_reasons
from trader.settings import Settings
from wire.clock import EASTERN

_CRON = 300
"""Seconds. A cron's ticks may be this far apart, whatever the site's own TRADER_INTERVAL says."""


class Ticks(StrEnum):
    RUNNING = "running"
    FAILING = "failing"
    """They still come, but none has lately been good."""
    STOPPED = "stopped"
    NOT_STARTED = "not_started"


class Notice(NamedTuple):
    """What a reader must know before any figure. It is fit to be public."""

    title: str
    text: str

    def __str__(self) -> str:
        return f"{self.title}. {self.text}"


def patience(settings: Settings) -> timedelta:
    """One tick may be missed, and the next may run to its deadline."""
    return timedelta(seconds=2 * max(settings.trader_interval, _CRON) + settings.trader_deadline)


@dataclass(frozen=True)
class TradingState:
    """The last tick's report, with the halts as they are now: either may have changed since the other."""

    report: Report | None
    halts: list[HaltReason]

    @classmethod
    def read(cls, database: Database, halted_by_setting: bool = False) -> "TradingState":
        with database.reading():
            return cls(REPORT.get(database), halt_reasons(database, halted_by_setting))

    def ticks(self, settings: Settings, now: datetime) -> Ticks:
        def recent(moment: datetime | None) -> bool:
            """Either way: the ticks' host may be a little ahead, but one far ahead has a wrong clock."""
            return moment is not None and abs(now - moment) <= patience(settings)

        if self.report is None:
            return Ticks.NOT_STARTED
        if recent(self.report.last_good):
            return Ticks.RUNNING
        return Ticks.FAILING if recent(self.report.at) else Ticks.STOPPED

    @property
    def last_tick_failed(self) -> bool:
        return bool(self.report and self.report.failures)

    def is_turned_off(self, portfolio: str) -> bool:
        """Here and below, `portfolio` is a key. That of an account on the exchange is its mode."""
        return portfolio in ON_EXCHANGE and self.report is not None and self.report.portfolio != portfolio

    def halts_of(self, portfolio: str) -> list[HaltReason]:
        on_simulator = (
            self.report and self.report.portfolio == portfolio and portfolio.startswith("simulated/")
        )
        on_exchange = portfolio in ON_EXCHANGE or on_simulator
        return [reason for reason in self.halts if on_exchange or reason in OF_PAPER_TOO]

    def why(self, portfolio: str | None = None) -> str:
        """What it did in the last tick, or what stops it now. By default, the tick's headline one."""
        report = self.report
        if report is None:
            return "No tick has run yet."
        portfolio = portfolio or report.portfolio
        if self.is_turned_off(portfolio):
            return "Live trading is off, so no order is sent to the exchange."
        if halts := self.halts_of(portfolio):
            return f"Halted: {WORDS[halts[0]]}."
        if portfolio in report.halted:
            return "The halt has since been lifted, and the next tick may trade."
        said = {report.portfolio: report.why} | report.why_by_portfolio
        return said.get(portfolio, "This portfolio had no turn in the last tick.")

    def notices(self, ticks: Ticks) -> list[Notice]:
        """Those that bear on every portfolio."""
        return [notice for notice in (self._failure(ticks), self.halt_notice(ticks)) if notice]

    def off_notice(self) -> Notice | None:
        """For a list of all the portfolios, in which the one on the exchange might be taken to be trading."""
        if self.report and any(map(self.is_turned_off, self.report.placed)):
            return Notice("Live trading is off", "No order is sent to the exchange.")
        return None

    def halt_notice(self, ticks: Ticks) -> Notice | None:
        if not self.halts:
            return None
        cause = f"That is because {', and '.join(WORDS[reason] for reason in self.halts)}."
        if ticks in (Ticks.STOPPED, Ticks.NOT_STARTED):
            paper, settling = "Paper is not halted.", "Nothing settles until ticks run."
        elif self.last_tick_failed:
            paper, settling = "Paper is not halted.", "Open positions may not settle while ticks fail."
        else:
            paper, settling = "Paper portfolios go on.", "Open positions still settle."
        if any(reason in OF_PAPER_TOO for reason in self.halts):
            return Notice("Trading is halted", f"{cause} {settling}")
        is_live = self.report and Mode.LIVE in self.report.placed
        halted = "Real money" if is_live else "Trading on the exchange"
        return Notice(f"{halted} is halted", f"{cause} {paper} {settling}")

    def _failure(self, ticks: Ticks) -> Notice | None:
        report = self.report
        if report is None:
            return None
        if ticks is Ticks.STOPPED:
            stale = f"The last ran on {_when(report.at)}, so these figures are stale."
            return Notice("Ticks have stopped", stale)
        if not report.failures:
            return None
        if down := " and ".join(report.sports_down):
            return Notice(
                "A feed is failing", f"The figures for {down} may be stale. The rest is unaffected."
            )
        good = (
            f"The last good one ran on {_when(report.last_good)}."
            if report.last_good
            else "None has been good."
        )
        title = "Ticks are failing" if ticks is Ticks.FAILING else "The last tick failed"
        return Notice(title, f"{good} These figures may be stale.")


def _when(moment: datetime) -> str:
    local = moment.astimezone(EASTERN)
    return f"{local.day} {local:%b %Y, %H:%M %Z}"
