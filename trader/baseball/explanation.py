"""Why the winner model says what it does: each side's terms, and the players behind them."""

from collections.abc import Iterable, Mapping
from math import log

from sports.baseball.records import Matchup, Team
from strategy.baseball.features import Attack, Features
from strategy.baseball.method import GROUNDERS, TURNS
from strategy.baseball.ratings import Ratings
from strategy.baseball.winner import WinnerModel
from strategy.forecast import Explanation, Rating, Term

_BATTING = "runs a game above average, if all nine batted like him"
_PITCHING = "runs a game saved against average, if he pitched all of it"
_FIELDING = "runs a game saved on ground balls, if all nine fielded like him"
_CLUB = "runs a game by which results have beaten the players' ratings"


def explain(model: WinnerModel, state: Ratings, matchup: Matchup, names: Mapping[int, str]) -> Explanation:
    """The terms add up in log-odds. Each is given the same share of the chance's distance from a half."""
    features = Features(state, matchup.day.year)
    away, home = features.attacks(matchup)
    chance = model.chance(away, home)
    scale = 0.25 if abs(chance - 0.5) < 1e-9 else (chance - 0.5) / log(chance / (1 - chance))
    weights = Attack(*(scale * weight for weight in model.weights))

    def terms(team: Team, opponent: Team, scored: Attack, allowed: Attack) -> tuple[Term, ...]:
        known = {**(team.roster.names if team.roster else {}), **names}
        order = features.order(team, opponent, matchup.park)
        batters = [(key, features.batter(key, pitches=key == team.starter), order[key]) for key in order]
        starter = _rated(known, -TURNS, [(team.starter or 0, features.pitcher(team.starter).runs, 1)])
        lineup = _rated(known, TURNS, [(key, each.runs, share) for key, each, share in batters])
        fielders = _rated(
            known, -9 * GROUNDERS, [(key, each.fielding, share) for key, each, share in batters]
        )
        relievers = sorted(features.relievers(team), key=lambda row: -row[2])
        bullpen = _rated(known, -TURNS, [(key, each.runs, work) for key, each, work in relievers])
        margin = features.margin(team.club)
        return (
            Term("starter", -weights.starter * allowed.starter, starter, _PITCHING),
            Term("line-up", weights.lineup * scored.lineup, lineup, _BATTING),
            Term("platoon (left or right)", weights.platoon * scored.platoon),
            Term("bullpen", -weights.bullpen * allowed.bullpen, bullpen, _PITCHING),
            Term("fielding", -weights.fielding * allowed.fielding, fielders, _FIELDING),
            Term("club", weights.club * margin, (Rating(team.club, round(margin, 2)),), _CLUB),
            Term("home field", scale * model.home if team is matchup.home else 0),
        )

    return {
        matchup.away.club: terms(matchup.away, matchup.home, away, home),
        matchup.home.club: terms(matchup.home, matchup.away, home, away),
    }


def _rated(
    names: Mapping[int, str], scale: float, players: Iterable[tuple[int, float, float]]
) -> tuple[Rating, ...]:
    """Each player is an id, a rating and a weight. Those who count for under 1% are left out."""
    players = list(players)
    total = sum(weight for _, _, weight in players)
    return tuple(
        Rating(names.get(key, f"MLB player {key}"), round(scale * value, 2), round(weight / total, 2))
        for key, value, weight in players
        if weight >= total / 100
    )
