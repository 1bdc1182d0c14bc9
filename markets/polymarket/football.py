"""Each of a football match's three outcomes is a yes-or-no market of its own."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial

from markets.polymarket.events import Market, match_prices
from sports.football import names
from sports.football.competitions import COMPETITIONS
from sports.football.outcomes import DRAW
from sports.football.records import Fixture
from sports.game import Game


def _mids(game: Game, title: str, markets: Sequence[Market]) -> dict[str, Decimal]:
    if not isinstance(game, Fixture):
        return {}
    ours: Callable[[str], str] = partial(names.standard, COMPETITIONS[game.competition].pool)
    outcomes = {ours(side): side for side in (game.home, game.away)}
    if set(map(ours, title.split(" vs. "))) != outcomes.keys():
        return {}
    outcomes[f"Draw ({title})"] = DRAW
    named = (
        (ours(market.group_item_title or ""), market)
        for market in markets
        if market.outcomes == ("Yes", "No")
    )
    return {outcomes[name]: market.mid for name, market in named if name in outcomes}


prices = partial(match_prices, "soccer", _mids)
