"""The contracts of a generated game, and a market that prices them from the hidden truth."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import sqrt
from random import Random

from markets.book import Book, Level
from markets.contract import Contract
from markets.kalshi.baseball import WINNER_SERIES
from markets.kalshi.baseball_strikeouts import STRIKEOUT_SERIES
from sports.baseball.clubs import BY_ABBREVIATION
from sports.baseball.records import FinishedGame
from trader.simulator.game_generator import Nine, home_chance
from trader.simulator.mlb import LeagueGame
from trader.simulator.runs import lines
from trader.simulator.strikeouts import rungs

_CLOSING_ERROR, _ERROR_A_DAY_OUT = 0.005, 0.025
"""Standard deviations. Real prices move about two cents in their last day."""


@dataclass(frozen=True)
class Listed:
    contract: Contract
    chance: float
    """The true chance of YES."""
    pays: Callable[[FinishedGame], bool]
    lean: int = 1
    """Which way the market's error on this series moves this contract's price."""


def contract(
    series: str, game: LeagueGame, outcome: str, label: str, strike: Decimal | None = None
) -> Contract:
    event = f"{series}-{game.kalshi_code}"
    return Contract(
        ticker=f"{event}-{outcome}",
        event=event,
        series=series,
        label=label,
        title=f"{game.matchup.away.club} at {game.matchup.home.club}",
        strike=strike,
        strike_type="" if strike is None else "greater",
    )


def _winners(game: LeagueGame, away: Nine, home: Nine) -> Iterator[Listed]:
    chance = home_chance(away, home)
    visitors, hosts = (
        contract(WINNER_SERIES, game, team.club, BY_ABBREVIATION[team.club].name)
        for team in (game.matchup.away, game.matchup.home)
    )
    yield Listed(visitors, 1 - chance, lambda played: played.away.runs > played.home.runs, lean=-1)
    yield Listed(hosts, chance, lambda played: played.home.runs > played.away.runs)


def _runs(game: LeagueGame, away: Nine, home: Nine) -> Iterator[Listed]:
    """A market that overrates the home side underrates the visitors' run line."""
    for line in lines(game.matchup, away, home):
        yield Listed(contract(line.series, game, *line.listing), line.chance, line.pays, lean=line.signs[1])


def _strikeouts(game: LeagueGame, away: Nine, home: Nine) -> Iterator[Listed]:
    """The home starter's alone, which keeps the demo quick."""
    for rung in rungs(game.matchup.home.club, home, away):
        yield Listed(contract(STRIKEOUT_SERIES, game, *rung.listing), rung.chance, rung.pays)


LISTERS: Sequence[Callable[[LeagueGame, Nine, Nine], Iterator[Listed]]] = (_winners, _runs, _strikeouts)
"""Add a family here, and the season lists, quotes and settles its contracts.

Each is called again when a starter is scratched. A contract that it then leaves out, like every contract
of a game that is not played, settles at its last fair price.
"""


def quote(listed: Listed, error: float, hours: float, random: Random) -> Book:
    """A book a cent wide, `error` standard deviations from the truth. It sharpens and deepens by the hour."""
    deviation = _CLOSING_ERROR + (_ERROR_A_DAY_OUT - _CLOSING_ERROR) * sqrt(hours / 24)
    bid = min(93, max(6, int(100 * (listed.chance + listed.lean * error * deviation))))

    def levels(best: int) -> list[Level]:
        size = random.randint(2, 9) * (1 if hours > 6 else 100)
        return [(Decimal(best) / 100, Decimal(size)), (Decimal(best - 5) / 100, Decimal(50 * size))]

    return Book.of(levels(bid), levels(99 - bid))
