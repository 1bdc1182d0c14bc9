"""Past bets: Kalshi's settled contracts, tied to the games that a study can forecast."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from msgspec.structs import replace

from db.database import Database
from markets.contract import Contract, Link
from markets.fees import FeeTerms
from markets.money import ONE, Price
from markets.skips import Skip
from sports.game import Game
from strategy.forecast import Forecast
from strategy.offer import good_mid
from strategy.protocol import Protocol
from strategy.research.prediction import Prediction
from strategy.research.scoring import Pair, score_event
from trader.research import markets, quotes
from trader.research.quotes import Quote
from trader.research.study import History, Study

KALSHI = "Kalshi"
LAST_QUOTE = timedelta(hours=3)
"""How old the last quote before the start may be, to be scored as Kalshi's forecast."""
LISTED = timedelta(days=7)
"""Quotes are looked for from this long before a game."""

_FEES = FeeTerms("quadratic", ONE)
_GAME_LENGTH = timedelta(hours=4)


@dataclass(eq=False, slots=True)
class Bet:
    family: str
    game: Game
    name: str
    markets: list[tuple[Contract, Link]] = field(default_factory=list)
    """Each contract as it was while open, but with what it came to pay, and when."""


@dataclass
class Board:
    bets: dict[str, Bet] = field(default_factory=dict)
    """By ticker."""
    unlinked: dict[str, str] = field(default_factory=dict)
    """By ticker, in words."""

    def add(
        self,
        database: Database,
        family: str,
        study: Study[History],
        history: History,
        games: Iterable[Prediction],
    ) -> None:
        listed = [market for series in study.series for market in markets.collection(series).read(database)]
        links = study.link([market.contract for market in listed], history) if listed else {}
        played = {prediction.game: prediction for prediction in games}
        bets: dict[tuple[str, str], Bet] = {}
        for market in listed:
            contract, link = market.contract, links.get(market.contract.ticker)
            if not isinstance(link, Link):
                self.unlinked[contract.ticker] = (
                    link.reason.words if isinstance(link, Skip) else "it is not linked"
                )
            elif not (starts := [start for start in (market.start, link.start) if start]):
                self.unlinked[contract.ticker] = "the start time is not known"
            elif contract.settlement is None:
                self.unlinked[contract.ticker] = "the market has no result"
            elif link.game in played:
                game = _game(played[link.game], min(starts))
                bet = self.bets[contract.ticker] = bets.setdefault(
                    (link.game, link.bet), Bet(family, game, link.bet)
                )
                settled_at = contract.settled_at or game.start + _GAME_LENGTH
                bet.markets.append((replace(contract, active=True, fees=_FEES, settled_at=settled_at), link))
            else:
                self.unlinked[contract.ticker] = "the game is outside the dates"

    def quotes(self, database: Database) -> Iterator[Quote]:
        """The stored quotes of these series, over the time that these games span."""
        starts = [bet.game.start for bet in self.bets.values()]
        series = {ticker.partition("-")[0] for ticker in self.bets}
        return quotes.stored(database, series, min(starts) - LISTED, max(starts)) if starts else iter(())

    def against_kalshi(
        self, seen: Iterable[Quote], predictions: Sequence[Prediction], protocol: Protocol
    ) -> list[Pair]:
        """Each contract's forecast beside its last good mid. Two that mirror each other count once."""
        mids: dict[str, Price | None] = {}
        for quote in seen:
            bet = self.bets.get(quote.ticker)
            if bet and timedelta(0) <= bet.game.start - quote.at <= LAST_QUOTE:
                mids[quote.ticker] = good_mid(quote.book(), protocol) or mids.get(quote.ticker)
        forecasts = by_bet(predictions)
        pairs = {}
        for bet in sorted(dict.fromkeys(self.bets.values()), key=lambda bet: bet.game.start):
            forecast = forecasts.get((bet.game.id, bet.name))
            for contract, link in bet.markets:
                mid, chance = mids.get(contract.ticker), forecast.chances.get(link.yes) if forecast else None
                if mid and chance is not None and contract.settlement in (0, 1):
                    won = contract.settlement == 1
                    pair = Pair(link.game, score_event(chance, won), score_event(float(mid), won))
                    pairs[bet, frozenset((link.yes, link.no))] = pair
        return list(pairs.values())


def by_bet(predictions: Iterable[Prediction]) -> Mapping[tuple[str, str], Forecast]:
    return {(p.game, bet): forecast for p in predictions for bet, forecast in p.forecasts.items()}


def _game(prediction: Prediction, start: datetime) -> Game:
    return Game(
        id=prediction.game,
        sport="",
        day=prediction.day,
        start=start,
        away=prediction.away,
        home=prediction.home,
    )
