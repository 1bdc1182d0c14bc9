"""A start's chances, as a forecast under the names that Kalshi's contracts are linked to."""

from markets.kalshi.baseball_strikeouts import at_least
from strategy.baseball.strikeouts.model import StrikeoutModel, distribution, stake
from strategy.baseball.strikeouts.start import Start
from strategy.forecast import Distribution, Forecast

_REMOTE = 0.002
"""The ladder stops where the chance falls below this."""


def price(model: StrikeoutModel, start: Start, pitcher: str) -> Forecast:
    pmf = distribution(model, start)
    tails = ((count, sum(pmf[count:])) for count in range(1, len(pmf)))
    chances = {at_least(pitcher, count): chance for count, chance in tails if chance >= _REMOTE}
    shown = tuple(round(chance, 5) for chance in pmf)
    return Forecast(
        chances=chances,
        layer=start.layer,
        stake=stake(start),
        yes_margin=model.over_margin,
        distributions=(Distribution(f"{pitcher} strikeouts", shown),),
    )
