"""What is worth an alert after a tick, from the ledger and the report, given what has been sent before."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta

from msgspec import Struct

from db.ledger import head, load_portfolios, read_entries
from markets.money import Count, dollars
from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from strategy.accounting.position import is_void
from trader.alerts.delivery import Alert, Tone
from trader.alerts.outage import REPEATED
from trader.engine.bids import BIDS
from trader.engine.daemon import Daemon
from trader.engine.failures import USERS_STEP
from trader.engine.slate import SLATE, Slate
from trader.engine.tick_report import Report
from trader.logs import redact
from trader.reporting.status import in_order, portfolio_status, rule_change
from trader.reporting.trading_state import Ticks, TradingState
from trader.risk.blocks import BLOCKS, blocks_in_force, describe
from trader.risk.halts import ACTIVE, WORDS, Halt, halt_reasons
from wire.clock import EASTERN, eastern_day, is_recent
from wire.errors import OutOfTime

SUMMARY_HOUR = 9
"""US Eastern, by when the night's games have settled."""
MAX_LINES = 20

_DAY = timedelta(days=1)
_KINDS = (
    entries.Fill, entries.Settlement, entries.Exit, entries.Rejection,
    entries.SkipEntry, entries.Halt, entries.Resume, entries.Verdict, entries.Correction,
    entries.Block, entries.Unblock,
)  # fmt: skip


class AlertHistory(Struct):
    cursor: int | None = None
    """The last ledger entry that has been looked at."""
    lately: dict[str, datetime] = {}
    """Lasting problems, each of which is repeated once a day at most."""
    failing: bool = False
    failing_for: list[str] = []
    """The sports that this run of failures has been reported for, with "" for the whole tick."""
    brake_warned: bool = False
    summarised: date | None = None
    priced: date | None = None
    """The last day on which something was priced, or on which the lack of it was reported."""
    unpriced: tuple[datetime, str] | None = None
    """While nothing has been priced on a game day: its first start, and the reason."""


class AlertRules:
    """`gather` updates `history`, so store that in one transaction with the alerts."""

    def __init__(self, daemon: Daemon, report: Report, history: AlertHistory) -> None:
        self._daemon, self._database, self._report, self._history = daemon, daemon.database, report, history
        self._now = daemon.clock.now()
        self._head = head(self._database)
        self._portfolios = load_portfolios(self._database)
        self._halts = {halt.id: halt for halt in ACTIVE.get(self._database) or ()}
        self._state = TradingState(report, halt_reasons(self._database))
        self._mode = self._portfolios[report.portfolio].mode
        self._lines: dict[tuple[str, Tone], list[str]] = defaultdict(list)

    def gather(self) -> list[Alert]:
        """What shares a title goes in one alert."""
        history = self._history
        history.lately = {key: at for key, at in history.lately.items() if is_recent(at, self._now, _DAY)}
        for entry in read_entries(self._database, *_KINDS, after=history.cursor or 0):
            # Alerts that are turned on late do not repeat the whole ledger.
            if history.cursor is not None or self._now - entry.at < _DAY:
                self._entry(entry)
        history.cursor = self._head[0]
        self._warnings()
        self._brake()
        self._failures()
        self._game_day()
        self._summary()
        return [Alert(self._now, title, _body(lines), tone) for (title, tone), lines in self._lines.items()]

    def add(self, subject: str, tone: Tone, *lines: str, mode: entries.Mode | None = None) -> None:
        self._lines[f"Stakebook ({mode or self._mode}): {subject}", tone] += lines

    def _is_new(self, problem: str) -> bool:
        new = problem not in self._history.lately
        self._history.lately.setdefault(problem, self._now)
        return new

    def _entry(self, entry: entries.Entry) -> None:
        match entry:
            case entries.PositionEntry() if self._matters(entry):
                self._trade(entry)
            case entries.SkipEntry(reason=Reason.IMPLAUSIBLE_EDGE) if self._is_new(f"edge {entry.bet}"):
                games = (SLATE.get(self._database) or Slate()).games
                title = next((g.title for g in games if any(b.key == entry.bet for b in g.bets)), "A game")
                self.add(
                    "implausible edge refused",
                    Tone.WARNING,
                    f"{title} ({entry.bet}): an edge of {100 * (entry.edge or 0):.1f} points is above "
                    "max_edge, so the data is probably wrong. No order was placed on it.",
                )
            case entries.Halt():
                halt = self._halts.get(entry.id) or Halt(entry.id, entry.reason, entry.at)
                now = self._state.halt_notice(Ticks.RUNNING) or "It has since been lifted."
                self.add("halted", Tone.FAILURE, halt.explain(), str(now))
            case entries.Resume():
                self.add(
                    "resumed",
                    Tone.GOOD,
                    f"Halt {entry.halt} is cleared. It was because {WORDS[entry.reason]}.",
                )
            case entries.Block():
                self._block(entry)
            case entries.Unblock(reason=entries.Lifting.ASKED):
                self.add("unblocked", Tone.GOOD, f"The block on {entry.target} has been lifted.")
            case entries.Unblock(reason=entries.Lifting.EXPIRED):
                self.add("unblocked", Tone.INFO, f"The block on {entry.target} has run out.")
            case entries.Verdict():
                verdict = "has been promoted, and may" if entry.cleared else "is not promoted, and may not"
                line = f"After {entry.games} games, {entry.family} {verdict} trade real money."
                if entry.cleared and entry.model.startswith(entries.USERS):
                    line += " As it is your own model, it does so only if live_families names it."
                self.add("promotion judged", Tone.INFO, line)

    def _block(self, entry: entries.Block) -> None:
        tickers = [block.given for block in BLOCKS.get(self._database) or () if block.entry.seq == entry.seq]
        if entry.source is not entries.BlockSource.CANCEL:
            self.add("blocked", Tone.INFO, describe(entry))
        elif tickers:
            self.add(
                "order cancelled by hand",
                Tone.WARNING,
                f"Our order on {entry.target.name} was cancelled outside Stakebook, so that bet will not be "
                "placed again. A pause at Kalshi between two ticks looks the same, as does a cancel of ours "
                "that Kalshi acts on late. To allow it, run "
                f"`trader unblock {tickers[0]}`.",
                mode=entry.mode,
            )

    def _matters(self, entry: entries.PositionEntry) -> bool:
        """Real money always; on paper, only the portfolio that a dry run would take live."""
        return (
            entry.mode is not entries.Mode.PAPER or entry.mode.key(entry.portfolio) == self._report.portfolio
        )

    def _trade(self, entry: entries.PositionEntry) -> None:
        position = self._portfolios[entry.mode.key(entry.portfolio)].positions.get(entry.position)
        what = f"{entry.side.upper()} {entry.ticker}"
        what += f" ({position.outcome} in {position.title})" if position else ""
        match entry:
            case entries.Fill():
                line = f"Bought {_count(entry.count)} {what} at {entry.price:.2f}, fee ${entry.fee:.4f}."
                self.add("filled", Tone.INFO, line, mode=entry.mode)
                if entry.overcharged:
                    line += " That is above the expected fee, and is booked as charged. Check Kalshi's fees."
                    self.add("fee above the expected", Tone.WARNING, line, mode=entry.mode)
            case entries.Settlement() if entry.count:
                profit = dollars(entry.profit, signed=True)
                line = f"{_count(entry.count)} {what} settled at {entry.value:.2f}: {profit} after fees."
                if is_void(entry.value):
                    line += " The market was void, so Kalshi paid a price that it judged fair."
                self.add("settled", Tone.INFO, line, mode=entry.mode)
            case entries.Correction():
                line = f"{what}: {entry.reason.words}."
                if entry.value is not None:
                    line += f" Each contract is now paid {entry.value:.2f}."
                if held := entry.change.bought - entry.change.sold:
                    line += f" The count changes by {held.normalize():+f}."
                line += f" Its realised profit is now {dollars(entry.profit, signed=True)}."
                self.add("record corrected", Tone.WARNING, line, mode=entry.mode)
            case entries.Exit():
                line = f"{_count(entry.count)} {what} was sold at {entry.price:.2f}, outside Stakebook."
                self.add("sold by hand", Tone.INFO, line, mode=entry.mode)
            case entries.Rejection(state=OrderState.REJECTED) if entry.reason != OutOfTime.code:
                if self._is_new(f"rejected {entry.ticker} {entry.reason}"):
                    words = [text for text in self._report.warnings if text.startswith(f"{entry.ticker}: ")]
                    words += [fault.message for fault in self._report.failures if fault.step == "place"]
                    line = f"The exchange rejected an order for {what}: {entry.reason}."
                    self.add("order rejected", Tone.WARNING, line, *words, mode=entry.mode)
                    self._history.lately |= dict.fromkeys(words, self._now)

    def _warnings(self) -> None:
        for warning in filter(self._is_new, self._report.warnings):
            self.add("needs attention", Tone.WARNING, warning)
        for failure in self._report.failures:
            if failure.step.startswith(USERS_STEP) and self._is_new(failure.message):
                self.add("your model is skipped", Tone.WARNING, failure.message)

    def _brake(self) -> None:
        rule = self._daemon.rule
        real = self._portfolios.get(self._daemon.modes.real.key(rule.live_portfolio))
        if real is None or real.drawdown <= rule.brake_warning / 2:
            self._history.brake_warned = False
        elif real.drawdown >= rule.brake_warning and not self._history.brake_warned:
            self._history.brake_warned = True
            self.add(
                "drawdown warning",
                Tone.WARNING,
                f"Equity is {dollars(real.equity)}, {real.drawdown:.1%} below its peak of "
                f"{dollars(real.peak)}. At {rule.brake:.0%} the brake stops new orders.",
                mode=real.mode,
            )

    def _failures(self) -> None:
        report, history = self._report, self._history
        down = " and ".join(report.sports_down)
        # A feed that has been down for days must not hide a wider failure that follows it.
        if report.failed_in_a_row >= REPEATED and not (history.failing and down in history.failing_for):
            history.failing, history.failing_for = True, [*history.failing_for, down]
            lines = [f"{report.failed_in_a_row} in a row have failed."]
            if down:
                lines.append(
                    f"Only {down} is affected. The other sports are still priced, and the heartbeat goes on."
                )
            self.add("ticks are failing", Tone.FAILURE, *lines, *(each.message for each in report.failures))
        elif history.failing and not report.failures:
            history.failing, history.failing_for = False, []
            self.add("recovered", Tone.GOOD, "Ticks are succeeding again.", self._state.why())

    def _game_day(self) -> None:
        history, today = self._history, eastern_day(self._now)
        first, why = history.unpriced or (None, "")
        if self._report.priced and (first is None or eastern_day(first) == today):
            history.priced, history.unpriced = today, None
        elif first and self._now >= first:
            history.priced, history.unpriced = eastern_day(first), None
            line = f"The games of {history.priced} began at {first.astimezone(EASTERN):%H:%M} US Eastern"
            self.add(
                "nothing was priced", Tone.WARNING, f"{line}, and nothing had been priced that day.", why
            )
        elif history.priced != today:
            games = (SLATE.get(self._database) or Slate()).games
            starts = [
                g.start
                for g in games
                if g.start_known and not g.whole_season and eastern_day(g.start) == today
            ]
            history.unpriced = (min(starts), self._report.why) if starts else history.unpriced

    def _summary(self) -> None:
        day = (self._now.astimezone(EASTERN) - timedelta(hours=SUMMARY_HOUR)).date()
        if self._history.summarised == day:
            return
        self._history.summarised = day
        skips = ", ".join(f"{reason} {count}" for reason, count in self._report.skips.items())
        notices = (
            self._state.off_notice(),
            self._state.halt_notice(Ticks.RUNNING),
            rule_change(self._database),
        )
        bids = BIDS.get(self._database) or {}
        standings = [portfolio_status(portfolio, bids) for portfolio in in_order(self._portfolios.values())]
        headline = next(each for each in standings if each.key == self._report.portfolio)
        self.add(
            "daily summary",
            Tone.INFO,
            self._state.why(),
            *(str(notice) for notice in notices if notice),
            f"Ledger head: {self._head[0]}:{self._head[1]}",
            *(
                f"{each.mode} {each.name}: equity {dollars(each.equity)}, realised "
                f"{dollars(each.profit, signed=True)}, unrealised {each.unrealised_words}, "
                f"{len(each.positions)} open"
                for each in standings
            ),
            f"Skips in the last tick: {skips or 'none'}.",
            *(halt.explain() for halt in self._halts.values()),
            *(f"Failing: {failure.message}" for failure in self._report.failures),
            *map(describe, blocks_in_force(self._database)),
            *(held.in_words(self._now) for held in headline.positions),
        )


def _count(count: Count) -> str:
    return f"{count.normalize():f}"


def _body(lines: Sequence[str]) -> str:
    more = [f"And {len(lines) - MAX_LINES} more, in the ledger."] if len(lines) > MAX_LINES else []
    return redact("\n".join([*lines[:MAX_LINES], *more]))
