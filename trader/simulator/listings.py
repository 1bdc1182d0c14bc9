"""The contracts of a generated game, and a market that prices them from their true chances."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from math import comb, exp, sqrt
from random import Random
from statistics import fmean

from markets.book import Book, Level
from markets.contract import Contract
from markets.kalshi.baseball import WINNER_SERIES
from markets.kalshi.baseball_runs import SPREAD_SERIES, TOTAL_SERIES
from markets.kalshi.baseball_strikeouts import STRIKEOUT_SERIES
from sports.baseball.clubs import BY_ABBREVIATION
from sports.baseball.records import FinishedGame, Result
from strategy.baseball.runs.score import Shape, final_score
from trader.simulator.game_generator import STRIKEOUT_SHARE, Roster, home_chance, run_chances
from trader.simulator.mlb import LeagueGame

_CLOSING_ERROR, _ERROR_A_DAY_OUT = 0.005, 0.025
"""Standard deviations. Real prices move about two cents in their last day."""
_TOTALS, _MARGIN, _STRIKEOUTS = (8, 10), 2, (4, 6, 8)
"""Kalshi lists about eleven totals, three margins and seven strikeout rungs. A few keep the demo quick."""


@dataclass(frozen=True)
class Listed:
    contract: Contract
    chance: float
    """The true chance of YES."""
    pays: Callable[[FinishedGame], bool]
    lean: int = 1
    """Which way the market's error on this series moves this contract's price."""


def contract(series: str, game: LeagueGame, outcome: str, label: str, least: int | None = None) -> Contract:
    """`least` is the lowest count that pays, on a ladder."""
    event = f"{series}-{game.kalshi_code}"
    return Contract(
        ticker=f"{event}-{outcome}",
        event=event,
        series=series,
        label=label,
        title=f"{game.matchup.away.club} at {game.matchup.home.club}",
        strike=None if least is None else least - Decimal("0.5"),
        strike_type="" if least is None else "greater",
    )


def winners(game: LeagueGame, away: Roster, home: Roster) -> Iterator[Listed]:
    chance = home_chance(away, home)
    visitors, hosts = (
        contract(WINNER_SERIES, game, team.club, BY_ABBREVIATION[team.club].name)
        for team in (game.matchup.away, game.matchup.home)
    )
    yield Listed(visitors, 1 - chance, partial(_wins_by, 1, -1), lean=-1)
    yield Listed(hosts, chance, partial(_wins_by, 1, 1))


def run_ladders(game: LeagueGame, away: Roster, home: Roster) -> Iterator[Listed]:
    """From each side's true mean and variance. The toy game has no free runner, and no manager."""
    sides = run_chances(away, home)
    dispersion = fmean((_moment(side, 2) - _moment(side, 1) ** 2) / _moment(side, 1) - 1 for side in sides)
    shape = Shape(dispersion=dispersion, level=1, one_run=1)
    score = final_score(_moment(sides[0], 1), _moment(sides[1], 1), shape)
    for least in _TOTALS:
        total = contract(TOTAL_SERIES, game, str(least), f"Over {least - 0.5} runs scored", least)
        yield Listed(total, sum(score.total[least:]), partial(_totals, least))
    # A market that overrates the home side underrates the visitors' run line.
    for team, margins, sign in (game.matchup.away, score.first_by, -1), (game.matchup.home, score.last_by, 1):
        label = f"{team.club} wins by over {_MARGIN - 0.5} runs"
        spread = contract(SPREAD_SERIES, game, f"{team.club}{_MARGIN}", label, _MARGIN)
        yield Listed(spread, sum(margins[_MARGIN:]), partial(_wins_by, _MARGIN, sign), lean=sign)


def strikeout_ladder(game: LeagueGame, away: Roster, home: Roster) -> Iterator[Listed]:
    """The home starter's alone. He lasts whole innings, and faces batters who are taken at their mean."""
    pitcher = home.starter
    share = STRIKEOUT_SHARE * fmean(exp(pitcher.whiffs + batter.whiffs) for batter in away.batters)
    given, surname = pitcher.name.upper().split()
    code = f"{game.matchup.home.club}{given[0]}{surname}{pitcher.id % 100}"
    for least in _STRIKEOUTS:
        rung = contract(STRIKEOUT_SERIES, game, f"{code}-{least}", f"{pitcher.name}: {least}+", least)
        chance = fmean(_binomial_tail(least, 3 * (pitcher.innings + more), share) for more in (-1, 0, 1))
        yield Listed(rung, chance, partial(_strikes_out, least, pitcher.id))


LISTERS = (winners, run_ladders, strikeout_ladder)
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


def _wins_by(least: int, sign: int, played: FinishedGame) -> bool:
    """`sign` is 1 for the home side, and -1 for the visitors."""
    return sign * (played.home.runs - played.away.runs) >= least


def _totals(least: int, played: FinishedGame) -> bool:
    return played.away.runs + played.home.runs >= least


def _strikes_out(least: int, pitcher: int, played: FinishedGame) -> bool:
    faced = (turn for turn in played.away.appearances if turn.pitcher == pitcher)
    return sum(turn.result is Result.STRIKEOUT for turn in faced) >= least


def _binomial_tail(least: int, trials: int, chance: float) -> float:
    return 1 - sum(comb(trials, k) * chance**k * (1 - chance) ** (trials - k) for k in range(least))


def _moment(chances: Sequence[float], power: int) -> float:
    return sum(pow(float(runs), power) * chance for runs, chance in enumerate(chances))
