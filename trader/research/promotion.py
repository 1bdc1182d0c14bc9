"""The promotion test in words: each family's forward record, and the same test on imported closes."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from db.database import Database
from strategy.evaluation.bootstrap import Interval, mean_interval
from strategy.evaluation.promotion import CONFIDENCE, Look, judge, next_look
from strategy.evaluation.scoring import mean_by_game
from strategy.rule.config import load_rule
from trader.engine.session import USER_MODELS
from trader.plugins.contracts import Sport, models_of
from trader.plugins.registry import SPORTS, load
from trader.plugins.study import CLOSE, Study, Trial, find_study
from trader.research.evaluation import KALSHI, evaluate
from trader.research.past_markets import is_listed
from trader.risk.promotion import forward_records, live_families, needs_no_promotion
from trader.settings import Settings
from wire.clock import SystemClock
from wire.errors import BadInput
from wire.http import Network


class Standing(NamedTuple):
    family: str
    games: int
    test: str
    """In words."""
    look: Look | None = None
    difference: Interval | None = None
    """In Brier score, over all the games."""
    real_money: str | None = None


def forward(settings: Settings, database: Database) -> list[Standing]:
    """The last column is what the tick enforces: the verdict in the ledger, and not one made here."""
    with closing(Network(SystemClock())) as network:
        sports: list[Sport] = [
            load(SPORTS, name)(settings, network, database) for name in settings.trader_sports
        ]
        models = models_of(sports)
    models |= USER_MODELS.get(database) or {}
    named = load_rule(settings.trader_protocol).live_families
    real_money = dict.fromkeys(named, "allowed: unproven, but in live_families")
    for family in live_families(database, models, named):
        is_exempt = needs_no_promotion(family, models[family])
        real_money[family] = "allowed: it needs no promotion" if is_exempt else "allowed"
    return [
        _standing(family, record)._replace(real_money=real_money.get(family, "no: paper only"))
        for family, record in forward_records(database, models).items()
    ]


def imported(database: Database, family: str, trial: Trial, competition: str | None) -> Standing:
    study = find_study(family)
    if type(study).rivals is Study.rivals and not is_listed(database, study, trial):
        return _standing(family, [])  # No close can cover it, and its walk may take minutes.
    try:
        others = evaluate(database, family, trial, competition).others
    except BadInput as lack:
        return Standing(family, 0, f"no evidence. {lack}")
    pairs = others.get(CLOSE) or others.get(KALSHI, [])
    return _standing(family, mean_by_game((pair.game, pair.brier_difference) for pair in pairs))


def _standing(family: str, record: Sequence[float]) -> Standing:
    look = judge(record)
    return Standing(family, len(record), _describe(len(record), look), look, mean_interval(record))


def _describe(games: int, verdict: Look | None) -> str:
    if not games:
        return "no evidence: no game has a closing price"
    coming = next_look(games)
    if not verdict:
        return f"not judged until {coming} games"
    outcome = "cleared" if verdict.cleared else "not cleared"
    return (
        f"{outcome} at {verdict.games} games: {verdict.difference:+.5f}, "
        f"at most {verdict.bound:+.5f} at {CONFIDENCE:.1%}" + (f"; next at {coming}" if coming else "")
    )
