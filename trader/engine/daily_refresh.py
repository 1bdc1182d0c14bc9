"""Once a day for each sport: judge its families for promotion, and do its heavy work, such as refits."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta

from db.state import Document
from trader.engine.failures import USERS_STEP
from trader.engine.session import Session
from trader.plugins.contracts import Progress, Sport
from trader.risk.promotion import judge_promotions
from wire.clock import eastern_day, is_recent
from wire.http import Network

RETRY_REFRESH = timedelta(hours=1)

_REFRESHES = Document("refreshes", dict[str, tuple[date | None, datetime]])
"""By sport: the last day that its refresh was finished, and when one last began."""


def refresh_daily(
    session: Session,
    sports: Sequence[Sport],
    models: Mapping[str, str],
    progress: Mapping[str, Progress],
    network: Network,
) -> None:
    ledger = session.ledger
    now = network.clock.now()
    refreshes = _REFRESHES.get(ledger.database) or {}
    if session.user_models and refreshes.get(USERS_STEP, (None,))[0] != eastern_day(now):
        with session.failures.isolate(f"{USERS_STEP} promotion"):
            users = {name: models[name] for name in session.user_models if name in models}
            judge_promotions(ledger, session.writer, users)
            refreshes[USERS_STEP] = eastern_day(now), now
            ledger.keep(_REFRESHES, refreshes)
    for sport in sports:
        finished, began = refreshes.get(sport.name, (None, now - RETRY_REFRESH))
        due = finished != eastern_day(now) if finished else not is_recent(began, now, RETRY_REFRESH)
        if (
            not due
            or sport.name not in progress
            or progress[sport.name].behind
            or network.seconds_left() <= 0
        ):
            continue
        refreshes[sport.name] = None, now
        _REFRESHES.put(ledger.database, refreshes)
        with session.failures.isolate(f"{sport.name} refresh"):
            own = {family.name: models[family.name] for family in sport.families if family.name in models}
            judge_promotions(ledger, session.writer, own)
            sport.refresh()
            refreshes[sport.name] = eastern_day(now), now
            ledger.keep(_REFRESHES, refreshes)
