"""What the archive's games at neutral grounds say of the edge of the side that is listed as at home.

    python -m benchmarks.evidence.neutral_grounds sqlite:///research.db

It needs Retrosheet's seasons and the international results. Every chance is a walk-forward's.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from datetime import date
from statistics import fmean

import typer

from db.database import Database
from sports.football.records import INTERNATIONAL, Host
from strategy.evaluation.bootstrap import mean_interval
from strategy.evaluation.prediction import Prediction
from trader.football import archive
from trader.plugins.study import Trial, find_study

STUDY = find_study("winner")
MATCH = find_study("match")
TRIAL = Trial(date(2011, 1, 1), date(2025, 12, 31))
RECENT = Trial(date(2024, 1, 1), TRIAL.last)
"""For the nations, whose strengths are fitted again for each day of matches."""
FEW = 10
"""A park in which a club was the home side no more often in a season is not its own."""


def say(title: str, predictions: Sequence[Prediction]) -> None:
    errors = [100 * ((each.actual == 0) - each.pmf[0]) for each in predictions]
    won, forecast = (
        fmean(each.actual == 0 for each in predictions),
        fmean(each.pmf[0] for each in predictions),
    )
    typer.echo(
        f"{title}: {len(predictions):,} games. The home side won {won:.1%}, against a forecast of "
        f"{forecast:.1%}: {mean_interval(errors):+.1f} points"
    )


def main(database_url: str) -> None:
    with closing(Database(database_url)) as database:
        baseball = STUDY.history(database, TRIAL.last, None)
        nations = MATCH.history(database, TRIAL.last, INTERNATIONAL)
        internationals = archive.published(INTERNATIONAL).read(database)
    stays = {
        game.id: (game.matchup.day.year, game.matchup.home.club, game.matchup.park) for game in baseball.games
    }
    counts = Counter(stays.values())
    games = STUDY.walk(baseball, TRIAL)
    say("Baseball, own park", [each for each in games if counts[stays[each.game]] > FEW])
    say("Baseball, another park", [each for each in games if counts[stays[each.game]] <= FEW])
    neutral = {match.id for match in internationals if match.host is Host.NEITHER}
    matches = MATCH.walk(nations, RECENT)
    say("Internationals, hosted", [each for each in matches if each.game not in neutral])
    say("Internationals, neutral", [each for each in matches if each.game in neutral])


if __name__ == "__main__":
    typer.run(main)
