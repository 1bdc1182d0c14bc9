"""What is known of a league, or of the nations, before a day's matches, and of one match in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from msgspec import Struct, field

from sports.football.records import Host
from strategy.football.grid import Grid, Rates
from strategy.football.model import Method
from strategy.football.squads import Squad, rescale
from strategy.football.strengths import Strengths
from strategy.football.tallies import Tally
from strategy.forecast import Layer

_SQUAD_LAG = timedelta(days=21)


class Features(Struct, frozen=True):
    strengths: Strengths
    corners: Tally = field(default_factory=Tally)
    cards: Tally = field(default_factory=Tally)
    squads: dict[str, Squad] = {}

    def squad(self, club: str) -> Squad:
        """Empty if the players' file has fallen behind the club's results."""
        squad, team = self.squads.get(club), self.strengths.teams.get(club)
        return squad if squad and team and team.last - squad.last <= _SQUAD_LAG else Squad()


@dataclass(frozen=True)
class Preview:
    """All that any family needs to forecast a match. Sides have our own names."""

    method: Method
    features: Features
    home: str
    away: str
    rates: Rates
    layer: Layer
    elevens: tuple[Sequence[str], Sequence[str]]

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.rates)

    @cached_property
    def first_half(self) -> Grid:
        share = self.method.first_half
        return Grid(self.rates.scaled(share, share))


def preview(
    method: Method,
    features: Features,
    home: str,
    away: str,
    host: Host,
    elevens: tuple[Sequence[str], Sequence[str]] | None = None,
) -> Preview | None:
    """None if a side has no strength. It is confirmed only if both elevens are posted and known."""
    rates = features.strengths.rates(home, away, host)
    if rates is None:
        return None
    if elevens:
        first, second = features.squad(home).selection(elevens[0]), features.squad(away).selection(elevens[1])
        if first and second:
            rates = rescale(rates, first, second, method.elevens)
            return Preview(method, features, home, away, rates, Layer.CONFIRMED, elevens)
    return Preview(method, features, home, away, rates, Layer.EARLY, ((), ()))
