"""What each term of the runs model is worth, and what others would add.

    python -m benchmarks.evidence.runs_ideas sqlite:///research.db
    python -m benchmarks.evidence.runs_ideas sqlite:///research.db --statcast starts_2023_2024.csv.gz

Each figure is a change in the log score of the total, with a refit before each season. The first command
scores no season later than those that the constants were chosen on. The second asks only about xwOBA.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from typing import TypeAlias

import numpy as np
import typer
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from db.database import Database
from sports.baseball.records import Batting, FinishedGame, Matchup, Result, Team
from strategy.baseball.features import Features
from strategy.baseball.method import TUNED_THROUGH
from strategy.baseball.pregame import before_each
from strategy.baseball.runs.conditions import WRIGLEY_FIELD
from strategy.baseball.runs.fit import regress
from strategy.baseball.runs.mean import Mean
from strategy.baseball.runs.model import TERMS, RunsModel, Sides, read_sides
from strategy.baseball.runs.score import Shape
from strategy.evaluation.bootstrap import mean_interval
from strategy.evaluation.scoring import score
from trader.baseball.research.history import History
from trader.baseball.research.runs import Walk
from trader.plugins.study import Trial, find_study
from wire.table import read_table

TOTAL = find_study("total")
Floats: TypeAlias = NDArray[np.float64]

FIRST = 2014
PARTS = {
    "batters": ("lineup", "platoon"),
    "starter": ("starter",),
    "bullpen": ("bullpen",),
    "fielders": ("fielding",),
    "the other side's attack": ("other_side",),
    "temperature": ("warmth",),
    "wind": ("wind", "wrigley_wind"),
    "Wrigley's own wind": ("wrigley_wind",),
    "umpire": ("umpire",),
    "postseason in the level": ("postseason",),
}
Notes: TypeAlias = Callable[[Batting, Team, Team, Matchup], tuple[Hashable, float]]
"""From one side's batting, that side, the other and the game: whose record it goes on, and what."""


class Start(Struct):
    retro_game_id: str
    is_home: int
    pa: int
    xwoba: float | None


class Bench:
    """The regression's table, with columns for the candidates."""

    def __init__(self, history: History) -> None:
        walk, pitches = Walk(history, RunsModel(weights=())), pitches_by_day(history.games)
        candidates: dict[str, list[Sequence[float]]] = defaultdict(list)
        projected: list[Sequence[float]] = []
        self._levels: list[tuple[float, float]] = []
        for _, matchup, _ in walk.forecasts(Trial(date(history.first_season + 1, 1, 1), date.max)):
            away, home = replace(matchup.away, lineup=()), replace(matchup.home, lineup=())
            sides = read_sides(walk.ratings, walk.conditions, replace(matchup, away=away, home=home))
            self._levels.append(sides[:2])
            projected += sides[2:]
            yesterday = [pitches[matchup.day - timedelta(days)] for days in (1, 2)]
            for batting, fielding in ((matchup.away, matchup.home), (matchup.home, matchup.away)):
                tired, thrown = fatigue(walk, fielding, matchup.day.year, *yesterday)
                for name, value in {
                    "tired relievers": tired,
                    "bullpen's pitches": thrown,
                    "night game": matchup.night,
                    "September": matchup.day.month == 9,
                    "starter's length": Features(walk.ratings, matchup.day.year)
                    .pitcher(fielding.starter)
                    .length,
                    "pitcher bats": batting.starter in batting.lineup,
                }.items():
                    candidates[name].append([value])
        decided = [game.home.runs != game.away.runs for game in walk.examples.games]
        self.games = [game for game, kept in zip(walk.examples.games, decided, strict=True) if kept]
        self.table = walk.examples.table()[np.repeat(decided, 2)]
        self.projected = np.column_stack([self.table[:, :2], projected])
        self.candidates = {name: np.array(rows, float) for name, rows in candidates.items()}
        self.years = np.repeat([game.matchup.day.year for game in self.games], 2)

    def scores(self, table: Floats, first: int) -> Floats:
        """Of each game from the season `first`."""
        scores = []
        for year in range(first, self.years.max() + 1):
            weights, dispersion = regress(table[self.years < year])
            model = RunsModel(weights=weights, shape=Shape(dispersion=dispersion))
            for at, game in enumerate(self.games):
                if game.matchup.day.year == year:
                    sides = Sides(*self._levels[at], *table[2 * at : 2 * at + 2, 2:].tolist())
                    total = model.chances(sides, game.matchup).total
                    scores.append(-score(total, game.away.runs + game.home.runs).log_loss)
        return np.array(scores)


def pitches_by_day(games: Sequence[FinishedGame]) -> dict[date, dict[int, int]]:
    thrown: dict[date, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for game in games:
        for turn in (*game.away.appearances, *game.home.appearances):
            thrown[game.ended][turn.pitcher] += turn.pitches
    return thrown


def fatigue(
    walk: Walk, team: Team, year: int, last: dict[int, int], before: dict[int, int]
) -> Iterator[float]:
    """How much worse the bullpen is without its tired arms, then how many pitches it has lately thrown."""
    features = Features(walk.ratings, year)
    club = walk.ratings.clubs.get(team.club)
    arms = {
        key: work
        for key, work in (club.relievers.items() if club else ())
        if features.pitcher(key).club == team.club and key != team.starter
    }
    rested = {
        key: work * (0.25 if last.get(key, 0) > (0 if key in before else 25) else 0.8 if key in last else 1)
        for key, work in arms.items()
    }
    fresh, usual = (
        sum(work * features.pitcher(key).runs for key, work in each.items()) / (sum(each.values()) or 1)
        for each in (rested, arms)
    )
    yield fresh - usual
    yield sum(last.get(key, 0) + before.get(key, 0) / 2 for key in arms) / 100


def _further(bench: Bench) -> dict[str, Floats]:
    """The candidates that need no ratings."""
    warmth, wind = (bench.table[:, [2 + TERMS.index(term)]] for term in ("warmth", "wind"))
    parks = np.repeat([game.matchup.park for game in bench.games], 2)
    regular = [
        park for park, sides in Counter(parks.tolist()).items() if sides > 500 and park != WRIGLEY_FIELD
    ]

    def record(notes: Notes) -> Floats:
        return _record(bench.games, notes)

    scored = record(lambda side, ours, theirs, game: (ours.club, side.runs))
    allowed = record(lambda side, ours, theirs, game: (theirs.club, side.runs))
    return {
        "temperature squared": warmth**2,
        "a wind weight for every park": wind * (parks[:, None] == regular),
        "umpire by runs": record(lambda side, ours, theirs, game: (game.umpire, side.runs)),
        "clubs' own runs": np.column_stack([scored, allowed]),
        "team defence": record(lambda side, ours, theirs, game: (theirs.club, _hits_above_usual(side))),
    }


def _hits_above_usual(side: Batting) -> float:
    """On balls in play, of which three in ten fall."""
    results = Counter(turn.result for turn in side.appearances)
    hits = results[Result.SINGLE] + results[Result.DOUBLE] + results[Result.TRIPLE]
    return hits - 0.3 * (hits + results[Result.OUT])


def _record(games: Sequence[FinishedGame], notes: Notes) -> Floats:
    """For each side, a running mean from earlier days, net of the league's."""
    league = Mean()
    means: dict[Hashable, Mean] = defaultdict(lambda: Mean(0, 100))

    def noted(game: FinishedGame) -> Iterator[tuple[Hashable, float]]:
        matchup = game.matchup
        yield notes(game.away, matchup.away, matchup.home, matchup)
        yield notes(game.home, matchup.home, matchup.away, matchup)

    def learn(game: FinishedGame) -> None:
        for key, value in noted(game):
            league.add(value, 1000)
            means[key].add(value - league.value, 200)

    known = {game.id: [means[key].value for key, _ in noted(game)] for game in before_each(games, learn)}
    return np.array([known[game.id] for game in games]).ravel()


def _xwoba(games: Sequence[FinishedGame], path: Path) -> Floats:
    """For each side: its own xwOBA against starters, and the opposing starter's, from earlier days."""
    starts = {(start.retro_game_id, start.is_home): start for start in read_table(path, Start)}
    means: dict[str | int | None, Mean] = {}
    known: list[tuple[str | int | None, float]] = []
    columns, today = [], date.min
    for game in games:
        if game.matchup.day > today:
            for key, xwoba in known:
                means[key].add(xwoba, 60)
            known, today = [], game.matchup.day
        matchup = game.matchup
        for batting, fielding in ((matchup.away, matchup.home), (matchup.home, matchup.away)):
            club = means.setdefault(batting.club, Mean(0, 30))
            starter = means.setdefault(fielding.starter, Mean(0, 10))
            columns.append((club.value, starter.value))
            start = starts.get((game.id, int(fielding is matchup.home)))
            if start and start.xwoba is not None and game.ended == today:
                surprise = (start.xwoba - 0.32) * start.pa / 22
                known += [(batting.club, surprise), (fielding.starter, surprise)]
    return np.array(columns)


def report(name: str, with_it: Floats, without: Floats) -> None:
    typer.echo(f"{name}: {mean_interval((1e4 * (with_it - without)).tolist()):+.1f}")


def main(database_url: str, statcast: Path | None = None) -> None:
    with closing(Database(database_url)) as database:
        bench = Bench(TOTAL.history(database, date(2024 if statcast else TUNED_THROUGH, 12, 31), None))
    first = 2024 if statcast else FIRST
    whole = bench.scores(bench.table, first)
    typer.echo(f"Log score {whole.mean():.4f} on {len(whole):,} games. Change from each part, x 10,000:")
    if statcast:
        club, starter = _xwoba(bench.games, statcast).T
        for name, column in (("the club's xwOBA", club), ("the starter's xwOBA", starter)):
            report(name, bench.scores(np.column_stack([bench.table, column]), first), whole)
        return
    for name, terms in PARTS.items():
        lacking = np.delete(bench.table, [2 + TERMS.index(term) for term in terms], axis=1)
        report(name, whole, bench.scores(lacking, first))
    report("posted line-ups", whole, bench.scores(bench.projected, first))
    for name, columns in (bench.candidates | _further(bench)).items():
        added = np.column_stack([bench.table, columns])
        report(f"{name} (not in the model)", bench.scores(added, first), whole)


if __name__ == "__main__":
    typer.run(main)
