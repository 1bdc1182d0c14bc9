"""The slate as one row for each game."""

from datetime import datetime
from decimal import Decimal

import msgspec

from markets.skips import Reason
from trader.engine.slate import Slate


class SlateRow(msgspec.Struct):
    game_id: int | str
    sport: str
    start: datetime
    away: str
    home: str
    p_home: float | None
    market_home: float | None
    outcome: str | None
    edge: float | None
    reason: Reason | None
    verdict: str


def slate_rows(slate: Slate, portfolio: str) -> list[SlateRow]:
    rows = []
    for game in slate.games:
        if game.whole_season:
            continue
        line = game.line(game.home)
        decision = game.decision(portfolio)
        whose = ""
        if decision.reason is Reason.NOT_ITS_FAMILY and game.main:
            own = [made for key, made in game.main.decisions.items() if key.endswith(f"/{game.main.family}")]
            if own:
                decision = own[0]
                whose = f" in {game.main.family}"
        verdict = decision.reason.words if decision.reason else f"back {decision.outcome}"
        rows.append(
            SlateRow(
                game_id=int(game.id) if game.id.isdecimal() else game.id,
                sport=game.sport,
                start=game.start,
                away=game.away,
                home=game.home,
                p_home=_number(line.chance if line else None),
                market_home=_number(line.mid if line else None),
                outcome=decision.outcome,
                edge=_number(decision.edge),
                reason=decision.reason,
                verdict=verdict + whose,
            )
        )
    return rows


def _number(value: Decimal | None) -> float | None:
    return None if value is None else float(value)
