"""The winner model with and without what its second candidate added: signals at the open, and Brier scores.

    python -m benchmarks.evidence.first_candidate sqlite:///research.db

It needs Retrosheet's seasons and the sportsbook lines.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace as amend
from datetime import date
from statistics import fmean
from unittest.mock import patch

import typer
from msgspec.structs import replace

from benchmarks.evidence.early_edge import HELD_OUT, SEASONS, regular_season, say, trade_openers
from benchmarks.evidence.winner_ideas import STUDY, model_folder
from db.database import Database
from sports.baseball.records import Matchup
from strategy.baseball import ratings
from strategy.baseball.method import TURNS
from strategy.baseball.winner import WinnerModel
from strategy.evaluation.prediction import Prediction
from strategy.forecast import Layer
from strategy.modelfile import thaw
from trader.plugins.study import CLOSE, Trial


@contextmanager
def additions_off() -> Iterator[None]:
    """Fielders, openers, pitchers who bat, and twelve line-ups weighed by starter's hand and season."""
    model, walk = thaw("winner", WinnerModel).model, STUDY.walk
    method = replace(
        model.method, fielding_gain=0, longest_start=TURNS, lineup_other_hand=1, lineup_winter_keep=1
    )
    with model_folder(replace(model, method=method)) as folder:

        def walk_without(history: object, trial: Trial) -> Sequence[Prediction]:
            return walk(history, amend(trial, models=folder))

        with (
            patch.object(type(STUDY), "walk", staticmethod(walk_without)),
            patch.object(Matchup, "pitchers_bat", False),
            patch.object(ratings, "LINEUPS_KEPT", 8),
        ):
            yield


def report(title: str, database: Database) -> None:
    past, _, settled = trade_openers(database)
    say(title, regular_season(past, settled["shadow"]))
    history = STUDY.history(database, SEASONS.last, None)
    for layer in Layer:
        games = STUDY.walk(history, Trial(date(HELD_OUT, 1, 1), SEASONS.last, layer))
        closes = STUDY.rivals(database, games)[CLOSE]
        errors = [(1 - each.pmf[each.actual]) ** 2 for each in games if each.key in closes]
        typer.echo(
            f"{title}, {layer}: Brier {fmean(errors):.5f} on {len(errors):,} held-out games with a close"
        )


def main(database_url: str) -> None:
    with closing(Database(database_url)) as database:
        with additions_off():
            report("Without the additions", database)
        report("As shipped", database)


if __name__ == "__main__":
    typer.run(main)
