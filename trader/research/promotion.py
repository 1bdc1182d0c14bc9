"""The promotion test in words: each family's forward record, and the same test on imported closes."""

from collections.abc import Sequence
from contextlib import closing

from db.database import Database
from strategy.evaluation.bootstrap import mean_interval
from strategy.evaluation.promotion import CONFIDENCE, judge, next_look
from strategy.evaluation.scoring import brier_differences
from strategy.rule.config import load_rule
from trader.engine.session import USER_MODELS
from trader.plugins.contracts import Sport, models_of
from trader.plugins.registry import SPORTS, load
from trader.plugins.study import CLOSE, Trial
from trader.research.evaluation import KALSHI, evaluate
from trader.risk.promotion import forward_records, live_families, needs_no_promotion
from trader.settings import Settings
from wire.clock import SystemClock
from wire.errors import BadInput
from wire.http import Network

Row = tuple[str, int, str, str]


def forward(settings: Settings, database: Database) -> list[Row]:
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
        (family, len(record), describe(record), real_money.get(family, "no: paper only"))
        for family, record in forward_records(database, models).items()
    ]


def imported(database: Database, family: str, trial: Trial, competition: str | None) -> Row:
    try:
        others = evaluate(database, family, trial, competition).others
    except BadInput as lack:
        return family, 0, f"no evidence. {lack}", ""
    record = brier_differences(others.get(CLOSE) or others.get(KALSHI, []))
    return family, len(record), describe(record), f"{whole:+.5f}" if (whole := mean_interval(record)) else ""


def describe(record: Sequence[float]) -> str:
    if not record:
        return "no evidence: no game has a closing price"
    coming = next_look(len(record))
    if not (verdict := judge(record)):
        return f"not judged until {coming} games"
    outcome = "cleared" if verdict.cleared else "not cleared"
    return (
        f"{outcome} at {verdict.games} games: {verdict.difference:+.5f}, "
        f"at most {verdict.bound:+.5f} at {CONFIDENCE:.1%}" + (f"; next at {coming}" if coming else "")
    )
