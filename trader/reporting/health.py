"""Whether ticks are still coming."""

from datetime import datetime

from msgspec import Struct

from db.database import Database
from trader.reporting.trading_state import Ticks, TradingState
from trader.risk.halts import WORDS
from trader.settings import Settings


class DaemonHealth(Struct, frozen=True):
    ticks: Ticks
    last_tick: datetime | None
    last_good_tick: datetime | None
    why: str
    halted: bool
    halts: list[str]
    portfolio: str | None
    """The key of the portfolio that `why` is about."""
    sports_down: list[str] = []
    """The sports whose feeds failed in the last tick, if another sport went on."""


def read_health(settings: Settings, database: Database, now: datetime) -> DaemonHealth:
    return health_of(TradingState.read(database), settings, now)


def health_of(state: TradingState, settings: Settings, now: datetime) -> DaemonHealth:
    report = state.report
    return DaemonHealth(
        ticks=state.ticks(settings, now),
        last_tick=report.at if report else None,
        last_good_tick=report.last_good if report else None,
        why=state.why(),
        halted=bool(state.halts),
        halts=[WORDS[reason] for reason in state.halts],
        portfolio=report.portfolio if report else None,
        sports_down=report.sports_down if report else [],
    )
