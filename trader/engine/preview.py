"""The slate that a tick would make now: its own steps, on paper portfolios whose entries are thrown away."""

from datetime import timedelta

from msgspec.structs import replace

from db.database import Busy
from db.ledger import head, load_portfolios
from markets.paper import PaperAccount, PaperBroker
from strategy.accounting.entries import Mode
from strategy.accounting.journal import Journal
from strategy.rule.config import RuleConfig
from strategy.rule.entry_writer import EntryWriter
from trader.engine.blocking import foreseen_blocks
from trader.engine.fetching import Fetcher
from trader.engine.session import allotment
from trader.engine.slate import Slate, make_slate
from trader.engine.tick import trade_market
from trader.engine.user_families import user_families
from trader.execution.executor import Executor
from trader.plugins.contracts import models_of
from trader.risk.halts import OF_PAPER_TOO, halt_reasons
from trader.risk.promotion import live_families
from trader.risk.proposal import rehearsal
from trader.settings import Settings


def preview_slate(fetcher: Fetcher, settings: Settings, rule: RuleConfig, mode: Mode) -> Slate:
    database = fetcher.database
    clock = fetcher.clock
    schedules = fetcher.schedules()
    try:
        with database.lock():
            until = clock.now() + timedelta(seconds=settings.trader_deadline / 8)
            progress = fetcher.advance_ratings(schedules.by_sport, until)
    except Busy:
        progress = fetcher.advance_ratings(schedules.by_sport, clock.now())
    users = user_families(fetcher.model_sources, rule, database, fetcher.failures)
    models = models_of(fetcher.sports) | {user.name: user.model for user in users}
    rule = rule.with_own_portfolios(user.name for user in users)
    market = fetcher.markets(schedules, progress, (), users)
    opportunities = market.opportunities(rule, clock.now())

    journal = Journal()
    journal.portfolios = load_portfolios(database)
    journal.seq = head(database)[0]
    allotted = allotment(settings, journal.portfolios)
    halts = halt_reasons(database, settings.trader_halt)
    conditions = rehearsal(
        halted=any(settings.trader_live or reason in OF_PAPER_TOO for reason in halts),
        promoted_families=live_families(database, models, rule.live_families),
    )
    blocked = replace(
        conditions, why_blocked=foreseen_blocks(database, settings.trader_block, market, clock.now())
    )
    decisions = {}
    for name in rule.portfolios:
        executor = Executor(EntryWriter(journal, clock, mode, rule), name, PaperBroker(clock, PaperAccount()))
        # Its resting orders are with the stored paper account, which this broker knows nothing of.
        executor.tried_cancelling = {order.id for _, order in executor.exposure.resting}
        executor.fund(allotted)
        own = blocked if name == rule.live_portfolio else conditions
        decisions[executor.key] = trade_market(executor, market, opportunities, own, None)
    return make_slate(market, opportunities, decisions)
