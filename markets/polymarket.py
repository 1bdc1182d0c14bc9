"""Polymarket's prices on who wins, to show beside Kalshi's. Nothing is traded there, or on them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field, Json, ValidationError
from pydantic.alias_generators import to_camel

from sports.baseball.clubs import club_named
from sports.football import names
from sports.football.competitions import COMPETITIONS
from sports.football.outcomes import DRAW
from sports.football.records import Fixture
from sports.game import Game, GameStatus
from wire.http import Service

HORIZON = timedelta(days=3)
"""Games further off are not asked about: the soccer tag alone has hundreds of events a day."""

_TAGS = {"baseball": "mlb", "football": "soccer"}
_PAGES = 5
_SAME_START = timedelta(minutes=30)

_Price = Annotated[Decimal, Field(gt=0, lt=1)]


class _Market(BaseModel):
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
    for sport, tag in _TAGS.items():
        if own := [game for game in coming if game.sport == sport]:
            for title, markets in _events(service, tag, [game.start for game in own]):
                near = [game for game in own if abs(game.start - markets[0].game_start_time) <= _SAME_START]
                for game in near:
                    if mids := _mids(game, title, markets):
                        found[game.id].append(mids)
    return {game: events[0] for game, events in found.items() if len(events) == 1}


def _events(service: Service, tag: str, starts: Sequence[datetime]) -> Iterator[tuple[str, list[_Market]]]:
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


def _moneylines(event: _Event) -> Iterator[_Market]:
    for raw in event.markets:
        if raw.get("sportsMarketType") == "moneyline":
            with suppress(ValidationError):
                market = _Market.model_validate(raw)
                if not market.closed and market.best_bid <= market.best_ask:
                    yield market


def _mids(game: Game, title: str, markets: Sequence[_Market]) -> dict[str, Decimal]:
    if isinstance(game, Fixture):
        return _football(game, title, markets)
    market = markets[0]
    clubs = [club_named(name) or "" for name in market.outcomes]
    return (
        dict(zip(clubs, (market.mid, 1 - market.mid), strict=True))
        if set(clubs) == {game.home, game.away}
        else {}
    )


def _football(game: Fixture, title: str, markets: Sequence[_Market]) -> dict[str, Decimal]:
    """Each of the three outcomes is a yes-or-no market of its own."""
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
