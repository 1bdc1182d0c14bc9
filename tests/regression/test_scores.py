"""Walk-forward scores on real history may not get worse than those in baselines.csv.

A row's figures are what `trader research walk-forward` prints, with baseball synced from 2010.
"""

from contextlib import closing
from datetime import date
from pathlib import Path

import msgspec
import pytest

from db.database import Database
from strategy.evaluation.scoring import average, score
from strategy.forecast import Layer
from tests.archives import fill_baseball, fill_football
from trader.plugins.registry import SPORTS, family_names
from trader.plugins.study import Trial, find_study, predict
from wire.table import read_table

pytestmark = pytest.mark.regression

ROUNDING = 0.00001


class Baseline(msgspec.Struct):
    family: str
    competition: str | None
    layer: Layer
    first: date
    last: date
    forecasts: int
    brier: float
    log_loss: float


BASELINES = list(read_table(Path(__file__).with_name("baselines.csv"), Baseline))


@pytest.fixture(scope="module")
def archive(shared, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("archive")
    last = max(row.last for row in BASELINES if row.family in family_names(["baseball"]))
    with closing(Database(f"sqlite:///{scratch / 'archive.db'}")) as database:
        fill_baseball(database, shared, range(2010, last.year + 1))
        fill_football(database, shared, scratch)
        yield database


@pytest.mark.parametrize("row", BASELINES, ids=lambda row: f"{row.family}-{row.layer}-{row.first.year}")
def test_walk_forward_is_no_worse_than_its_baseline(archive, row):
    study = find_study(row.family)
    history = study.history(archive, row.last, row.competition)
    predictions = predict(study, history, Trial(row.first, row.last, row.layer))
    found = average(score(prediction.pmf, prediction.actual, study.lines) for prediction in predictions)
    assert len(predictions) == row.forecasts, found
    assert found.brier <= row.brier + ROUNDING
    assert found.log_loss <= row.log_loss + ROUNDING


def test_every_family_has_a_baseline():
    assert set(family_names(SPORTS)) <= {row.family for row in BASELINES}
