"""What the winner model would gain from ideas that it leaves out.

    python -m benchmarks.evidence.winner_additions sqlite:///research.db

Each is the home side's value less the visitors', added to the walk-forward's log-odds with a weight learned
on earlier seasons. It scores no season later than those that the constants were chosen on.
"""

from collections import defaultdict
from contextlib import closing
from datetime import date, timedelta

import numpy as np
import statsmodels.api as sm
import typer
from scipy.special import expit, logit

from benchmarks.evidence.runs_ideas import Floats, fatigue, pitches_by_day
from benchmarks.evidence.winner_ideas import FIRST, LAST
from db.database import Database
from sports.baseball.records import FinishedGame, Matchup, Result, Team
from strategy.baseball.features import Features
from strategy.baseball.pregame import before_each
from strategy.baseball.runs.model import RunsModel
from strategy.evaluation.bootstrap import mean_interval
from trader.baseball.research.history import History
from trader.baseball.research.runs import Walk
from trader.plugins.study import Trial, find_study

STUDY = find_study("winner")
TRIAL = Trial(date(FIRST.year - 2, 1, 1), LAST)


class Diary:
    """Who played on each day. Only days before a game are ever looked up."""

    def __init__(self, history: History) -> None:
        self._pitches = pitches_by_day(history.games)
        self._played: dict[tuple[str, date], Matchup] = {}
        self._started: set[tuple[int | None, date]] = set()
        for game in history.games:
            for team in (game.matchup.away, game.matchup.home):
                self._played[team.club, game.matchup.day] = game.matchup
                self._started.add((team.starter, game.ended))

    def values(self, walk: Walk, team: Team, matchup: Matchup) -> dict[str, float]:
        days = [matchup.day - timedelta(back) for back in range(1, 31)]
        tired, thrown = fatigue(walk, team, matchup.day.year, *(self._pitches[day] for day in days[:2]))
        yesterday = self._played.get((team.club, days[0]))
        outing = next((day for day in days if team.starter in self._pitches[day]), None)
        started = (team.starter, outing) in self._started
        return {
            "tired relievers": tired,
            "bullpen's pitches": thrown,
            "club's day off": yesterday is None,
            "change of park overnight": yesterday is not None and yesterday.park != matchup.park,
            "starter on short rest": started and outing in days[:4],
            "starter back from a lay-off": outing not in days[:14],
            "starter last pitched in relief": outing is not None and not started,
        }


class Catchers:
    """Walks less strikeouts by a club's pitchers, beyond their own habit, with each player in the line-up.

    The records have no positions, so a catcher shows only as the player with whom that goes.
    """

    GAIN, PITCHER_GAIN = 0.0001, 0.002
    """For each plate appearance."""

    def __init__(self, history: History) -> None:
        self.before: dict[tuple[str, str], float] = {}
        """By game and club."""
        self._players: dict[int, float] = defaultdict(float)
        self._pitchers: dict[int, float] = defaultdict(lambda: -0.12)
        for game in before_each(history.games, self._update):
            for team in (game.matchup.away, game.matchup.home):
                self.before[game.id, team.club] = self._effect(team)

    def _effect(self, team: Team) -> float:
        return sum(self._players[player] for player in team.lineup)

    def _update(self, game: FinishedGame) -> None:
        for batting, fielding in ((game.away, game.matchup.home), (game.home, game.matchup.away)):
            surprise = -len(batting.appearances) * self._effect(fielding)
            for turn in batting.appearances:
                beyond: float = (turn.result is Result.WALK) - (turn.result is Result.STRIKEOUT)
                beyond -= self._pitchers[turn.pitcher]
                self._pitchers[turn.pitcher] += self.PITCHER_GAIN * beyond
                surprise += beyond
            for player in fielding.lineup:
                self._players[player] += self.GAIN * surprise


def doubts(walk: Walk, team: Team, year: int) -> dict[str, float]:
    """A rating's variance goes as one over its weight."""
    features, club = Features(walk.ratings, year), walk.ratings.clubs[team.club]
    starter, prior = features.pitcher(team.starter), walk.ratings.method.pitching.prior
    bullpen = sum(work * prior / features.pitcher(key).weight for key, work in club.relievers.items())
    return {
        "little-seen starter taken to be worse": prior / starter.weight,
        "little-seen starter's rating trusted less": starter.runs * prior / starter.weight,
        "little-seen relievers taken to be worse": bullpen / sum(club.relievers.values()),
    }


def fitted(odds: Floats, column: Floats, won: Floats, years: Floats) -> Floats:
    """The chances with that column added, from the first season that is scored."""
    chances = expit(odds)
    for year in range(FIRST.year, LAST.year + 1):
        past, now = years < year, years == year
        (weight,) = sm.Logit(won[past], column[past], offset=odds[past]).fit(disp=0).params
        chances[now] = expit(odds[now] + weight * column[now])
    return chances


def main(database_url: str) -> None:
    with closing(Database(database_url)) as database:
        history = STUDY.history(database, LAST, None)
    ours = {prediction.game: prediction.pmf[0] for prediction in STUDY.walk(history, TRIAL)}
    walk, diary, catchers = Walk(history, RunsModel(weights=())), Diary(history), Catchers(history)
    games: list[FinishedGame] = []
    by_runs, columns = [], defaultdict(list)
    for game, matchup, chances in walk.forecasts(TRIAL):
        games.append(game)
        by_runs.append(sum(chances.home_by))
        away, home = (
            diary.values(walk, team, matchup)
            | doubts(walk, team, matchup.day.year)
            | {"catchers": catchers.before[game.id, team.club]}
            for team in (matchup.away, matchup.home)
        )
        for name in home:
            columns[name].append(float(home[name]) - away[name])
    usual, years = np.array([ours[game.id] for game in games]), np.array([g.matchup.day.year for g in games])
    won = np.array([game.home.runs > game.away.runs for game in games], float)
    scored, errors = years >= FIRST.year, (usual - won) ** 2
    typer.echo(f"Brier {errors[scored].mean():.5f} on {scored.sum():,} games. Change from each, x 100,000:")
    rivals = {name: fitted(logit(usual), np.array(column), won, years) for name, column in columns.items()}
    for name, rival in (rivals | {"winner from run distributions": np.array(by_runs)}).items():
        change = 1e5 * ((rival - won) ** 2 - errors)
        typer.echo(f"{name}: {mean_interval(change[scored].tolist()):+.0f}")


if __name__ == "__main__":
    typer.run(main)
