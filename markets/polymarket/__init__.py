"""Polymarket's prices on who wins, to show beside Kalshi's. Nothing is traded there, or on them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import timedelta
from decimal import Decimal

from markets.polymarket import baseball, football
from markets.polymarket.events import SAME_START, open_events
from sports.game import Game, GameStatus
from wire.http import Service

HORIZON = timedelta(days=3)
"""Games further off are not asked about: the soccer tag alone has hundreds of events a day."""

_SPORTS = {"baseball": baseball, "football": football}


def prices(service: Service, games: Sequence[Game]) -> Mapping[str, Mapping[str, Decimal]]:
    """Mids by game id, then by outcome as the forecasts name it. Raises `FeedError`.

    A game is left out unless exactly one event has both its teams and its start. Slugs are not used,
    because a rescheduled game keeps its old date in them.
    """
    now, found = service.network.clock.now(), defaultdict(list)
    coming = [
        g
        for g in games
        if g.status is GameStatus.SCHEDULED and not g.whole_season and now <= g.start <= now + HORIZON
    ]
    for sport, reader in _SPORTS.items():
        if own := [game for game in coming if game.sport == sport]:
            for title, markets in open_events(service, reader.TAG, [game.start for game in own]):
                near = [game for game in own if abs(game.start - markets[0].game_start_time) <= SAME_START]
                for game in near:
                    if mids := reader.mids(game, title, markets):
                        found[game.id].append(mids)
    return {game: matches[0] for game, matches in found.items() if len(matches) == 1}
