"""What each term of the runs model is worth, and what others would add.

    python -m benchmarks.evidence.runs_ideas sqlite:///research.db
    python -m benchmarks.evidence.runs_ideas sqlite:///research.db --statcast starts_2023_2024.csv.gz

Each figure is a change in the log score of the total, with a refit before each season. The first command
scores no season later than those that the constants were chosen on. The second asks only about xwOBA.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from typing import TypeAlias

import numpy as np
import typer
from msgspec import Struct
from numpy.typing import NDArray

from db.database import Database
from sports.baseball.records import FinishedGame, Team
from strategy.baseball.method import TUNED_THROUGH
from strategy.baseball.outlook import Outlook
from strategy.baseball.runs.conditions import Mean
from strategy.baseball.runs.fit import regress
from strategy.baseball.runs.model import TERMS, RunsModel, Sides, read_sides
from strategy.baseball.runs.score import Shape
from strategy.research.bootstrap import mean_interval
from strategy.research.scoring import score
from trader.baseball.studies.history import History
from trader.baseball.studies.runs import TOTAL, Walk
from trader.research.study import Trial
from wire.table import read_table

Floats: TypeAlias = NDArray[np.float64]

FIRST = 2014
PARTS = {
    "batters": ("lineup", "platoon"),
    "starter": ("starter",),
    "bullpen": ("bullpen",),
    "the other side's attack": ("other_side",),
    "temperature": ("warmth",),
    "wind": ("wind", "wrigley_wind"),
    "Wrigley's own wind": ("wrigley_wind",),
    "umpire": ("umpire",),
    "postseason in the level": ("postseason",),
}


class Start(Struct):
    retro_game_id: str
    is_home: int
    pa: int
    xwoba: float | None


class Bench:
    """The regression's table, with columns for the candidates."""

    def __init__(self, history: History) -> None:
        walk, pitches = Walk(history, RunsModel(weights=())), _pitches(history.games)
        candidates = []
        self._levels: list[tuple[float, float]] = []
        for _, matchup, _ in walk.forecasts(Trial(date(history.first_season + 1, 1, 1), date.max)):
            self._levels.append(read_sides(walk.ratings, walk.conditions, matchup)[:2])
            yesterday = [pitches[matchup.day - timedelta(days)] for days in (1, 2)]
            for fielding in (matchup.home, matchup.away):
                candidates.append(tuple(_fatigue(walk, fielding, matchup.day.year, *yesterday)))
        decided = [game.home.runs != game.away.runs for game in walk.examples.games]
        self.games = [game for game, kept in zip(walk.examples.games, decided, strict=True) if kept]
        self.table = walk.examples.table()[np.repeat(decided, 2)]
        self.candidates = np.array(candidates)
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


def _pitches(games: Sequence[FinishedGame]) -> dict[date, dict[int, int]]:
    thrown: dict[date, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for game in games:
        for turn in (*game.away.appearances, *game.home.appearances):
            thrown[game.ended][turn.pitcher] += turn.pitches
    return thrown


def _fatigue(
    walk: Walk, team: Team, year: int, last: dict[int, int], before: dict[int, int]
) -> Iterator[float]:
    """How much worse the bullpen is without its tired arms, then how many pitches it has lately thrown."""
    outlook = Outlook(walk.ratings, year)
    club = walk.ratings.clubs.get(team.club)
    arms = {
        key: work
        for key, work in (club.relievers.items() if club else ())
        if outlook.pitcher(key).club == team.club and key != team.starter
    }
    rested = {
        key: work * (0.25 if last.get(key, 0) > (0 if key in before else 25) else 0.8 if key in last else 1)
        for key, work in arms.items()
    }
    fresh, usual = (
        sum(work * outlook.pitcher(key).runs for key, work in each.items()) / (sum(each.values()) or 1)
        for each in (rested, arms)
    )
    yield fresh - usual
    yield sum(last.get(key, 0) + before.get(key, 0) / 2 for key in arms) / 100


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
    for name, column in zip(("tired relievers", "bullpen's pitches"), bench.candidates.T, strict=True):
        report(
            f"{name} (not in the model)", bench.scores(np.column_stack([bench.table, column]), first), whole
        )


if __name__ == "__main__":
    typer.run(main)
