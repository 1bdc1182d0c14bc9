"""The `strikeouts` family: a ladder on each probable starter's strikeouts."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from functools import lru_cache, partial

from markets.contract import Contract, Link
from markets.kalshi.baseball import link_contracts
from markets.kalshi.baseball_strikeouts import STRIKEOUT_SERIES, at_least, ladder, strikeout_terms
from markets.skips import Skip
from sports.baseball.records import Fixture
from sports.game import Game
from strategy.baseball.strikeouts.model import StrikeoutModel, distribution, stake
from strategy.baseball.strikeouts.start import Start, foresee
from strategy.forecast import Distribution, Forecast
from strategy.modelfile import thaw
from trader.baseball.model_states import EFFECTS, RATINGS, States
from trader.baseball.winner import unpriceable
from trader.plugins.contracts import Schedule

_REMOTE = 0.002
"""The ladder stops where the chance falls below this."""


def price(model: StrikeoutModel, start: Start, pitcher: str) -> Forecast:
    pmf = distribution(model, start)
    tails = ((count, sum(pmf[count:])) for count in range(1, len(pmf)))
    chances = {at_least(pitcher, count): chance for count, chance in tails if chance >= _REMOTE}
    shown = tuple(round(chance, 4) for chance in pmf[: len(chances) + 1])
    return Forecast(
        chances=chances,
        layer=start.layer,
        stake=stake(start),
        yes_margin=model.over_margin,
        distributions=(Distribution(f"{pitcher} strikeouts", shown),),
    )


class Strikeouts:
    name = "strikeouts"
    series = (STRIKEOUT_SERIES,)
    relist = timedelta(0)

    def __init__(self, states: States) -> None:
        self._states = states
        model, checksum = thaw("strikeouts", StrikeoutModel)
        self.model = states.name_model(checksum, [__name__], RATINGS, EFFECTS)
        # What is known of a start changes a few times a day, and a tick comes every minute.
        self._price = lru_cache(maxsize=256)(partial(price, model))

    def link(self, contracts: Sequence[Contract], schedule: Schedule) -> Mapping[str, Link | Skip]:
        return link_contracts(contracts, schedule.games, strikeout_terms)

    def forecast(self, game: Game) -> Mapping[str, Forecast | Skip]:
        if not isinstance(game, Fixture):
            return {}
        matchup, skip = game.matchup, unpriceable(game)
        forecasts: dict[str, Forecast | Skip] = {}
        for team in (matchup.away, matchup.home):
            if team.starter:
                pitcher = game.names.get(team.starter, str(team.starter))
                forecasts[ladder(pitcher, team.club)] = skip or self._price(
                    foresee(self._states[EFFECTS], self._states[RATINGS], matchup, team), pitcher
                )
        return forecasts
