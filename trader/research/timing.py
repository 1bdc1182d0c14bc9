"""When to trade: how far the market later moves toward the model, by hours to the start."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from markets.money import ONE, ZERO, Dollars
from strategy.evaluation.bootstrap import Interval, ratio_interval
from strategy.rule.config import RuleConfig
from strategy.rule.opportunity import good_mid
from trader.research.past_markets import PastMarkets
from trader.research.quotes import Quote
from trader.research.record import HOURS, Record, summarise
from trader.research.replay import replay

THRESHOLDS = tuple(Decimal(points) / 1000 for points in range(0, 35, 5))
FEWEST_CLOSES = 20
PORTFOLIO = "early"


class Pull(NamedTuple):
    hours: tuple[int, int]
    share: Interval | None
    """Of the gap from the mid to the model, the part that the market's last mid has closed."""

    @property
    def weight(self) -> Decimal:
        """None at all, unless it is beyond luck."""
        return min(ONE, Decimal(f"{self.share.estimate:.2f}")) if self.share and self.share.low > 0 else ZERO


def pulls(past: PastMarkets, quotes: Sequence[Quote], rule: RuleConfig) -> list[Pull]:
    """Least squares through the origin. In each band a game counts once, however often it was quoted."""
    moves, found = list(_moves(past, quotes, rule)), []
    for low, high in pairwise(HOURS):
        band = [(game, gap, move) for hours, game, gap, move in moves if low <= hours < high and gap]
        games = [game for game, _, _ in band]
        times = Counter(games)
        products = [gap * move / times[game] for game, gap, move in band]
        squares = [gap * gap / times[game] for game, gap, _ in band]
        found.append(Pull((low, high), ratio_interval(products, squares, games)))
    return found


def try_thresholds(
    past: PastMarkets,
    quotes: Sequence[Quote],
    rule: RuleConfig,
    fitted: Sequence[Pull],
    bankroll: Dollars,
) -> dict[Decimal, Record]:
    """A replay of the early portfolio under these weights, at each threshold."""
    weights = tuple((Decimal(pull.hours[0]), pull.weight) for pull in fitted)
    records = {}
    for threshold in THRESHOLDS:
        config = rule.portfolios[PORTFOLIO].model_copy(update={"weights": weights, "min_edge": threshold})
        tried = RuleConfig(**{**dict(rule), "portfolios": {**rule.portfolios, PORTFOLIO: config}})
        records[threshold] = summarise(
            replay(past, quotes, tried, [PORTFOLIO], bankroll).settled[PORTFOLIO], bankroll
        )
    return records


def best_threshold(records: dict[Decimal, Record]) -> Decimal | None:
    """The highest of those that surely gain most in all on the close, after fees. Profit is mostly noise."""
    floors = {
        threshold: value.low * value.games
        for threshold, record in records.items()
        if (value := record.net_closing_value) and value.low is not None and value.games >= FEWEST_CLOSES
    }
    return max(floors, key=lambda threshold: (floors[threshold], threshold), default=None)


def _moves(
    past: PastMarkets, quotes: Sequence[Quote], rule: RuleConfig
) -> Iterator[tuple[float, str, float, float]]:
    """For each good quote before the last: hours to start, game, model less mid, and last mid less mid."""
    last_mids = past.last_mids(quotes, rule)
    for quote in quotes:
        last_at, last = last_mids.get(quote.ticker, (quote.at, ZERO))
        if quote.at >= last_at or not (mid := good_mid(quote.book(), rule)):
            continue
        bet = past.bets[quote.ticker]
        ahead = bet.game.start - quote.at
        forecast = bet.hindcasts.at(bet, quote.at) if ahead < bet.timetable.horizon else None
        outcome = next(link.yes for contract, link in bet.markets if contract.ticker == quote.ticker)
        if forecast and outcome in forecast.chances:
            hours = ahead.total_seconds() / 3600
            yield hours, bet.game.id, forecast.chances[outcome] - float(mid), float(last - mid)
