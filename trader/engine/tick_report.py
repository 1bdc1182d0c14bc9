"""What a tick says of itself, and its answer to "why is it not trading?"."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime

from msgspec import Struct

from db.state import Document
from markets.skips import Reason
from sports.game import GameStatus
from strategy.rule.signal import Decision
from trader.engine.market_data import MarketData
from trader.risk.halts import WORDS, Halt
from trader.risk.privacy import public_reason

_ASIDE = (Reason.IMPLAUSIBLE_EDGE, Reason.GATE_CLOSED)
"""Some bet or other nearly always has these, so they are the answer only when there is no other."""


class Failure(Struct, frozen=True):
    step: str
    code: str
    message: str
    """Private."""


class Report(Struct, frozen=True, kw_only=True):
    at: datetime
    seconds: float
    portfolio: str
    """The key of the portfolio that `why` and `skips` are about: the live one, if live trading is on."""
    why: str
    """One sentence, fit to be public."""
    games: int
    """To come."""
    priced: int
    """Bets that had a forecast and a book."""
    placed: dict[str, int]
    """Orders, by portfolio key."""
    skips: dict[Reason, int]
    """Some of the reasons are private."""
    failures: list[Failure]
    warnings: list[str]
    """Private."""
    last_good: datetime | None
    failed_in_a_row: int
    sports_down: list[str] = []
    """The sports whose feeds failed, if nothing else did and another sport went on trading."""

    @property
    def public_skips(self) -> dict[Reason, int]:
        return dict(Counter(map(public_reason, Counter(self.skips).elements())).most_common())


REPORT = Document("report", Report)


def count_skips(market_data: MarketData, decisions: Mapping[str, Decision]) -> dict[Reason, int]:
    reasons = [decision.reason for decision in decisions.values() if decision.reason]
    return dict(Counter(reasons + [skip.reason for skip in market_data.unlinked.values()]).most_common())


def explain(
    market_data: MarketData, decisions: Mapping[str, Decision], halts: list[Halt], failed: list[str]
) -> str:
    if placed := sum(decision.reason is None for decision in decisions.values()):
        return f"Placed {placed} order{'s' * (placed > 1)}."
    if halts:
        return f"Halted: {WORDS[halts[0].reason]}."
    behind = [
        f"{sport} ({p.done} of {p.total})" if p.total else sport
        for sport, p in market_data.progress.items()
        if sport in market_data.lagging
    ]
    coming = {
        key: made
        for key, made in decisions.items()
        if market_data.bets[key].game.status is GameStatus.SCHEDULED
    }
    edges = {key: made for key, made in coming.items() if made.edge is not None and made.reason not in _ASIDE}
    blocked: list[Reason | None] = [
        made.reason for made in edges.values() if made.reason not in (Reason.NO_EDGE, Reason.AT_TARGET)
    ]
    if failed and not edges:
        return f"Blocked by a failure in {', '.join(dict.fromkeys(failed))}."
    if behind and not edges:
        return f"Catching up: {', '.join(behind)}."
    if not market_data.games_to_come and not any(each.unreadable for each in market_data.schedules.values()):
        return "Off-season or an off day: no game is to come."
    if blocked or not edges:
        reasons = (
            blocked
            or [made.reason for made in coming.values()]
            or [s.reason for s in market_data.unlinked.values()]
        )
        commonest = Counter(map(public_reason, filter(None, reasons))).most_common(1)
        return f"Blocked: {(commonest[0][0] if commonest else Reason.NO_CONTRACT).words}."
    if held := sum(made.reason is Reason.AT_TARGET for made in edges.values()):
        return f"At target on {held} bet{'s' * (held > 1)}, and no other has the edge."
    key, best = max(edges.items(), key=lambda pair: pair[1].edge or 0)
    game = market_data.bets[key].game
    return f"No edge: the best is {100 * (best.edge or 0):+.1f} points, on {best.outcome} in {game.title}."
