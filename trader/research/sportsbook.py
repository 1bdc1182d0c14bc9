"""Imported sportsbook lines, as if Kalshi had offered them: one contract a game, with one quote."""

from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from db.database import Database
from markets.contract import Contract
from markets.money import CASH_STEP, ONE, ZERO, Count, Price, probability
from trader.plugins.study import CLOSE, OPEN, Trial, find_study
from trader.research.past_markets import Hindcasts, PastBet, PastMarkets, played_game
from trader.research.quotes import Quote
from wire.clock import EASTERN
from wire.errors import BadInput

START = time(19, 5)
"""Lines have no times and the archive has no starts, so every game is put at this time, US Eastern."""
AHEAD = {OPEN: timedelta(hours=21), CLOSE: timedelta(minutes=15)}
"""The open falls on the evening before, while that day's games are still being played."""


class Terms(NamedTuple):
    line: str
    """`OPEN` or `CLOSE`."""
    spread: Price
    depth: Count
    """Contracts on each side."""


def load_lines(
    database: Database, families: Iterable[str], trial: Trial, competition: str | None, terms: Terms
) -> tuple[PastMarkets, list[Quote]]:
    """The quotes are in order of time. Each family is forecast once."""
    past, quotes = PastMarkets(), []
    for family in dict.fromkeys(families):
        study = find_study(family)
        hindcasts = Hindcasts(study, study.history(database, trial.last, competition), trial)
        offered = list(_offer(database, past, family, hindcasts, terms))
        if not offered:
            raise BadInput(
                f"The archive has no sportsbook lines at the {terms.line} for {family} from {trial.first} to "
                f"{trial.last}. `trader data import sportsbook FILE` gives those of winner and total."
            )
        quotes += offered
    return past, sorted(quotes, key=attrgetter("at"))


def _offer(
    database: Database, past: PastMarkets, family: str, hindcasts: Hindcasts, terms: Terms
) -> Iterator[Quote]:
    """Enter a contract in `past` for each game that has a line, and yield its quote."""
    study, first, ahead = hindcasts.study, hindcasts.trial.first, AHEAD[terms.line]
    predictions = hindcasts.walk(*hindcasts.view(first, _start(first), _start(first) - ahead))
    rivals, neutral = study.rivals(database, predictions), study.neutral_games(hindcasts.history)
    lines, closes = rivals.get(terms.line, {}), rivals.get(CLOSE, {})
    for prediction in predictions:
        line, close = lines.get(prediction.key), closes.get(prediction.key)
        if line is None or (offer := study.offer(prediction, line, line)) is None:
            continue
        game = played_game(prediction, _start(prediction.day), neutral)
        ticker = f"{family}-{game.id}".upper()
        paid = ONE if offer.won else ZERO
        contract = Contract(ticker=ticker, event=game.id, series=family, settlement=paid)
        past.enter(PastBet(family, game, offer.link.bet, hindcasts), contract, offer.link)
        if close is not None and (closing := study.offer(prediction, line, close)):
            past.closes[ticker] = probability(closing.chance)
        bid, ask = _prices(probability(offer.chance), terms.spread)
        yield Quote(game.start - ahead, ticker, bid, ask, terms.depth, terms.depth)


@cache
def _start(day: date) -> datetime:
    return datetime.combine(day, START, EASTERN).astimezone(UTC)


@cache
def _prices(fair: Price, spread: Price) -> tuple[Price, Price]:
    """Not rounded to cents, which would hand the model an edge wherever the rounding went its way."""
    half = (spread / 2).quantize(CASH_STEP)
    return max(ZERO, fair - half), min(ONE, fair + half)
