"""One tick, from reconciling to the daily refresh. It knows no sport, and runs with the lock held."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import partial

from db.state import Document
from markets.broker import Venue
from markets.contract import Contract
from markets.skips import Reason
from strategy.accounting import entries
from strategy.accounting.position import Order, Position
from strategy.rule.opportunity import Opportunity, game_flaw
from strategy.rule.signal import Decision
from trader.engine.market_data import Failures, MarketData
from trader.engine.recorder import Recorder
from trader.engine.session import Session
from trader.engine.skip_recorder import record_skips
from trader.engine.slate import SLATE, make_slate
from trader.engine.tick_report import REPORT, Failure, Report, count_skips, explain
from trader.execution.executor import Executor
from trader.execution.orders import Why, trade
from trader.execution.reconcile import reconcile
from trader.plugins.contracts import Sport, models_of
from trader.risk.privacy import PRIVATE_REASONS
from trader.risk.promoted import promotion_flaw
from trader.risk.promotion import judge_promotions, live_families
from wire.clock import eastern_day, is_recent
from wire.http import Network

# Shares of the deadline. Reading stops early so that a feed that hangs leaves time to cancel.
QUICK_CATCH_UP, CATCH_UP, READING, ACTING = 0.1, 0.5, 0.7, 0.85
RETRY_REFRESH = timedelta(hours=1)

_REFRESHES = Document("refreshes", dict[str, tuple[date | None, datetime]])
"""By sport: the last day that its refresh was finished, and when one last began."""


class Tick:
    def __init__(
        self,
        session: Session,
        sports: Sequence[Sport],
        venue: Venue,
        network: Network,
        failures: Failures,
        seconds: float,
    ) -> None:
        self._session, self._sports, self._venue = session, sports, venue
        self._network, self._failures, self._seconds = network, failures, seconds
        self._clock, self._ledger, self._database = network.clock, session.ledger, session.ledger.database
        self._began = self._clock.now()
        self._last = REPORT.get(self._database)
        self._noted = (
            {(failure.step, failure.code) for failure in self._last.failures} if self._last else set()
        )
        self.market_data = MarketData(sports, venue, self._database, self._clock, failures)
        self._recorder = Recorder(self._ledger, session.writer, self.market_data)
        self._opportunities: dict[str, Opportunity] = {}
        self._decisions: dict[Executor, dict[str, Decision]] = {}
        self._models: dict[str, str] = {}
        self._live_families: set[str] = set()
        self._settled = False

    def run(self) -> Report:
        session, market_data = self._session, self.market_data
        self._allow(READING)
        session.reconcile()
        self._cancel()
        self._settle()
        market_data.fetch_schedules()
        self._cancel(self._why_game_is_off)
        market_data.remember_begun()
        self._advance_ratings()
        self._price()
        self._cancel(self._why_unpriced)
        self._allow(ACTING)
        self._trade()
        self._record()
        if session.account:
            session.headline.warnings += session.headline.broker.notices()
        self._report()
        self._catch_up()
        self._refresh()
        return self._report()

    def _by(self, share: float) -> datetime:
        return self._began + timedelta(seconds=share * self._seconds)

    def _allow(self, share: float) -> None:
        self._network.deadline = self._by(share)

    def _cancel(self, why: Why = lambda position, order: None) -> None:
        self._allow(ACTING)
        self._session.cancel(why)
        self._allow(READING)

    def _settle(self) -> None:
        with self._failures.isolate("settlements"):
            self._session.settle(self._lookup(self._session.held_tickers()))
            self._settled = True

    def _lookup(self, tickers: Collection[str]) -> Mapping[str, Contract]:
        return self._venue.lookup(sorted(tickers)) if tickers else {}

    def _why_game_is_off(self, position: Position, order: Order) -> Reason | None:
        game = self.market_data.games.get(position.game)
        if game is None:
            unread = self.market_data.unlinked.get(position.game)
            return (
                unread.reason
                if unread
                else Reason.NO_GAME
                if self.market_data.has_every_schedule
                else Reason.NO_SCHEDULE
            )
        if flaw := game_flaw(game):
            return flaw
        if game.start != order.scheduled:
            return Reason.MOVED
        return Reason.TOO_LATE if self._clock.now() > order.expires else None

    def _why_unpriced(self, position: Position, order: Order) -> Reason | None:
        return None if position.bet in self._opportunities else Reason.NO_CONTRACT

    def _advance_ratings(self) -> None:
        """A request that is under way may overrun, but not so far that one hanging feed stops the pricing."""
        now, spell = self._clock.now(), timedelta(seconds=QUICK_CATCH_UP * self._seconds)
        self._network.deadline = min(now + 3 * spell, self._by(READING))
        self.market_data.advance_ratings(now + spell)
        self._allow(READING)

    def _price(self) -> None:
        """If this fails there are no offers, and so every resting order is cancelled."""
        session = self._session
        with self._failures.isolate("pricing"):
            self._models = models_of(self._sports)
            session.adopt(self._models)
            self.market_data.fetch_markets(session.real.exposure.resting if session.real else ())
            self._recorder.record_forecasts()
            self._live_families = live_families(self._database, self._models)
            self._opportunities = self.market_data.opportunities(session.writer.rule)

    def _trade(self) -> None:
        session = self._session
        books = self.market_data.good_books()
        days = self.market_data.game_days()
        for executor in session.executors:
            with self._failures.isolate("orders"):
                account = session.account if executor is session.real else None
                executor.follow(days, account.committed_elsewhere(days) if account else None)
                if executor.broker.observe(books):
                    reconcile(executor)
                veto = self._veto_money if executor is session.real else partial(self._veto_paper, executor)
                self._decisions[executor] = trade(executor, self._opportunities, veto, account)

    def _veto(self, executor: Executor, opportunity: Opportunity) -> Reason | None:
        if reason := self._session.stop(executor):
            return reason
        if self._network.seconds_left() <= 0:
            return Reason.OUT_OF_TIME
        if executor in self._session.unreviewed:
            return Reason.UNRECONCILED
        return promotion_flaw(opportunity, executor.config, self._live_families)

    def _veto_paper(self, executor: Executor, opportunity: Opportunity) -> Reason | None:
        real = self._session.real
        live = self._decisions.get(real, {}).get(opportunity.bet) if real else None
        withheld = live and live.reason in PRIVATE_REASONS and self._session.follows_account(executor)
        return self._veto(executor, opportunity) or (Reason.ACCOUNT if withheld else None)

    def _veto_money(self, opportunity: Opportunity) -> Reason | None:
        session = self._session
        if session.real and (reason := self._veto(session.real, opportunity)):
            return reason
        if session.account is None or not self._settled:
            return Reason.UNRECONCILED
        return Reason.ACCOUNT if session.account.rules_out(opportunity) else None

    def _record(self) -> None:
        recorder = self._recorder
        with self._failures.isolate("records"):
            record_skips(
                self._ledger,
                self._session.writer,
                self.market_data.unlinked,
                self._opportunities,
                self._decisions,
            )
            recorder.record_closes(self._session.executors)
            by_key = {executor.key: made for executor, made in self._decisions.items()}
            self._ledger.keep(SLATE, make_slate(self.market_data, self._opportunities, by_key))
        if not self._failures or self.market_data.sports_down(step for step, _ in self._failures):
            with self._failures.isolate("grades"):
                recorder.record_grades(self._lookup(recorder.awaiting_results()), self._session.review)
        recorder.store(self._decisions.values())

    def _catch_up(self) -> None:
        """A long backlog is worked on last, so that it delays nothing."""
        behind = [
            sport for sport in self._sports if (p := self.market_data.progress.get(sport.name)) and p.behind
        ]
        if self._clock.now() < self._by(CATCH_UP):
            self.market_data.advance_ratings(self._by(CATCH_UP), behind)

    def _refresh(self) -> None:
        now, refreshes = self._clock.now(), _REFRESHES.get(self._database) or {}
        for sport in self._sports:
            finished, began = refreshes.get(sport.name, (None, now - RETRY_REFRESH))
            due = finished != eastern_day(now) if finished else not is_recent(began, now, RETRY_REFRESH)
            progress = self.market_data.progress.get(sport.name)
            if not due or progress is None or progress.behind or self._network.seconds_left() <= 0:
                continue
            refreshes[sport.name] = None, now
            _REFRESHES.put(self._database, refreshes)
            with self._failures.isolate(f"{sport.name} refresh"):
                models = {f.name: self._models[f.name] for f in sport.families if f.name in self._models}
                judge_promotions(self._ledger, self._session.writer, models)
                sport.refresh()
                refreshes[sport.name] = eastern_day(now), now
                self._ledger.keep(_REFRESHES, refreshes)

    def _report(self) -> Report:
        session, last, now = self._session, self._last, self._clock.now()
        problems = [
            *self._failures,
            *(problem for executor in session.executors for problem in executor.problems),
        ]
        failures = list(
            dict.fromkeys(Failure(step, problem.code, str(problem)) for step, problem in problems)
        )
        for failure in failures:
            if (failure.step, failure.code) not in self._noted:
                self._noted.add((failure.step, failure.code))
                session.writer.record(entries.Error(step=failure.step, code=failure.code))
        executor = session.headline
        decisions = self._decisions.get(executor, {})
        halts = session.halts.active if session.stop(executor) is Reason.HALTED else []
        report = Report(
            at=self._began,
            seconds=(now - self._began).total_seconds(),
            portfolio=executor.key,
            why=explain(self.market_data, decisions, halts, [failure.step for failure in failures]),
            games=self.market_data.games_to_come,
            priced=sum(not opportunity.skip for opportunity in self._opportunities.values()),
            placed={
                d.key: sum(x.reason is None for x in made.values()) for d, made in self._decisions.items()
            },
            skips=count_skips(self.market_data, decisions),
            failures=failures,
            warnings=list(
                dict.fromkeys(warning for executor in session.executors for warning in executor.warnings)
            ),
            last_good=self._began if not failures else last.last_good if last else None,
            sports_down=self.market_data.sports_down(failure.step for failure in failures),
            failed_in_a_row=(last.failed_in_a_row if last else 0) + 1 if failures else 0,
        )
        self._ledger.keep(REPORT, report)
        self._ledger.commit()
        return report
