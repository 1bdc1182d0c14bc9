"""Choosing the frozen method's constants from history, and scoring them on what came later."""

import math
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import product

import numpy as np
from msgspec.structs import astuple, replace
from scipy.optimize import least_squares
from statsmodels.discrete.discrete_model import NegativeBinomial

from sports.football.records import PINNACLE, Market, Match
from strategy.evaluation.scoring import average, score
from strategy.football.clubs import League
from strategy.football.dixoncoles import Vector
from strategy.football.features import Features, preview
from strategy.football.grid import Grid, Rates, outcome
from strategy.football.model import Axis, Clubs, Corners, Elevens, HeldOut, Method, Nations
from strategy.football.model_state import History, features_before, nations
from strategy.football.tallies import corner_terms
from wire.errors import BadInput

WARM_UP = timedelta(days=330)
"""A league's first season only starts the filter off."""
LEAST_MATCHES = 100

_SUPREMACY = Axis(
    noise=0.06, outlier=2.5, base_drift=0.0025, drift=0.004, summer=0.06, form=0.055, form_days=40,
    promoted=-0.4, promoted_spread=0.1, goals=0.007, on_target=0.003, shots=0.007, elasticity=0.6, early=0.6,
)  # fmt: skip
_START = Clubs(
    _SUPREMACY, replace(_SUPREMACY, noise=0.1, base_drift=0.012, promoted=-0.13, goals=0.004, shots=0.004)
)
_NATIONS = [Nations(*values) for values in product((730, 1095, 1460), (0.1, 0.3, 1))]


def train(leagues: Sequence[History], internationals: Sequence[Match]) -> Method:
    later = (m for league in leagues for m in league.matches if m.day >= league.matches[0].day + WARM_UP)
    if sum(bool(match.half and match.corners) for match in later) < LEAST_MATCHES:
        raise BadInput(
            f"A fit needs {LEAST_MATCHES} matches with half-time scores and corners, after a league's first "
            "season. Run `trader data sync` with an earlier --from, or choose a later --to."
        )
    matches = [match for league in leagues for match in league.matches]
    halves = [(sum(match.half), sum(match.goals)) for match in matches if match.half]
    method = Method(
        clubs=_clubs(leagues),
        nations=min(_NATIONS, key=lambda candidate: _nations_loss(candidate, internationals)),
        elevens=Elevens(),
        corners=Corners((), 0),
        first_half=sum(half for half, _ in halves) / sum(whole for _, whole in halves),
        trained=(min(match.day for match in matches), max(match.day for match in matches)),
    )
    return replace(method, elevens=_elevens(method, leagues), corners=_corners(method, leagues))


def held_out(method: Method, league: History, after: date) -> HeldOut | None:
    """None if no later match has Pinnacle's close."""
    closes = [
        (match, odds.chances)
        for match in league.matches
        for odds in match.odds
        if match.day > after and (odds.market, odds.bookmaker, odds.closing) == (Market.MATCH, PINNACLE, True)
    ]
    known = features_before(method, league, (match.day for match, _ in closes))
    days, ours, theirs = [], [], []
    for (match, close), features in zip(closes, known, strict=True):
        if found := preview(method, features, match.home, match.away, match.host, None):
            days.append(match.day)
            ours.append(score(found.grid.outcomes(), outcome(*match.goals)))
            theirs.append(score(close, outcome(*match.goals)))
    if not days:
        return None
    return HeldOut(
        league=league.pool,
        first=days[0],
        last=days[-1],
        matches=len(days),
        brier=round(average(ours).brier, 4),
        close=round(average(theirs).brier, 4),
    )


def _clubs(leagues: Sequence[History]) -> Clubs:
    """The constants that best foresee each match's odds, which are far less noisy than its result."""
    start = np.array([astuple(_START.supremacy), astuple(_START.tempo)])

    def method(logs: Vector) -> Clubs:
        rows = (start * np.exp(logs.reshape(start.shape))).tolist()
        return Clubs(*(Axis(**dict(zip(Axis.__struct_fields__, row, strict=True))) for row in rows))

    def errors(logs: Vector) -> Vector:
        found = []
        for history in leagues:
            league, first = League(method(logs)), history.matches[0].day + WARM_UP
            for match, implied in zip(history.matches, history.implied, strict=True):
                error = league.update(match, implied)
                if implied and match.day >= first:
                    found.append(error)
        # The last terms hold a constant near its start where the data says little about it.
        return np.concatenate([np.ravel(found), 0.1 * logs])

    return method(least_squares(errors, np.zeros(start.size), loss="soft_l1", f_scale=0.2, max_nfev=5).x)


def _nations_loss(method: Nations, matches: Sequence[Match]) -> float:
    """Log loss on the competitive matches of the last six years, refitting twice a year."""
    loss, step = 0.0, timedelta(days=183)
    for day in (matches[-1].day - back * step for back in range(1, 13)):
        strengths = nations(method, matches, day)
        for match in matches:
            if day <= match.day < day + step and match.tournament != "Friendly":
                rates = strengths.rates(match.home, match.away, match.host)
                loss -= math.log(Grid(rates).outcomes()[outcome(*match.goals)]) if rates else 0
    return loss


def _foreseen(method: Method, leagues: Sequence[History]) -> Iterator[tuple[History, int, Features, Rates]]:
    """Each match after the warm-up, by its place in its history, with what was known before it."""
    for history in leagues:
        first = history.matches[0].day + WARM_UP
        for at, features in enumerate(
            features_before(method, history, (match.day for match in history.matches))
        ):
            match = history.matches[at]
            if match.day >= first and (rates := features.strengths.rates(match.home, match.away)):
                yield history, at, features, rates


def _elevens(method: Method, leagues: Sequence[History]) -> Elevens:
    """Closing odds know the elevens, so their distance from the early rates is what the elevens are worth."""
    terms, gaps = [], []
    for history, at, features, rates in _foreseen(method, leagues):
        match, implied = history.matches[at], history.implied[at]
        if implied and (elevens := history.elevens(match)):
            home, away = (
                features.squad(match.home).selection(elevens[0]),
                features.squad(match.away).selection(elevens[1]),
            )
            if home and away:
                terms += [(*home, away.settled), (*away, home.settled)]
                gaps += [math.log(implied.home / rates.home), math.log(implied.away / rates.away)]
    if not terms:
        return Elevens()
    usual = float(np.mean(terms, axis=0)[1])
    threat, own, opposed = np.linalg.lstsq(np.array(terms) - [0, usual, usual], np.array(gaps))[0].tolist()
    return Elevens(threat, own, opposed, usual)


def _corners(method: Method, leagues: Sequence[History]) -> Corners:
    counts, terms, averages = [], [], []
    for history, at, features, rates in _foreseen(method, leagues):
        match = history.matches[at]
        if match.corners and features.corners.total:
            counts.append(sum(match.corners))
            terms.append(corner_terms(features.corners, match.home, match.away, rates))
            averages.append(features.corners.average)
    *coefficients, dispersion = NegativeBinomial(counts, terms, exposure=averages).fit(disp=0).params.tolist()
    return Corners(tuple(coefficients), dispersion)
