"""A candidate against the frozen model: accepted only if the bootstrap says that it is better."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from db.database import Database
from strategy.evaluation.prediction import Key, Opinion
from strategy.evaluation.scoring import Comparison, Pair, compare, pair_up
from strategy.modelfile import FROZEN, DamagedModel
from trader.plugins.study import AnyStudy, Trial, find_study, predict
from trader.research.sheet import from_csv
from wire.errors import BadInput

FEWEST_GAMES = 100
"""On a handful of games, every resample can agree by luck."""


@dataclass(frozen=True)
class Ruling:
    candidate: Path
    comparison: Comparison
    """The candidate's scores are `ours`."""
    count: bool
    """A count is judged on its whole distribution, by log loss."""
    missing: int

    @property
    def accepted(self) -> bool:
        difference = self.comparison.log_loss if self.count else self.comparison.brier
        return difference is not None and difference.games >= FEWEST_GAMES and difference.high < 0

    def __str__(self) -> str:
        measure = "log loss" if self.count else "Brier score"
        if self.accepted:
            verdict = f"Accepted: the {measure} of {self.candidate} is better, beyond luck."
        elif self.comparison.games < FEWEST_GAMES:
            verdict = f"Rejected: {self.candidate} covers fewer than {FEWEST_GAMES} games."
        else:
            verdict = f"Rejected: the {measure} of {self.candidate} is not shown to be better."
        return verdict + (
            f" It lacks {self.missing:,} of the frozen model's forecasts." if self.missing else ""
        )


def judge_candidates(
    database: Database,
    family: str,
    trial: Trial,
    competition: str | None,
    forecasts: Path | None,
    model: Path | None,
) -> list[Ruling]:
    study = find_study(family)
    history = study.history(database, trial.last, competition)
    frozen = predict(study, history, trial)
    candidates: dict[Path, Mapping[Key, Opinion]] = {}
    if forecasts:
        candidates[forecasts] = from_csv(study, forecasts, frozen)
    if model and not (model.is_file() or any(model.glob("*.json"))) and not model.suffix:
        candidates[model] = _users(database, str(model), study, trial, competition)
    elif model and model.suffix == ".py":
        raise BadInput(f"Set TRADER_PLUGINS={model}, and give --model the name of the model in it.")
    elif model:
        with _beside_frozen(model, study.model_file) as folder:
            candidates[model] = {p.key: p.pmf for p in predict(study, history, replace(trial, models=folder))}
    rulings = []
    for path, opinions in candidates.items():
        pairs = [Pair(game, theirs, ours) for game, ours, theirs in pair_up(frozen, opinions, study.lines)]
        if not pairs:
            raise BadInput(f"{path} names none of the games from {trial.first} to {trial.last}.")
        rulings.append(Ruling(path, compare(pairs), not study.outcomes, len(frozen) - len(pairs)))
    return rulings


def _users(
    database: Database, name: str, rival: AnyStudy, trial: Trial, competition: str | None
) -> dict[Key, Opinion]:
    study = find_study(name)
    if set(study.series) != set(rival.series):
        raise BadInput(f"{name} forecasts other bets. `trader research walk-forward {name}` scores it.")
    return {p.key: p.pmf for p in predict(study, study.history(database, trial.last, competition), trial)}


@contextmanager
def _beside_frozen(model: Path, name: str) -> Iterator[Path]:
    """A folder of the frozen files, with the candidate's in place of theirs."""
    own = model / f"{name}.json" if model.is_dir() else model
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        try:
            for file in (*FROZEN.glob("*.json"), *model.glob("*.json")):
                shutil.copyfile(file, folder / file.name)
            shutil.copyfile(own, folder / f"{name}.json")
        except OSError as error:
            raise BadInput(f"{error.filename} cannot be read: {error.strerror}") from None
        try:
            yield folder
        except DamagedModel as damage:
            raise BadInput(str(damage).replace(str(folder / f"{name}.json"), str(own))) from None
