"""How good a family's forecasts have been: against results, against the close, and when bet on."""

import math
from datetime import date
from itertools import pairwise

import numpy as np
from msgspec import Struct

from strategy.accounting.entries import USERS, Verdict
from strategy.evaluation.promotion import next_look
from strategy.evaluation.scoring import Bin, brier
from trader.reporting.history import SettledHistory
from trader.reporting.rows import (
    MILLION,
    Estimate,
    Rows,
    claimed_edge,
    closing_value,
    mean,
    realised_edge,
)
from trader.risk.promotion import needs_no_promotion

_POINTS = (0, 2, 5, 8, 11, math.inf)
_HOURS = (0, 1, 6, 12, 24, math.inf)
_WEEKS = 16
_LEAST_IN_BIN = 15


class Decile(Struct, frozen=True):
    contracts: int
    forecast: float
    observed: float
    error: float


class Scores(Struct, frozen=True):
    """Brier scores, for each contract that settled yes or no. Lower is better."""

    games: int
    contracts: int
    brier: float | None
    model: float | None
    market: float | None
    difference: Estimate | None
    """These three are on the contracts that have a close: the model's score less the market's."""
    lineups: Estimate | None
    """The confirmed layer's score less the early one's, where there are both."""
    calibration: list[Decile]


class Bucket(Struct, frozen=True):
    label: str
    bets: int
    found: Estimate
    claimed: float | None = None


class Edges(Struct, frozen=True):
    """After fees. Edges are for each contract, and closing-line value is for each bet."""

    by_claim: list[Bucket]
    by_week: list[Bucket]
    closing_value_by_hours: list[Bucket]


class Promotion(Struct, frozen=True):
    family: str
    games: int
    """With a close, under the present model."""
    next_look: int | None
    verdict: Verdict | None
    standing: str


def scores(history: SettledHistory, family: str) -> Scores:
    marks = history.marks(family)
    return history.memo(("scores", family), marks, lambda: _scores(_decided(marks)))


def edges(history: SettledHistory, portfolio: str, family: str) -> Edges:
    results = history.results(portfolio)
    return history.memo(
        ("edges", portfolio, family), results, lambda: _edges(results[results["family"] == family.encode()])
    )


def promotions(history: SettledHistory) -> list[Promotion]:
    """The verdicts are the ledger's, which the tick enforces. None is reached here."""
    models = {adoption.family: adoption.model for adoption in history.protocols}
    return [_promotion(history, family, model) for family, model in models.items()]


def _promotion(history: SettledHistory, family: str, model: str) -> Promotion:
    marks = history.marks(family)

    def count() -> int:
        own = _decided(marks[(marks["model"] == hash(model)) & ~np.isnan(marks["close"])])
        return len(np.unique(own["game"]))

    games = history.memo(("promotion", family, model), marks, count)
    verdict = next((v for v in reversed(history.verdicts) if (v.family, v.model) == (family, model)), None)
    if needs_no_promotion(family, model):
        return Promotion(family, games, None, verdict, "Needs no promotion")
    if family == "futures":
        return Promotion(family, games, None, verdict, "Always on paper")
    is_named = family in history.protocols[-1].rules.get("live_families", ())
    if verdict and verdict.cleared:
        standing = f"Promoted at {verdict.games} games"
        if model.startswith(USERS) and not is_named:
            standing += ", but paper only until the operator names it"
    else:
        standing = "Unproven, but named for real money" if is_named else "Paper only"
        if verdict:
            standing += f": not promoted at {verdict.games} games"
        else:
            standing += ": not judged yet" if games else ": no evidence"
    return Promotion(family, games, next_look(games), verdict, standing)


def _decided(marks: Rows) -> Rows:
    return marks[np.isin(marks["value"], (0, 1))]


def _scores(marks: Rows) -> Scores:
    ours, theirs, early, confirmed = (
        brier(marks[column], marks["value"]) for column in ("chance", "close", "early", "confirmed")
    )
    closed = ~np.isnan(theirs)
    ranked = marks[np.argsort(marks["chance"], kind="stable")]
    count = min(10, len(marks) // _LEAST_IN_BIN)
    bins = [
        Bin(len(rows), float(rows["chance"].mean()), float(rows["value"].mean()))
        for rows in (np.array_split(ranked, count) if count > 1 else ())
    ]
    return Scores(
        games=len(np.unique(marks["game"])),
        contracts=len(marks),
        brier=_average(ours),
        model=_average(ours[closed]),
        market=_average(theirs[closed]),
        difference=mean(ours - theirs, marks["game"]),
        lineups=mean(confirmed - early, marks["game"]),
        calibration=[Decile(*each, each.error) for each in bins],
    )


def _edges(results: Rows) -> Edges:
    # Rounded, or an edge of exactly 5 points could fall in the bucket below.
    points = np.round(100 * (results["expected"] - results["stake"] / MILLION) / results["count"], 6)
    mondays = results["day"] - (results["day"] - 1) % 7
    weeks = {
        "{0.day} {0:%b}".format(date.fromordinal(monday)): results[mondays == monday]
        for monday in np.unique(mondays)[-_WEEKS:].tolist()
    }
    return Edges(
        _realised(_split(results, points, _POINTS)),
        _realised(weeks),
        [
            Bucket(label, int((~np.isnan(rows["close"])).sum()), found)
            for label, rows in _split(results, results["hours"], _HOURS).items()
            if (found := closing_value(rows, after_fees=True))
        ],
    )


def _realised(groups: dict[str, Rows]) -> list[Bucket]:
    return [
        Bucket(label, len(rows), found, claimed_edge(rows))
        for label, rows in groups.items()
        if (found := realised_edge(rows))
    ]


def _split(results: Rows, values: Rows, bounds: tuple[float, ...]) -> dict[str, Rows]:
    place = np.searchsorted(bounds[1:], values, "right")
    labels = [f"{low}\N{EN DASH}{high}" if high < math.inf else f"{low}+" for low, high in pairwise(bounds)]
    return {label: results[place == index] for index, label in enumerate(labels)}


def _average(values: Rows) -> float | None:
    return float(values.mean()) if len(values) else None
