"""Where each sport's part in users' models is. A part is imported only when a model needs it."""

from pkgutil import resolve_name
from typing import Any, NamedTuple

from trader.user_models.messages import Declared
from trader.user_models.running import ModelFailed


class Parts(NamedTuple):
    pricer: str
    """A `pricing.Pricer`, for the tick."""
    study: str
    """A `studies.UsersStudy`, for research."""


SHIPPED_SPORTS = {
    "baseball": Parts(
        "trader.user_models.baseball.pricer:BaseballPricer",
        "trader.user_models.baseball.study:BaseballStudy",
    ),
    "football": Parts(
        "trader.user_models.football.pricer:FootballPricer",
        "trader.user_models.football.study:FootballStudy",
    ),
}
_OWN_SPORT = Parts(
    "trader.user_models.own_sport.pricer:OwnSportPricer",
    "trader.user_models.own_sport.study:OwnSportStudy",
)


def pricer_class(declared: Declared) -> Any:
    return resolve_name(_parts(declared).pricer)


def study_class(declared: Declared) -> Any:
    return resolve_name(_parts(declared).study)


def _parts(declared: Declared) -> Parts:
    if declared.series:
        return _OWN_SPORT
    if declared.sport not in SHIPPED_SPORTS:
        raise ModelFailed(
            f"The model {declared.name} has the sport {declared.sport[:40]!r}. "
            f"Set `sport` to {' or '.join(SHIPPED_SPORTS)}, or give a `series` and its games."
        )
    return SHIPPED_SPORTS[declared.sport]
