"""Polymarket's open markets on who wins a game."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field, Json, ValidationError
from pydantic.alias_generators import to_camel

from sports.game import Game, GameStatus
from wire.http import Service

HORIZON = timedelta(days=3)
"""Games further off are not asked about: the soccer tag alone has hundreds of events a day."""

_PAGES = 5
_SAME_START = timedelta(minutes=30)

_Price = Annotated[Decimal, Field(gt=0, lt=1)]


class Market(BaseModel):
    """An open one on who wins, with a bid and an ask. They are for its first outcome."""

    model_config = ConfigDict(alias_generator=to_camel)

    game_start_time: Annotated[AwareDatetime, BeforeValidator(lambda text: datetime.fromisoformat(str(text)))]
    outcomes: Json[tuple[str, str]]
    group_item_title: str | None = None
    best_bid: _Price
    best_ask: _Price
    closed: bool

    @property
    def mid(self) -> Decimal:
        return (self.best_bid + self.best_ask) / 2


class _Page(BaseModel):
    events: list[dict[str, Any]]
    next_cursor: str | None = None


class _Event(BaseModel):
    title: str
    markets: list[dict[str, Any]]


def match_prices(
    tag: str,
    read_mids: Callable[[Game, str, Sequence[Market]], Mapping[str, Decimal]],
    service: Service,
    games: Sequence[Game],
) -> dict[str, Mapping[str, Decimal]]:
    """Mids by game id, then by outcome as the forecasts name it. Raises `FeedError`.

    A game is left out unless exactly one event has both its teams and its start. Slugs are not used,
    because a rescheduled game keeps its old date in them.
    """
    now, found = service.network.clock.now(), defaultdict(list)
    coming = [g for g in games if g.status is GameStatus.SCHEDULED and now <= g.start <= now + HORIZON]
    for title, markets in _events(service, tag, [game.start for game in coming]) if coming else ():
        near = [game for game in coming if abs(game.start - markets[0].game_start_time) <= _SAME_START]
        for game in near:
            if mids := read_mids(game, title, markets):
                found[game.id].append(mids)
    return {game: events[0] for game, events in found.items() if len(events) == 1}


def _events(service: Service, tag: str, starts: Sequence[datetime]) -> Iterator[tuple[str, list[Market]]]:
    query: dict[str, str | int] = {
        "tag_slug": tag,
        "closed": "false",
        "limit": 100,
        "start_time_min": f"{min(starts) - _SAME_START:%Y-%m-%dT%H:%M:%SZ}",
        "start_time_max": f"{max(starts) + _SAME_START:%Y-%m-%dT%H:%M:%SZ}",
    }
    for _ in range(_PAGES):
        page = service.read(_Page, "/events/keyset", query)
        for raw in page.events:
            with suppress(ValidationError):
                event = _Event.model_validate(raw)
                if markets := list(_moneylines(event)):
                    yield event.title, markets
        if page.next_cursor in (None, "", query.get("after_cursor")):
            return
        query["after_cursor"] = str(page.next_cursor)


def _moneylines(event: _Event) -> Iterator[Market]:
    for raw in event.markets:
        if raw.get("sportsMarketType") == "moneyline":
            with suppress(ValidationError):
                market = Market.model_validate(raw)
                if not market.closed and market.best_bid <= market.best_ask:
                    yield market
