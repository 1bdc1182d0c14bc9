"""What each page is made from. The JSON API sends the same records as they stand."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec
import numpy as np
import sqlalchemy as sa
from msgspec import Struct

from db import chain, schema
from db.database import Database
from strategy.accounting.entries import Adoption, Deposit, Entry, Mode
from strategy.accounting.portfolio import Portfolio
from strategy.rule.fingerprints import portfolio_fingerprint, portfolio_terms
from strategy.rule.statement import state_live_rule
from trader.engine.bids import BIDS
from trader.engine.wallet import WALLET, Wallet
from trader.reporting import performance, skill
from trader.reporting.bets import BetRow, bet_with_entries, entries_by_seq, later_bet, latest_bets
from trader.reporting.health import DaemonHealth
from trader.reporting.history import SettledHistory
from trader.reporting.parlays import Parlays, parlays
from trader.reporting.performance import Performance, ProtocolRecord
from trader.reporting.status import BlockStatus, PortfolioStatus, portfolio_status, read_blocks
from trader.reporting.trading_state import TradingState
from trader.settings import Settings
from trader.web.query import Query, Refusal, chosen
from wire.clock import eastern_day

PAGE = 50
WIDEST = "shadow"
"""It backs every positive edge, so its bets are the fullest test of what a model claims."""


@dataclass(frozen=True)
class SiteState:
    """The database at one moment."""

    settings: Settings
    database: Database
    history: SettledHistory
    trading: TradingState
    health: DaemonHealth

    @property
    def portfolios(self) -> dict[str, Portfolio]:
        return self.history.portfolios

    @property
    def headline(self) -> Portfolio | None:
        """A record on the exchange stays the headline after live trading is turned off."""
        first = next(iter(self.portfolios.values()), None)
        if first and first.mode in (Mode.LIVE, Mode.DEMO):
            return first
        twin = self.history.protocols[-1].rules.get("live_portfolio") if self.history.protocols else None
        return next((each for each in self.portfolios.values() if each.name == twin), first)

    @property
    def families(self) -> list[str]:
        return list(dict.fromkeys(adoption.family for adoption in self.history.protocols))

    def rule(self, portfolio: str, protocol: str | None = None) -> dict[str, Any]:
        """A portfolio's terms under that protocol, or under the latest that had it. Empty if none did."""
        for adoption in reversed(self.history.protocols):
            if portfolio in adoption.rules.get("portfolios", {}):
                own = portfolio_fingerprint(adoption.rules, portfolio, adoption.model)
                if protocol in (None, own, adoption.protocol):
                    return portfolio_terms(adoption.rules, portfolio)
        return {}

    def protocol_changes(self, portfolio: str) -> set[datetime]:
        """When that portfolio's fingerprint changed, for any family that it had had."""
        last: dict[str, str] = {}
        changes = set()
        for adoption in self.history.protocols:
            if portfolio in adoption.rules.get("portfolios", {}):
                terms = portfolio_terms(adoption.rules, portfolio)
                own = portfolio_fingerprint(adoption.rules, portfolio, adoption.model)
                is_changed = last.setdefault(adoption.family, own) != own
                if is_changed and adoption.family in terms.get("families", [adoption.family]):
                    changes.add(adoption.at)
                last[adoption.family] = own
        return changes

    def present_rule(self, portfolio: str) -> str:
        """An exchange account's own name changes only with its next order."""
        if portfolio in (Mode.LIVE, Mode.DEMO) and self.history.protocols:
            return str(self.history.protocols[-1].rules["live_portfolio"])
        return portfolio.rpartition("/")[2]

    def label(self, portfolio: str) -> str:
        return performance.label(self.history, portfolio)

    def portfolio(self, query: Query) -> str | None:
        return chosen(query.portfolio, self.portfolios, "portfolio")

    def family(self, query: Query) -> str | None:
        return chosen(query.family, self.families, "family") or next(iter(self.families), None)


class StakePage(Struct):
    portfolios: list[Performance]
    shown: str | None = None
    """The key of the portfolio that the rest is about."""
    standing: PortfolioStatus | None = None
    protocols: list[ProtocolRecord] = []
    deposits: list[Deposit] = []
    wallet: Wallet | None = None
    why: str | None = None
    blocks: list[BlockStatus] = []


class BetsPage(Struct):
    bets: list[BetRow]
    older: int | None
    """The `before` of the next page."""
    newer: int | None
    """That of the page before, or None if that is the first."""


class BetPage(Struct):
    bet: BetRow
    entries: list[Entry]


class PicksPage(Struct):
    family: str | None
    grades: list[Entry]
    older: int | None
    newer: int | None


class ModelPage(Struct):
    gates: list[skill.Promotion]
    family: str | None = None
    protocols: list[Adoption] = []
    scores: skill.Scores | None = None
    portfolio: str | None = None
    """Whose bets `edges` are."""
    edges: skill.Edges | None = None
    latest: list[Entry] = []
    live_rule: str | None = None


class LedgerPage(Struct):
    seq: int
    hash: str
    witness: str | None
    tax_years: list[int]
    entries: list[msgspec.Raw]
    """Newest first, exactly as they are exported."""


def stake(state: SiteState, query: Query) -> StakePage:
    if state.headline is None or state.health.last_tick is None:
        state.portfolio(query)
        return StakePage([])
    key, history = state.portfolio(query) or state.headline.key, state.history
    return StakePage(
        performance.performances(history),
        key,
        portfolio_status(state.portfolios[key], BIDS.get(state.database) or {}),
        performance.by_protocol(history, key),
        performance.deposits(history, key),
        WALLET.get(state.database) if state.settings.trader_show_balance else None,
        state.trading.why(key),
        read_blocks(state.database),
    )


def bets(state: SiteState, query: Query) -> BetsPage:
    wanted = bet_filters(state, query)
    found = latest_bets(state.database, PAGE + 1, query.before, **wanted)
    newer = later_bet(state.database, query.before, PAGE, **wanted) if query.before else None
    return BetsPage(found[:PAGE], found[PAGE - 1].id if len(found) > PAGE else None, newer)


def bet_filters(state: SiteState, query: Query) -> dict[str, str | None]:
    family = chosen(query.family, state.families, "family")
    return {"portfolio": state.portfolio(query), "family": family, "status": query.status}


def bet(state: SiteState, query: Query) -> BetPage:
    if found := bet_with_entries(state.database, query.number or 0):
        return BetPage(*found)
    raise Refusal(404, "There is no bet with that number.")


def picks(state: SiteState, query: Query, count: int = PAGE) -> PicksPage:
    family = state.family(query)
    marks = state.history.marks(family or "")
    seqs = state.history.memo(("picks", family), marks, lambda: np.unique(marks["seq"]))
    end = len(seqs) if query.before is None else int(np.searchsorted(seqs, query.before))
    shown = seqs[max(0, end - count) : end].tolist()
    latest = [state.history.regrades.get(seq, seq) for seq in shown]
    older = shown[0] if end > count else None
    newer = int(seqs[end + count]) if end + count < len(seqs) else None
    return PicksPage(family, entries_by_seq(state.database, latest), older, newer)


def model(state: SiteState, query: Query) -> ModelPage:
    family, history = state.family(query), state.history
    if family is None:
        return ModelPage([])
    protocols = [adoption for adoption in reversed(history.protocols) if adoption.family == family]
    tested_by = family if protocols[0].is_users else WIDEST
    papers = (each for each in state.portfolios.values() if each.mode not in (Mode.LIVE, Mode.DEMO))
    widest = next((each.key for each in papers if each.name == tested_by), None)
    return ModelPage(
        skill.promotions(history),
        family,
        protocols,
        skill.scores(history, family),
        widest,
        skill.edges(history, widest or "", family),
        picks(state, query, 8).grades,
        _live_rule(state),
    )


def _live_rule(state: SiteState) -> str | None:
    """In dollars of the record on the exchange, or of its paper twin until there is one."""
    if state.headline is None or state.health.last_tick is None:
        return None
    bankroll = state.headline.bankroll(eastern_day(state.health.last_tick))
    return state_live_rule(state.history.protocols[-1].rules, bankroll)


def parlay_report(state: SiteState, query: Query) -> list[Parlays]:
    return parlays(state.history)


def ledger(state: SiteState, query: Query) -> LedgerPage:
    seq, digest = state.history.head
    if query.seq and query.seq > seq:
        raise Refusal(404, f"The ledger ends at entry {seq}.")
    first = page_of(query.seq) if query.seq else seq - PAGE + 1
    columns = schema.ledger.c
    wanted = sa.select(columns.hash, columns.body).where(columns.seq.between(first, first + PAGE - 1))
    with state.database.reading() as connection:
        rows = connection.execute(wanted.order_by(columns.seq.desc())).all()
    lines = [msgspec.Raw(chain.to_line(*row).rstrip()) for row in rows]
    return LedgerPage(seq, digest, state.settings.trader_witness_url, _tax_years(state), lines)


def page_of(seq: int) -> int:
    """The first entry of the page that holds `seq`. Pages never shift, so a link to one lasts."""
    return seq - (seq - 1) % PAGE


def _tax_years(state: SiteState) -> list[int]:
    settled = state.history.gains(Mode.LIVE)["settled"]
    if not len(settled):
        return []
    first, last = (eastern_day(datetime.fromtimestamp(settled[n], UTC)).year for n in (0, -1))
    return list(range(last, first - 1, -1))
