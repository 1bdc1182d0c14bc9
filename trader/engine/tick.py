"""One tick, from reconciling to the daily refresh. It knows no sport, and runs with the lock held."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial

from markets.queue import Trade
from markets.skips import Reason
from sports.game import LISTED
from strategy.accounting.bet_names import users_bet
from strategy.accounting.position import Order, Position
from strategy.rule.opportunity import Opportunity, game_flaw
from strategy.rule.signal import Decision
from trader.engine.bids import note_bids
from trader.engine.blocking import block_cancelled_bets, follow_blocks
from trader.engine.budget import ACTING, CATCH_UP, PUBLIC_TRADES, QUICK_CATCH_UP, READING, Budget
from trader.engine.daily_refresh import refresh_daily
from trader.engine.failures import USERS_STEP
from trader.engine.fetching import Fetcher
from trader.engine.market_data import MarketData, Priced, Schedules
from trader.engine.public_trades import fetch_trades
from trader.engine.recorder import Recorder
from trader.engine.reporter import make_report, publish
from trader.engine.session import Session, Settled
from trader.engine.skip_recorder import record_skips
from trader.engine.slate import SLATE, make_slate, with_unread_games
from trader.engine.tick_report import REPORT, Report
from trader.engine.user_bets import mistakes
from trader.engine.user_families import user_families
from trader.execution.account import Account
from trader.execution.executor import Executor
from trader.execution.reconcile import reconcile
from trader.execution.trading import trade
from trader.plugins.contracts import Progress, models_of
from trader.plugins.family_names import check_families
from trader.risk.privacy import PRIVATE_REASONS
from trader.risk.promotion import live_families
from trader.risk.proposal import Conditions

_PROTOCOL = "protocol"


@dataclass(frozen=True)
class Tick:
    session: Session
    fetcher: Fetcher
    budget: Budget

    def run(self) -> tuple[Report, Schedules]:
        session = self.session
        budget = self.budget
        last = REPORT.get(session.ledger.database)
        recorder = Recorder(session.ledger, session.writer)
        with budget.within(ACTING):
            with budget.within(READING):
                account = session.reconcile()
            session.cancel(account)

            with budget.within(READING):
                settled = session.settle(account, self.fetcher.venue)
                schedules = self.fetcher.schedules()
            session.cancel(account, partial(_why_game_is_off, schedules, self.fetcher.clock.now()))
            self.fetcher.remember_begun(schedules)

            progress = self._advance_ratings(schedules)
            with budget.within(READING):
                priced = self._price(schedules, progress, recorder)
                self._update_blocks(priced)
            session.cancel(account, partial(_why_unpriced, priced, session))

            decisions = self._trade(priced, account, settled)
            self._record(priced, decisions, recorder, last)
            if account:
                session.headline.warnings += session.headline.broker.notices()
            behind = {sport: each for sport, each in progress.items() if each.behind}
            # Published now as well, since the slow steps that follow may be cut short.
            first = publish(
                session, make_report(session, budget.began, priced, decisions, behind, last), [last]
            )

            caught_up = self._catch_up(schedules, behind)
            refresh_daily(session, self.fetcher.sports, priced.models, progress | caught_up, budget.network)
            report = make_report(session, budget.began, priced, decisions, behind | caught_up, last)
        return publish(session, report, [last, first]), schedules

    def _advance_ratings(self, schedules: Schedules) -> dict[str, Progress]:
        """A request that is under way may overrun, but not so far that one hanging feed stops the pricing."""
        now = self.fetcher.clock.now()
        spell = QUICK_CATCH_UP * self.budget.length
        with self.budget.within(READING, latest=now + 3 * spell):
            return self.fetcher.advance_ratings(schedules.by_sport, now + spell)

    def _price(self, schedules: Schedules, progress: Mapping[str, Progress], recorder: Recorder) -> Priced:
        """If this fails there are no opportunities, and so every resting order is cancelled."""
        session = self.session
        market = MarketData(schedules, schedules.unreadable)
        models: Mapping[str, str] = {}
        with session.failures.isolate("pricing"):
            users = user_families(
                self.fetcher.model_sources,
                session.writer.rule,
                session.ledger.database,
                session.failures,
                remember=True,
            )
            models = models_of(self.fetcher.sports) | {user.name: user.model for user in users}
            session.adopt(models)
            # A model that could not be loaded has no name, and has been reported.
            if not session.failures.of_users_models:
                with session.failures.isolate(_PROTOCOL):
                    check_families(session.writer.rule, [*models, *session.user_models])
            resting = session.real.exposure.resting if session.real else ()
            market = self.fetcher.markets(schedules, progress, resting, users, remember=True)
            session.headline.warnings += mistakes(market.user_skips)
            recorder.record_forecasts(market)
            promoted = live_families(session.ledger.database, models, session.writer.rule.live_families)
            return Priced(
                market, models, promoted, market.opportunities(session.writer.rule, self.fetcher.clock.now())
            )
        return Priced(market, models, (), {})

    def _update_blocks(self, priced: Priced) -> None:
        with self.session.failures.isolate("cancelled orders"):
            block_cancelled_bets(self.session, self.fetcher.venue)
        with self.session.failures.isolate("blocks"):
            follow_blocks(self.session, priced, self.fetcher.venue)

    def _trade(
        self, priced: Priced, account: Account | None, settled: Settled
    ) -> dict[Executor, dict[str, Decision]]:
        """Real money goes first, so that its paper twin can leave alone what it did."""
        session = self.session
        decisions: dict[Executor, dict[str, Decision]] = {}
        accounted_for = account is not None and settled.complete and not session.cancels.has_unexplained
        # Fetched when paper's turn comes, so that real money never waits.
        trades = cache(self._public_trades)
        for executor in session.executors:
            with session.failures.isolate("orders"):
                real = executor is session.real
                conditions = Conditions(
                    is_halted=partial(session.is_halted, executor),
                    why_blocked=partial(session.why_blocked, executor),
                    seconds_left=self.budget.network.seconds_left,
                    live_is_off=session.live_is_off(executor),
                    reviewed=executor not in settled.unreviewed,
                    reconciled=not real or accounted_for,
                    promoted_families=priced.promoted_families,
                    operators_bets=self._operators_bets(executor, priced, account, decisions),
                )
                decisions[executor] = trade_market(
                    executor,
                    priced.market,
                    priced.opportunities,
                    conditions,
                    account if real else None,
                    None if real else trades(),
                )
        return decisions

    def _public_trades(self) -> Mapping[str, Sequence[Trade]]:
        now = self.fetcher.clock.now()
        with self.budget.within(READING, latest=now + PUBLIC_TRADES * self.budget.length):
            return fetch_trades(self.fetcher.venue, (executor.broker for executor in self.session.paper), now)

    def _operators_bets(
        self,
        executor: Executor,
        priced: Priced,
        account: Account | None,
        decisions: Mapping[Executor, Mapping[str, Decision]],
    ) -> set[str]:
        real = self.session.real
        if real is None or not self.session.follows_account(executor):
            return set()
        if executor is real:
            return {bet for bet, each in priced.opportunities.items() if account and account.rules_out(each)}
        return {bet for bet, made in decisions.get(real, {}).items() if made.reason in PRIVATE_REASONS}

    def _record(
        self,
        priced: Priced,
        decisions: Mapping[Executor, Mapping[str, Decision]],
        recorder: Recorder,
        last: Report | None,
    ) -> None:
        session = self.session
        market = priced.market
        failures = session.failures
        with failures.isolate("records"):
            record_skips(session.ledger, session.writer, market.skipped, priced.opportunities, decisions)
            recorder.record_closes(market.schedules, session.executors)
            by_key = {executor.key: made for executor, made in decisions.items()}
            slate = make_slate(market, priced.opportunities, by_key)
            if failures and last and (before := SLATE.get(session.ledger.database)):
                failed = [step for step, _ in failures]
                slate = with_unread_games(slate, before, last.at, market.schedules, failed, self.budget.began)
            session.ledger.keep(SLATE, slate)
        of_feeds = [step for step, _ in failures if not step.startswith((USERS_STEP, _PROTOCOL))]
        if not of_feeds or market.schedules.sports_down(of_feeds):
            with failures.isolate("grades"):
                recorder.record_grades(market.schedules, self.fetcher.venue, session.review)
        recorder.store(market, decisions.values())
        note_bids(session.ledger, market.books, self.budget.began)

    def _catch_up(self, schedules: Schedules, behind: Collection[str]) -> dict[str, Progress]:
        """A long backlog is worked on last, so that it delays nothing."""
        until = self.budget.end_of(CATCH_UP)
        if self.fetcher.clock.now() >= until:
            return {}
        return self.fetcher.advance_ratings({sport: schedules.by_sport[sport] for sport in behind}, until)


def trade_market(
    executor: Executor,
    market: MarketData,
    opportunities: Mapping[str, Opportunity],
    conditions: Conditions,
    account: Account | None,
    trades: Mapping[str, Sequence[Trade]] | None = None,
) -> dict[str, Decision]:
    """Show a portfolio the games' present dates and its broker the books, and then let it trade."""
    executor.follow(market.game_days, account.committed_elsewhere(market.game_days) if account else None)
    if executor.broker.observe(market.good_books, trades):
        reconcile(executor)
    return trade(executor, opportunities, conditions, account)


def _why_game_is_off(schedules: Schedules, now: datetime, position: Position, order: Order) -> Reason | None:
    if position.game.startswith(LISTED):
        return None  # It is judged once its model has been asked.
    game = schedules.contests.get(position.game)
    if game is None:
        if unreadable := schedules.unreadable.get(position.game):
            return unreadable.reason
        return Reason.NO_GAME if schedules.complete else Reason.NO_SCHEDULE
    if flaw := game_flaw(game):
        return flaw
    if game.start != order.scheduled:
        return Reason.MOVED
    return Reason.TOO_LATE if now > order.expires else None


def _why_unpriced(priced: Priced, session: Session, position: Position, order: Order) -> Reason | None:
    if position.bet in priced.opportunities:
        return None
    if position.family not in session.user_models:
        return Reason.NO_CONTRACT
    if skip := priced.market.user_skips.get(users_bet(position.ticker, position.family)):
        return skip.reason
    is_silent = position.family not in priced.market.listed_families
    return Reason.MODEL_FAILED if is_silent and session.failures.of_users_models else Reason.NO_FORECAST
