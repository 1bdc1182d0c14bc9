"""The slate: each game to come, with what the model, the market and each portfolio made of it."""

from collections.abc import Collection, Mapping
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from db.state import Document
from markets.book import Book
from markets.contract import Side
from markets.money import Price, Probability, probability
from markets.skips import Reason, Skip
from sports.game import Contest, Game, GameStatus, LeagueSeason
from strategy.forecast import Distribution, Explanation, Forecast, Layer
from strategy.rule.opportunity import Opportunity
from strategy.rule.signal import Decision
from trader.engine.market_data import ListedBet, MarketData, Schedules
from trader.risk.privacy import public_reason


class SlateLine(Struct, frozen=True):
    """One outcome. Where a contract is listed for it, the prices are its YES side's."""

    outcome: str
    chance: Probability | None
    ticker: str | None = None
    bid: Price | None = None
    ask: Price | None = None

    @property
    def mid(self) -> Price | None:
        return None if self.bid is None or self.ask is None else (self.bid + self.ask) / 2


class SlateRoute(Struct, frozen=True):
    """The cheapest way to back an outcome, which may be NO on its opposite."""

    side: Side
    on: str
    """The outcome that the contract's YES pays on."""
    chance: Probability
    ask: Price
    fee: Price


class SlateBet(Struct, frozen=True):
    key: str
    family: str
    name: str
    layer: Layer | None
    lines: list[SlateLine]
    distributions: tuple[Distribution, ...]
    skip: Reason | None
    """Why no portfolio may trade it."""
    decisions: dict[str, Decision]
    """By portfolio key. Empty if there is a `skip`."""
    routes: dict[str, SlateRoute] = {}
    """To the outcomes that the decisions name."""
    explanation: Explanation | None = None
    refused: list[str] = []
    """The tickers of a race that are left out for an implausible edge."""


class SlateGame(Struct, frozen=True):
    id: str
    sport: str
    title: str
    start: datetime
    start_known: bool
    away: str
    home: str
    whole_season: bool
    notes: dict[str, str]
    bets: list[SlateBet]
    as_of: datetime | None = None
    """When it was last priced, if the last tick could not read its league's schedule."""
    entrants: Mapping[str, str] = {}

    @property
    def main(self) -> SlateBet | None:
        """The bet on who wins: that of the sport's first family."""
        return self.bets[0] if self.bets else None

    def decision(self, portfolio: str) -> Decision:
        """What that portfolio made of the main bet."""
        if self.main is None:
            return Decision(Reason.NO_FORECAST)
        if self.main.decisions and portfolio not in self.main.decisions:
            return Decision(Reason.NOT_ITS_FAMILY)
        return self.main.decisions.get(portfolio) or Decision(self.main.skip or Reason.NO_FORECAST)

    def line(self, outcome: str) -> SlateLine | None:
        return (
            next((line for line in self.main.lines if line.outcome == outcome), None) if self.main else None
        )


class Slate(Struct, frozen=True):
    games: list[SlateGame] = []
    unlinked: dict[str, Reason] = {}


SLATE = Document("slate", Slate)
"""As of the last tick. It holds nothing private."""


def make_slate(
    market_data: MarketData,
    opportunities: Mapping[str, Opportunity],
    decisions: Mapping[str, Mapping[str, Decision]],
) -> Slate:
    """`decisions` are by portfolio key, then by bet."""
    by_start = sorted(market_data.schedules.contests.values(), key=_order)
    games = {game.id: _slate_game(game) for game in by_start if game.status is GameStatus.SCHEDULED}
    for key, bet in market_data.bets.items():
        if bet.game.id in games:
            games[bet.game.id].bets.append(
                _slate_bet(key, bet, market_data, opportunities.get(key), decisions)
            )
    return Slate(list(games.values()), {key: skip.reason for key, skip in market_data.skipped.items()})


def with_unread_games(
    slate: Slate,
    last: Slate,
    priced_at: datetime,
    schedules: Schedules,
    failed: Collection[str],
    now: datetime,
) -> Slate:
    """Add the games of the `last` slate that are missing only because their schedule could not be read."""

    def is_unread(game: SlateGame) -> bool:
        if game.id in schedules.contests or game.start <= now:
            return False
        # A tick that could not load its models has no sports at all.
        return f"{game.sport} schedule" in failed or not schedules.sports

    kept = [
        replace(
            game,
            as_of=game.as_of or priced_at,
            bets=[replace(bet, skip=Reason.NO_SCHEDULE, decisions={}, routes={}) for bet in game.bets],
        )
        for game in filter(is_unread, last.games)
    ]
    return replace(slate, games=sorted([*slate.games, *kept], key=lambda game: game.start))


def _slate_bet(
    key: str,
    bet: ListedBet,
    market_data: MarketData,
    opportunity: Opportunity | None,
    decisions: Mapping[str, Mapping[str, Decision]],
) -> SlateBet:
    forecast = None if isinstance(bet.forecast, Skip) else bet.forecast
    unlisted = bet.forecast.reason if isinstance(bet.forecast, Skip) else market_data.why_unlisted(bet)
    skip = opportunity.skip if opportunity else unlisted
    made = {name: _public(each[key]) for name, each in decisions.items() if key in each and not skip}
    return SlateBet(
        key=key,
        family=bet.family.name,
        name=bet.name,
        layer=forecast.layer if forecast else None,
        lines=_lines(bet, forecast, market_data),
        distributions=forecast.distributions if forecast else (),
        skip=skip,
        decisions=made,
        routes=_routes(bet, opportunity, {each.outcome for each in made.values()}) if opportunity else {},
        explanation=forecast.explanation if forecast else None,
        refused=sorted(opportunity.refused) if opportunity else [],
    )


def _routes(
    bet: ListedBet, opportunity: Opportunity, outcomes: Collection[str | None]
) -> dict[str, SlateRoute]:
    on = {contract.ticker: link.yes for contract, link in bet.links}
    cheapest = {}
    for route in sorted(opportunity.routes, key=lambda route: route.cost, reverse=True):
        if route.outcome in outcomes and not route.flaw and (ask := route.book.ask(route.side)):
            cheapest[route.outcome] = SlateRoute(
                route.side, on[route.contract.ticker], route.probability, ask, route.cost - ask
            )
    return cheapest


def _order(game: Contest) -> tuple[datetime, int, str]:
    return game.start, game.number if isinstance(game, Game) else 0, game.id


def _slate_game(game: Contest) -> SlateGame:
    away, home = (game.away, game.home) if isinstance(game, Game) else ("", game.title)
    return SlateGame(
        id=game.id,
        sport=game.sport,
        title=game.title,
        start=game.start,
        start_known=game.start_known,
        away=away,
        home=home,
        whole_season=isinstance(game, LeagueSeason),
        notes=dict(game.notes()),
        bets=[],
        entrants=game.entrants if isinstance(game, LeagueSeason) else {},
    )


def _public(decision: Decision) -> Decision:
    return Decision(decision.reason and public_reason(decision.reason), decision.outcome, decision.edge)


def _lines(bet: ListedBet, forecast: Forecast | None, market_data: MarketData) -> list[SlateLine]:
    chances = forecast.chances if forecast else {}
    listed = {link.yes: contract.ticker for contract, link in bet.links}
    lines = []
    on_who_wins = isinstance(bet.game, Game) and bet.game.home in chances
    # A ladder has a chance for every conceivable strike, and its distribution shows them better.
    is_ladder = forecast and forecast.distributions and not on_who_wins
    for outcome in dict.fromkeys(each for each in (*chances, *listed) if each in listed or not is_ladder):
        ticker = listed.get(outcome)
        book = market_data.books.get(ticker or "")
        top = (book.bid(Side.YES), book.ask(Side.YES)) if isinstance(book, Book) else (None, None)
        lines.append(
            SlateLine(outcome, probability(chances[outcome]) if outcome in chances else None, ticker, *top)
        )
    return lines
