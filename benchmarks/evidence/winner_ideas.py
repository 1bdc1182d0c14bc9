"""What each part of the winner model is worth: the walk-forward again, with that part switched off.

    python -m benchmarks.evidence.winner_ideas sqlite:///research.db

It scores no season later than those that the constants were chosen on.
"""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from unittest.mock import patch

import typer
from msgspec.structs import replace

from db.database import Database
from sports.baseball.records import Matchup
from strategy.baseball.method import TUNED_THROUGH, TURNS, Method
from strategy.baseball.winner import WinnerModel
from strategy.evaluation.bootstrap import mean_interval
from strategy.forecast import Layer
from strategy.modelfile import FROZEN, freeze, thaw
from trader.baseball.research.history import History
from trader.plugins.study import Trial, find_study

STUDY = find_study("winner")
FIRST, LAST = date(2014, 1, 1), date(TUNED_THROUGH, 12, 31)
RUN_VALUES = (0.0, -0.01, 0.58, 0.44, 0.6, 0.73, 1.03, 1.31, 1.67, 0.6)
"""What each result is worth in the game, above an out."""


def without(method: Method) -> dict[str, Method]:
    def both(**changes: object) -> Method:
        return replace(
            method, batting=replace(method.batting, **changes), pitching=replace(method.pitching, **changes)
        )

    return {
        "results valued by what they predict": both(results=RUN_VALUES, contacts=(0.0,) * 6),
        "contact types": both(contacts=(0.0,) * 6),
        "shrinkage": both(prior=20),
        "decay": both(memory=1e9, winter_doubt=0),
        "ageing": both(ageing=0),
        "priors for newcomers": replace(both(newcomer=0), new_reliever=0),
        "opponent adjustment": both(opponent=0),
        "park adjustment": both(park=0),
        "platoon effects": replace(method, same_hand=(0, 0), split_gain=0),
        "a pitcher's own split": replace(method, split_gain=0),
        "batting slot": replace(method, slot=0),
        "starter's length": replace(method, length_gain=0),
        "close and late work": replace(method, close_and_late=1),
        "club margin": replace(method, club_gain=0),
        "carry-over of bullpen and club": replace(method, bullpen_winter_keep=0, club_winter_keep=0),
        "fielders on ground balls": replace(method, fielding_gain=0),
        "openers": replace(method, longest_start=TURNS),
    }


def without_early(method: Method) -> dict[str, Method]:
    return {
        "line-ups projected against the starter's hand": replace(method, lineup_other_hand=1),
        "last season's line-ups counted for little": replace(method, lineup_winter_keep=1),
    }


@contextmanager
def model_folder(model: WinnerModel) -> Iterator[Path]:
    """The shipped files, with this winner model among them."""
    with TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(FROZEN, Path(scratch) / "models"))
        (folder / "winner.json").write_bytes(freeze(model))
        yield folder


def errors(history: History, model: WinnerModel, layer: Layer) -> list[float]:
    with model_folder(model) as folder:
        predictions = STUDY.walk(history, Trial(FIRST, LAST, layer, models=folder))
    return [(1 - prediction.pmf[prediction.actual]) ** 2 for prediction in predictions]


def report(history: History, model: WinnerModel, layer: Layer, variants: dict[str, Method]) -> None:
    whole = errors(history, model, layer)

    def say(part: str, method: Method) -> None:
        lacking = errors(history, replace(model, method=method), layer)
        change = mean_interval([1e5 * (ours - theirs) for ours, theirs in zip(whole, lacking, strict=True)])
        typer.echo(f"{part}: {change:+.0f}")

    typer.echo(f"{layer}: Brier {fmean(whole):.5f} on {len(whole):,} games. Change from each, x 100,000:")
    for part, method in variants.items():
        say(part, method)
    with patch.object(Matchup, "pitchers_bat", False):
        say("allowing for pitchers who bat", model.method)


def main(database_url: str) -> None:
    with closing(Database(database_url)) as database:
        history = STUDY.history(database, LAST, None)
    model = thaw("winner", WinnerModel).model
    report(history, model, Layer.CONFIRMED, without(model.method))
    report(history, model, Layer.EARLY, without_early(model.method))


if __name__ == "__main__":
    typer.run(main)
