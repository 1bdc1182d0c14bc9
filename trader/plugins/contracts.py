"""What a sport and a family must provide. The tick knows nothing else of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Protocol

from markets.contract import Contract, Link
from markets.skips import Skip
from sports.game import Contest, Game, LeagueSeason
from strategy.forecast import Forecast
from trader.plugins.study import AnyStudy
from wire.errors import BadInput


@dataclass(frozen=True)
class Schedule:
    games: Sequence[Game]
    """From a few days back to the last day that can have contracts, each game once."""
    unreadable: Mapping[str, Skip] = field(default_factory=dict)
    """By game id. One bad game does not spoil the rest."""
    seasons: Sequence[LeagueSeason] = ()

    @property
    def contests(self) -> list[Contest]:
        return [*self.games, *self.seasons]

    def excuses(self, contract: Contract) -> bool:
        """Whether it is right that no game here matches the contract, as for an exhibition."""
        return False


@dataclass(frozen=True)
class Progress:
    """How far the ratings have caught up."""

    done: int = 0
    total: int = 0
    lacking: str = ""
    """Which results the feeds should have given and have not. It fails the tick."""

    @property
    def behind(self) -> bool:
        return self.done < self.total


class Family(Protocol):
    """One kind of bet, priced by one frozen model.

    Register the class in `registry.FAMILIES`. Its sport makes an instance for the tick, and research asks
    the class for its `study`.
    """

    name: str
    model: str
    """A name that changes with anything that can change a forecast. See `modelfile.model_name`."""
    relist: timedelta
    """How long a listing of its contracts may be reused. Books are always fetched afresh."""

    @property
    def series(self) -> Sequence[str]:
        """The Kalshi series that list it. None do for a model that is only shown."""

    def link(self, contracts: Sequence[Contract], schedule: Schedule) -> Mapping[str, Link | Skip]:
        """By ticker, for every contract."""

    def forecast(self, game: Contest) -> Mapping[str, Forecast | Skip]:
        """By `Link.bet`, for any contest of the schedule. Empty if it has no bet on it. No network."""

    @classmethod
    def study(cls) -> AnyStudy:
        """Import research code in here, so that a tick never loads it and no fingerprint covers it."""


class Sport(Protocol):
    """It is made as `Sport(settings, network, database)`.

    It lasts for many ticks, but another process may tick in between: the database holds its truth.
    """

    name: str
    families: Sequence[Family]
    futures_series: Sequence[str]
    """The Kalshi series of its season futures, which no model may trade with real money."""

    def schedule(self) -> Schedule:
        """Fetch it afresh, or raise `FeedError`. Stores nothing."""

    def advance(self, schedule: Schedule, until: datetime) -> Progress:
        """Load the stored ratings and apply finished games, saving as it goes, until done or `until`.

        The caller holds the lock, unless `until` has passed: then it only loads, and stores nothing.
        """

    def objection(self, game: Contest) -> Skip | None:
        """Why this game must not be traded although it may have a forecast."""

    def refresh(self) -> None:
        """The heavy work of the day, such as refits. Called with the lock held, after `advance`."""


def models_of(sports: Iterable[Sport]) -> dict[str, str]:
    """Each family's `model`, by its name."""
    models: dict[str, str] = {}
    for sport in sports:
        for family in sport.families:
            if family.name in models:
                raise BadInput(f"Two families are named {family.name}. Rename the one in {sport.name}.")
            models[family.name] = family.model
    return models
