"""One tick, from reconciling to the daily refresh. It knows no sport, and runs with the lock held."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import partial

from db.state import Document
from markets.broker import Venue
from markets.contract import Contract
from markets.skips import Reason
from strategy import entries
from strategy.offer import Offer, game_flaw
from strategy.position import Order, Position
from strategy.signal import Decision
from trader.board import Board, Failures
from trader.desk import Desk
from trader.execution import Why, trade
from trader.gates import judge_gates, live_families
from trader.office import Office
from trader.privacy import PRIVATE_REASONS
from trader.reconcile import reconcile
from trader.report import REPORT, Failure, Report, count_skips, explain
from trader.risk.promoted import promotion_flaw
from trader.skips import record_skips
from trader.slate import SLATE, make_slate
from trader.sport import Sport, models_of
from trader.watch import Watch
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
        office: Office,
        sports: Sequence[Sport],
        venue: Venue,
        network: Network,
        failures: Failures,
        seconds: float,
    ) -> None:
        self._office, self._sports, self._venue = office, sports, venue
        self._network, self._failures, self._seconds = network, failures, seconds
        self._clock, self._ledger, self._database = network.clock, office.ledger, office.ledger.database
        self._began = self._clock.now()
        self._last = REPORT.get(self._database)
        self._noted = (
            {(failure.step, failure.code) for failure in self._last.failures} if self._last else set()
        )
        self.board = Board(sports, venue, self._database, self._clock, failures)
        self._watch = Watch(self._ledger, office.scribe, self.board)
        self._offers: dict[str, Offer] = {}
        self._decisions: dict[Desk, dict[str, Decision]] = {}
        self._models: dict[str, str] = {}
        self._live_families: set[str] = set()
        self._settled = False

    def run(self) -> Report:
        office, board = self._office, self.board
        self._allow(READING)
        office.reconcile()
        self._cancel()
        self._settle()
        board.fetch_schedules()
        self._cancel(self._why_game_is_off)
        board.remember_begun()
        self._advance_ratings()
        self._price()
        self._cancel(self._why_unpriced)
        self._allow(ACTING)
        self._trade()
        self._record()
        if office.account:
            office.headline.warnings += office.headline.broker.notices()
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
        self._office.cancel(why)
        self._allow(READING)

    def _settle(self) -> None:
        with self._failures.isolate("settlements"):
            self._office.settle(self._lookup(self._office.held_tickers()))
            self._settled = True

    def _lookup(self, tickers: Collection[str]) -> Mapping[str, Contract]:
        return self._venue.lookup(sorted(tickers)) if tickers else {}

    def _why_game_is_off(self, position: Position, order: Order) -> Reason | None:
        game = self.board.games.get(position.game)
        if game is None:
            unread = self.board.unlinked.get(position.game)
            return (
                unread.reason
                if unread
                else Reason.NO_GAME
                if self.board.has_every_schedule
                else Reason.NO_SCHEDULE
            )
        if flaw := game_flaw(game):
            return flaw
        if game.start != order.scheduled:
            return Reason.MOVED
        return Reason.TOO_LATE if self._clock.now() > order.expires else None

    def _why_unpriced(self, position: Position, order: Order) -> Reason | None:
        return None if position.bet in self._offers else Reason.NO_CONTRACT

    def _advance_ratings(self) -> None:
        """A request that is under way may overrun, but not so far that one hanging feed stops the pricing."""
        now, spell = self._clock.now(), timedelta(seconds=QUICK_CATCH_UP * self._seconds)
        self._network.deadline = min(now + 3 * spell, self._by(READING))
        self.board.advance_ratings(now + spell)
        self._allow(READING)

    def _price(self) -> None:
        """If this fails there are no offers, and so every resting order is cancelled."""
        office = self._office
        with self._failures.isolate("pricing"):
            self._models = models_of(self._sports)
            office.adopt(self._models)
            self.board.fetch_markets(office.real.exposure.resting if office.real else ())
            self._watch.record_forecasts()
            self._live_families = live_families(self._database, self._models)
            self._offers = self.board.offers(office.scribe.protocol)

    def _trade(self) -> None:
        office = self._office
        books = self.board.good_books()
        days = self.board.game_days()
        for desk in office.desks:
            with self._failures.isolate("orders"):
                account = office.account if desk is office.real else None
                desk.follow(days, account.committed_elsewhere(days) if account else None)
                if desk.broker.observe(books):
                    reconcile(desk)
                veto = self._veto_money if desk is office.real else partial(self._veto_paper, desk)
                self._decisions[desk] = trade(desk, self._offers, veto, account)

    def _veto(self, desk: Desk, offer: Offer) -> Reason | None:
        if reason := self._office.stop(desk):
            return reason
        if self._network.seconds_left() <= 0:
            return Reason.OUT_OF_TIME
        if desk in self._office.unreviewed:
            return Reason.UNRECONCILED
        return promotion_flaw(offer, desk.style, self._live_families)

    def _veto_paper(self, desk: Desk, offer: Offer) -> Reason | None:
        real = self._office.real
        live = self._decisions.get(real, {}).get(offer.bet) if real else None
        withheld = live and live.reason in PRIVATE_REASONS and self._office.follows_account(desk)
        return self._veto(desk, offer) or (Reason.ACCOUNT if withheld else None)

    def _veto_money(self, offer: Offer) -> Reason | None:
        office = self._office
        if office.real and (reason := self._veto(office.real, offer)):
            return reason
        if office.account is None or not self._settled:
            return Reason.UNRECONCILED
        return Reason.ACCOUNT if office.account.rules_out(offer) else None

    def _record(self) -> None:
        watch = self._watch
        with self._failures.isolate("records"):
            record_skips(
                self._ledger, self._office.scribe, self.board.unlinked, self._offers, self._decisions
            )
            watch.record_closes(self._office.desks)
            by_key = {desk.key: made for desk, made in self._decisions.items()}
            self._ledger.keep(SLATE, make_slate(self.board, self._offers, by_key))
        if not self._failures or self.board.sports_down(step for step, _ in self._failures):
            with self._failures.isolate("grades"):
                watch.record_grades(self._lookup(watch.awaiting_results()), self._office.review)
        watch.store(self._decisions.values())

    def _catch_up(self) -> None:
        """A long backlog is worked on last, so that it delays nothing."""
        behind = [sport for sport in self._sports if (p := self.board.progress.get(sport.name)) and p.behind]
        if self._clock.now() < self._by(CATCH_UP):
            self.board.advance_ratings(self._by(CATCH_UP), behind)

    def _refresh(self) -> None:
        now, refreshes = self._clock.now(), _REFRESHES.get(self._database) or {}
        for sport in self._sports:
            finished, began = refreshes.get(sport.name, (None, now - RETRY_REFRESH))
            due = finished != eastern_day(now) if finished else not is_recent(began, now, RETRY_REFRESH)
            progress = self.board.progress.get(sport.name)
            if not due or progress is None or progress.behind or self._network.seconds_left() <= 0:
                continue
            refreshes[sport.name] = None, now
            _REFRESHES.put(self._database, refreshes)
            with self._failures.isolate(f"{sport.name} refresh"):
                models = {f.name: self._models[f.name] for f in sport.families if f.name in self._models}
                judge_gates(self._ledger, self._office.scribe, models)
                sport.refresh()
                refreshes[sport.name] = eastern_day(now), now
                self._ledger.keep(_REFRESHES, refreshes)

    def _report(self) -> Report:
        office, last, now = self._office, self._last, self._clock.now()
        problems = [*self._failures, *(problem for desk in office.desks for problem in desk.problems)]
        failures = list(
            dict.fromkeys(Failure(step, problem.code, str(problem)) for step, problem in problems)
        )
        for failure in failures:
            if (failure.step, failure.code) not in self._noted:
                self._noted.add((failure.step, failure.code))
                office.scribe.record(entries.Error(step=failure.step, code=failure.code))
        desk = office.headline
        decisions = self._decisions.get(desk, {})
        halts = office.halts.active if office.stop(desk) is Reason.HALTED else []
        report = Report(
            at=self._began,
            seconds=(now - self._began).total_seconds(),
            portfolio=desk.key,
            why=explain(self.board, decisions, halts, [failure.step for failure in failures]),
            games=self.board.games_to_come,
            priced=sum(not offer.skip for offer in self._offers.values()),
            placed={
                d.key: sum(x.reason is None for x in made.values()) for d, made in self._decisions.items()
            },
            skips=count_skips(self.board, decisions),
            failures=failures,
            warnings=list(dict.fromkeys(warning for desk in office.desks for warning in desk.warnings)),
            last_good=self._began if not failures else last.last_good if last else None,
            sports_down=self.board.sports_down(failure.step for failure in failures),
            failed_in_a_row=(last.failed_in_a_row if last else 0) + 1 if failures else 0,
        )
        self._ledger.keep(REPORT, report)
        self._ledger.commit()
        return report
