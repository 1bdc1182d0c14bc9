"""Whether the winner model deserves less trust in a club's first games of a season.

    python -m benchmarks.evidence.first_games sqlite:///research.db

It needs sportsbook lines, and scores no season later than those that the constants were chosen on. The
archive has no rosters. The early layer is the model without one, and the confirmed layer, which knows who
batted, is the most that one could tell it about the line-up.
"""

from collections import Counter
from contextlib import closing

import numpy as np
import statsmodels.api as sm
import typer

from benchmarks.evidence.runs_ideas import Floats
from benchmarks.evidence.winner_ideas import FIRST, LAST, STUDY
from db.database import Database
from strategy.forecast import Layer
from trader.baseball.research.history import History
from trader.plugins.study import CLOSE, OPEN, Trial

STAGES = {"first game": (1, 1), "games 2-3": (2, 3), "games 4-10": (4, 10), "later": (11, 999)}


def game_numbers(history: History) -> dict[str, int]:
    """Each game's place in the season of whichever club has played less."""
    played: Counter[tuple[str, int]] = Counter()
    numbers = {}
    for game in history.games:
        clubs = [(team.club, game.matchup.day.year) for team in (game.matchup.away, game.matchup.home)]
        played.update(clubs)
        numbers[game.id] = min(played[club] for club in clubs)
    return numbers


def slope(outcome: Floats, gap: Floats) -> str:
    fit = sm.OLS(outcome, gap).fit(cov_type="HC1")
    low, high = fit.conf_int()[0]
    return f"{fit.params[0]:.2f} [{low:.2f}, {high:.2f}]"


def main(database_url: str) -> None:
    with closing(Database(database_url)) as database:
        history = STUDY.history(database, LAST, None)
        walks = {layer: STUDY.walk(history, Trial(FIRST, LAST, layer)) for layer in Layer}
        lines = STUDY.rivals(database, walks[Layer.EARLY])
    numbers, opens, closes = game_numbers(history), lines[OPEN], lines[CLOSE]
    typer.echo("Of the model's gap from the opening line, the share borne out by the close, and by results:")
    for layer, predictions in walks.items():
        rows = [
            (numbers[each.game], each.pmf[0], opens[each.key][0], closes[each.key][0], each.actual == 0)
            for each in predictions
            if each.key in opens and each.key in closes
        ]
        for stage, (first, last) in STAGES.items():
            _, ours, opened, closed, won = np.array([row for row in rows if first <= row[0] <= last]).T
            shares = (slope(outcome - opened, ours - opened) for outcome in (closed, won))
            typer.echo(f"{layer}, {stage}, {len(won):,} games: {' and '.join(shares)}")


if __name__ == "__main__":
    typer.run(main)
