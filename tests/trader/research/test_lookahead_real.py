"""The look-ahead check on real history, for every family in the registry."""

from contextlib import closing
from datetime import date

import pytest

from db.database import Database
from strategy.forecast import Layer
from tests.archives import fill_baseball, fill_football
from trader.plugins.registry import family_names
from trader.plugins.study import Trial, find_study
from trader.research.lookahead import probe

pytestmark = pytest.mark.slow

# These weeks of 2019 hold doubleheaders, and a game suspended on 19 May and finished on 6 September.
BASEBALL = date(2019, 3, 1), date(2019, 5, 25)
FOOTBALL = date(2023, 2, 1), date(2023, 2, 12)


@pytest.fixture(scope="module")
def archive(shared, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("archive")
    with closing(Database(f"sqlite:///{scratch / 'archive.db'}")) as database:
        fill_baseball(database, shared, (2017, 2018, 2019))
        fill_football(database, shared, scratch)
        yield database


@pytest.mark.parametrize(
    ("family", "trial"),
    [(family, Trial(*BASEBALL)) for family in family_names(["baseball"])]
    + [("winner", Trial(*BASEBALL, Layer.EARLY, lag=1))]
    + [(family, Trial(*FOOTBALL)) for family in family_names(["football"])],
    ids=lambda value: getattr(value, "layer", value),
)
def test_forecast_is_the_same_when_the_future_is_rewritten(archive, family, trial):
    study = find_study(family)
    probes = list(probe(study, study.history(archive, date(trial.last.year, 12, 31), None), trial, games=1))
    assert probes
    assert [(found.kind, found.target.game, found.shift) for found in probes if found.leaked] == []
