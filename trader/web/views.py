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
from strategy.rule.statement import state_live_rule
from trader.engine.display_data import WALLET, Wallet
from trader.reporting import performance, skill
from trader.reporting.bets import BetRow, entries_by_seq, latest_bets, story
from trader.reporting.health import DaemonHealth
from trader.reporting.history import History
from trader.reporting.parlays import Parlays, parlays
from trader.reporting.performance import Performance, ProtocolRecord
from trader.reporting.status import Standing, standing
from trader.settings import Settings
from trader.web.query import Query, Refusal, chosen
from wire.clock import eastern_day

PAGE = 50
WIDEST = "shadow"
"""It backs every positive edge, so its bets are the fullest test of what a model claims."""


@dataclass(frozen=True)
class Scene:
    """The database at one moment."""

    settings: Settings
    database: Database
    history: History
    pulse: DaemonHealth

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
            styles = adoption.rules.get("portfolios", {})
            if portfolio in styles and protocol in (None, adoption.protocol):
                return {**adoption.rules, **styles[portfolio]}
        return {}

    def portfolio(self, query: Query) -> str | None:
        return chosen(query.portfolio, self.portfolios, "portfolio")

    def family(self, query: Query) -> str | None:
        return chosen(query.family, self.families, "family") or next(iter(self.families), None)


class Stake(Struct):
    portfolios: list[Performance]
    shown: str | None = None
    """The key of the portfolio that the rest is about."""
    standing: Standing | None = None
    protocols: list[ProtocolRecord] = []
    deposits: list[Deposit] = []
    wallet: Wallet | None = None


class Bets(Struct):
    bets: list[BetRow]
    older: int | None
    """The `before` of the next page."""


class Story(Struct):
    bet: BetRow
    entries: list[Entry]


class Picks(Struct):
    family: str | None
    grades: list[Entry]
    older: int | None


class Model(Struct):
    gates: list[skill.Promotion]
    family: str | None = None
    protocols: list[Adoption] = []
    scores: skill.Scores | None = None
    portfolio: str | None = None
    """Whose bets `edges` are."""
    edges: skill.Edges | None = None
    latest: list[Entry] = []
    live_rule: str | None = None


class Ledger(Struct):
    seq: int
    hash: str
    witness: str | None
    tax_years: list[int]
    entries: list[msgspec.Raw]
    """Newest first, exactly as they are exported."""


def stake(scene: Scene, query: Query) -> Stake:
    if scene.headline is None or scene.pulse.last_tick is None:
        scene.portfolio(query)
        return Stake([])
    key, history = scene.portfolio(query) or scene.headline.key, scene.history
    return Stake(
        performance.performances(history),
        key,
        standing(scene.portfolios[key]),
        performance.by_protocol(history, key),
        performance.deposits(history, key),
        WALLET.get(scene.database) if scene.settings.trader_show_balance else None,
    )


def bets(scene: Scene, query: Query) -> Bets:
    portfolio, family = scene.portfolio(query), chosen(query.family, scene.families, "family")
    found = latest_bets(
        scene.database, PAGE + 1, query.before, portfolio=portfolio, family=family, status=query.status
    )
    return Bets(found[:PAGE], found[PAGE - 1].id if len(found) > PAGE else None)


def bet(scene: Scene, query: Query) -> Story:
    if found := story(scene.database, query.number or 0):
        return Story(*found)
    raise Refusal(404, "There is no bet with that number.")


def picks(scene: Scene, query: Query, count: int = PAGE) -> Picks:
    family = scene.family(query)
    marks = scene.history.marks(family or "")
    seqs = scene.history.memo(("picks", family), marks, lambda: np.unique(marks["seq"]))
    end = len(seqs) if query.before is None else int(np.searchsorted(seqs, query.before))
    shown = seqs[max(0, end - count) : end].tolist()
    latest = [scene.history.regrades.get(seq, seq) for seq in shown]
    return Picks(family, entries_by_seq(scene.database, latest), shown[0] if end > count else None)


def model(scene: Scene, query: Query) -> Model:
    family, history = scene.family(query), scene.history
    if family is None:
        return Model([])
    widest = next((key for key, each in scene.portfolios.items() if each.name == WIDEST), None)
    return Model(
        skill.gates(history),
        family,
        [adoption for adoption in reversed(history.protocols) if adoption.family == family],
        skill.scores(history, family),
        widest,
        skill.edges(history, widest or "", family),
        picks(scene, query, 8).grades,
        _live_rule(scene),
    )


def _live_rule(scene: Scene) -> str | None:
    """In dollars of the record on the exchange, or of its paper twin until there is one."""
    if scene.headline is None or scene.pulse.last_tick is None:
        return None
    bankroll = scene.headline.bankroll(eastern_day(scene.pulse.last_tick))
    return state_live_rule(scene.history.protocols[-1].rules, bankroll)


def parlay_report(scene: Scene, query: Query) -> list[Parlays]:
    return parlays(scene.history)


def ledger(scene: Scene, query: Query) -> Ledger:
    seq, digest = scene.history.head
    if query.seq and query.seq > seq:
        raise Refusal(404, f"The ledger ends at entry {seq}.")
    first = page_of(query.seq) if query.seq else seq - PAGE + 1
    columns = schema.ledger.c
    wanted = sa.select(columns.hash, columns.body).where(columns.seq.between(first, first + PAGE - 1))
    with scene.database.reading() as connection:
        rows = connection.execute(wanted.order_by(columns.seq.desc())).all()
    lines = [msgspec.Raw(chain.to_line(*row).rstrip()) for row in rows]
    return Ledger(seq, digest, scene.settings.trader_witness_url, _tax_years(scene), lines)


def page_of(seq: int) -> int:
    """The first entry of the page that holds `seq`. Pages never shift, so a link to one lasts."""
    return seq - (seq - 1) % PAGE


def _tax_years(scene: Scene) -> list[int]:
    settled = scene.history.results(Mode.LIVE)["settled"]
    if not len(settled):
        return []
    first, last = (eastern_day(datetime.fromtimestamp(settled[n], UTC)).year for n in (0, -1))
    return list(range(last, first - 1, -1))
