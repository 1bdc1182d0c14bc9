"""Football's matches as a user's model sees them: each with what the shipped model made of it beforehand."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

import msgspec

from sports.football.records import INTERNATIONAL, Appearance, Host, Match
from strategy.football.dixoncoles import NoFit
from strategy.football.features import Features, Preview, preview
from strategy.football.model import Method
from strategy.football.model_state import History, features_before
from trader.api import FinishedGame, Game

TIE = "TIE"
"""The draw, as Kalshi's tickers end."""
FIRST_INTERNATIONALS = date(2010, 1, 1)
"""The results go back to 1872, and each quarter of them takes a fit."""

_HOSTS = {Host.HOME: 1.0, Host.NEITHER: 0.0, Host.AWAY: -1.0}


class Quarter(msgspec.Struct, frozen=True):
    """Three months of one pool's finished matches."""

    origin: str
    """A digest of all that they were worked out from."""
    games: list[FinishedGame]


def to_game(pool: str, tournament: str, day: date, host: Host, match: Preview) -> Game:
    strengths, chances = match.features.strengths, match.grid.outcomes()
    features = {"host": _HOSTS[host]}
    for side, name, goals in (("home", match.home, match.rates.home), ("away", match.away, match.rates.away)):
        features[f"{side}_expected_goals"] = goals
        if team := strengths.teams.get(name, strengths.newcomer):
            features |= {f"{side}_attack": team.attack, f"{side}_leak": team.leak}
    return Game(
        day=day,
        away=match.away,
        home=match.home,
        neutral=host is Host.NEITHER,
        competition=tournament if pool == INTERNATIONAL else pool,
        shipped=chances[0],
        shipped_chances=dict(zip((match.home, TIE, match.away), chances, strict=True)),
        features=features,
    )


def as_forecast(match: Match, found: Preview) -> Game:
    return to_game(match.pool, match.tournament, match.day, match.host, found)


def quarters(method: Method, history: History, model: str = "") -> dict[date, str]:
    """By its first day, the `origin` of each quarter that has matches to learn from."""
    records: dict[date, list[Match | Appearance]] = defaultdict(list)
    for match in history.matches:
        records[_quarter(match.day)].append(match)
    played = set(records)
    for row in history.appearances:
        records[_quarter(row.day)].append(row)
    so_far, origins = hashlib.sha256(msgspec.msgpack.encode((model, method))), {}
    for first in sorted(records):
        so_far.update(msgspec.msgpack.encode(records[first]))
        if first in played and (history.pool != INTERNATIONAL or first >= FIRST_INTERNATIONALS):
            origins[first] = so_far.hexdigest()
    return origins


def work_out(method: Method, history: History, origins: Mapping[date, str]) -> Iterator[tuple[date, Quarter]]:
    """Some of the `quarters`, in order. A match that the shipped model could not forecast is left out.

    A club's strength is that of the match's day. A nation's is that of the quarter's first day, since a fit
    for each day would take minutes.
    """
    wanted: dict[date, dict[date, list[Match]]] = {first: defaultdict(list) for first in origins}
    for match in history.matches:
        if (first := _quarter(match.day)) in wanted:
            wanted[first][first if history.pool == INTERNATIONAL else match.day].append(match)
    known = _known_before(method, history, [day for days in wanted.values() for day in days])
    for first, days in wanted.items():
        games = []
        for matches in days.values():
            if (features := next(known)) is None:
                continue
            for match in matches:
                elevens, goals = history.elevens(match), match.goals
                if found := preview(method, features, match.home, match.away, match.host, elevens):
                    games.append(as_forecast(match, found).finished(away=goals.away, home=goals.home))
        yield first, Quarter(origins[first], games)


def _known_before(method: Method, history: History, days: Sequence[date]) -> Iterator[Features | None]:
    """None where the nations' results are too few to fit, as in the first months of an archive."""
    if history.pool != INTERNATIONAL:
        yield from features_before(method, history, days)
        return
    for day in days:
        try:
            yield from features_before(method, history, [day])
        except NoFit:
            yield None


def _quarter(day: date) -> date:
    return date(day.year, day.month - (day.month - 1) % 3, 1)
