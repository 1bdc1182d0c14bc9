"""A baseball game is one market, whose outcomes are the clubs."""

from collections.abc import Sequence
from decimal import Decimal
from functools import partial

from markets.polymarket.events import Market, match_prices
from sports.baseball.clubs import club_named
from sports.game import Game


def _mids(game: Game, title: str, markets: Sequence[Market]) -> dict[str, Decimal]:
    market = markets[0]
    clubs = [club_named(name) or "" for name in market.outcomes]
    if set(clubs) != {game.home, game.away}:
        return {}
    return dict(zip(clubs, (market.mid, 1 - market.mid), strict=True))


prices = partial(match_prices, "mlb", _mids)
