"""Past bets: Kalshi's settled contracts, tied to the games that a study can forecast."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property

from msgspec.structs import replace

from db.database import Database
from markets.contract import Contract, Link
from markets.fees import FeeTerms
from markets.money import ONE, Price
from markets.skips import Reason, Skip
from sports.game import Game
from strategy.evaluation.prediction import Prediction
from strategy.forecast import Forecast, Layer
from strategy.rule.config import RuleConfig
from strategy.rule.opportunity import good_mid
from trader.plugins.study import AnyStudy, Timetable, Trial, find_study, predict
from trader.research import markets, quotes
from trader.research.markets import Market
from trader.research.order_flow import OrderFlow
from trader.research.quotes import Quote
from wire.clock import EASTERN, eastern_day
from wire.errors import BadInput

LISTED = timedelta(days=7)
"""A market is open for no longer than this before its game, or after it."""
LAST_QUOTE = timedelta(hours=3)
"""How old the last quote before the start may be, to be taken for the market's last word."""

_FEES = FeeTerms("quadratic_with_maker_fees", ONE)


class Hindcasts:
    """One family's walk-forward forecasts, as they would have stood at any moment before a game."""

    def __init__(self, study: AnyStudy, history: object, trial: Trial) -> None:
        self.study, self.history, self.trial = study, history, trial
        self._walks: dict[tuple[Layer, int], dict[tuple[str, str], Forecast]] = {}

    @cached_property
    def latest(self) -> Sequence[Prediction]:
        """With all that the trial's layer may know."""
        return self.walk(self.trial.layer, 0)

    def at(self, bet: "PastBet", now: datetime) -> Forecast | None:
        return self._forecast(bet, *self.view(bet.game.day, bet.game.start, now))

    def view(self, day: date, start: datetime, now: datetime) -> tuple[Layer, int]:
        """The layer that could be known of a game, and how many days of results could not."""
        lag = max(0, (day - self._first_unfinished_day(now)).days)
        confirmed = not lag and start - now <= self.study.timetable.confirmed
        return self.trial.layer if confirmed else Layer.EARLY, lag

    def next_change(self, bet: "PastBet", now: datetime) -> datetime:
        """`at` gives the same forecast from `now` until just before then."""
        timetable = self.study.timetable
        midnight = datetime.combine(self._first_unfinished_day(now) + timedelta(1), time(), EASTERN)
        results = midnight.astimezone(UTC) + timetable.game_length
        lineups = bet.game.start - timetable.confirmed
        return min(results, lineups) if now < lineups else results

    def last(self, bet: "PastBet") -> Forecast | None:
        """With the results of every day before the game's."""
        return self._forecast(bet, self.trial.layer, 0)

    def walk(self, layer: Layer, lag: int) -> Sequence[Prediction]:
        """Its forecasts are kept, so that no view is walked twice."""
        trial = Trial(self.trial.first, self.trial.last, layer, lag, trading=True)
        walk = predict(self.study, self.history, trial)
        self._walks[layer, lag] = {(p.game, name): said for p in walk for name, said in p.forecasts.items()}
        return walk

    def _forecast(self, bet: "PastBet", layer: Layer, lag: int) -> Forecast | None:
        if (layer, lag) not in self._walks:
            self.walk(layer, lag)
        return self._walks[layer, lag].get((bet.game.id, bet.name))

    def _first_unfinished_day(self, now: datetime) -> date:
        return eastern_day(now - self.study.timetable.game_length)


@dataclass(eq=False, slots=True)
class PastBet:
    family: str
    game: Game
    name: str
    hindcasts: Hindcasts
    markets: list[tuple[Contract, Link]] = field(default_factory=list)
    """As they stood while open, with no result."""

    @property
    def timetable(self) -> Timetable:
        return self.hindcasts.study.timetable


@dataclass
class PastMarkets:
    """All by ticker."""

    bets: dict[str, PastBet] = field(default_factory=dict)
    results: dict[str, Contract] = field(default_factory=dict)
    unlinked: dict[str, str] = field(default_factory=dict)
    """Why, in words."""
    outside: set[str] = field(default_factory=set)
    """Those of games before or after the trial."""
    closes: dict[str, Price] = field(default_factory=dict)
    """For YES, where the quotes do not give it."""
    flow: OrderFlow = field(default_factory=OrderFlow)

    def add(self, database: Database, family: str, hindcasts: Hindcasts) -> None:
        study = hindcasts.study
        listed = [market for series in study.series for market in markets.collection(series).read(database)]
        links = study.link([market.contract for market in listed], hindcasts.history)
        played = {prediction.game: prediction for prediction in hindcasts.latest}
        neutral = study.neutral_games(hindcasts.history)
        bets: dict[tuple[str, str], PastBet] = {}
        for market in listed:
            ticker, link = market.contract.ticker, links.get(market.contract.ticker)
            if _is_outside(market, hindcasts.trial) or (isinstance(link, Link) and link.game not in played):
                self.outside.add(ticker)
            elif not isinstance(link, Link):
                self.unlinked[ticker] = link.reason.words if isinstance(link, Skip) else "it has no game"
            elif not (start := min(filter(None, (market.start, link.start)), default=None)):
                self.unlinked[ticker] = "the start time is not known"
            elif market.contract.settlement is None:
                self.unlinked[ticker] = "the market has no result"
            else:
                bet = PastBet(family, played_game(played[link.game], start, neutral), link.bet, hindcasts)
                self.enter(bets.setdefault((link.game, link.bet), bet), market.contract, link)

    def quotes(self, database: Database) -> Iterator[Quote]:
        """The stored quotes of these series, over the time that these games span."""
        starts = [bet.game.start for bet in self.bets.values()]
        series = {ticker.partition("-")[0] for ticker in self.bets}
        return quotes.stored(database, series, min(starts) - LISTED, max(starts)) if starts else iter(())

    def why_left_out(self, quote: Quote) -> str | None:
        """In words, if the rule cannot be shown it."""
        bet = self.bets.get(quote.ticker)
        if bet is None:
            return self.unlinked.get(quote.ticker, "its market is not in the archive")
        if quote.at > bet.game.start:
            return Reason.STARTED.words
        return bet.timetable.beyond_horizon if bet.game.start - quote.at > bet.timetable.horizon else None

    def last_mids(self, seen: Iterable[Quote], rule: RuleConfig) -> dict[str, tuple[datetime, Price]]:
        """Each contract's last good mid within `LAST_QUOTE` of the start, and its time."""
        return {
            quote.ticker: (quote.at, mid)
            for quote in seen
            if (bet := self.bets.get(quote.ticker))
            and bet.game.start - LAST_QUOTE <= quote.at <= bet.game.start
            and (mid := good_mid(quote.book(), rule))
        }

    def enter(self, bet: PastBet, settled: Contract, link: Link) -> None:
        self.bets[settled.ticker] = bet
        ended = bet.game.start + bet.timetable.game_length
        self.results[settled.ticker] = replace(settled, settled_at=settled.settled_at or ended)
        bet.markets.append(
            (replace(settled, active=True, fees=_FEES, settlement=None, settled_at=None), link)
        )


def load_past_markets(
    database: Database, families: Iterable[str], trial: Trial, competition: str | None
) -> PastMarkets:
    past = PastMarkets()
    for family in dict.fromkeys(families):
        study = find_study(family)
        if not is_listed(database, study, trial):
            raise BadInput(
                f"The archive has no Kalshi markets of {family} from {trial.first} to {trial.last}. "
                f"Run `trader data import markets FILE`, or `trader data sync --kalshi {family}`."
            )
        past.add(database, family, Hindcasts(study, study.history(database, trial.last, competition), trial))
    past.flow = OrderFlow.load(database, past.bets, trial.first - LISTED, trial.last + timedelta(1))
    return past


def is_listed(database: Database, study: AnyStudy, trial: Trial) -> bool:
    """Whether the archive may have some of the family's markets for the trial's games."""
    spans = (trial.first - timedelta(1), trial.last + LISTED), (markets.UNDATED, markets.UNDATED)
    return any(markets.collection(series).keys(database, *days) for series in study.series for days in spans)


def _is_outside(market: Market, trial: Trial) -> bool:
    """For a market that may not be linked. East of Eastern time, a game's own day can be one later."""
    return (
        market.start is not None and not trial.first - timedelta(1) <= eastern_day(market.start) <= trial.last
    )


def played_game(prediction: Prediction, start: datetime, neutral: Collection[str]) -> Game:
    return Game(
        id=prediction.game,
        sport="",
        day=prediction.day,
        start=start,
        away=prediction.away,
        home=prediction.home,
        neutral_ground=prediction.game in neutral,
    )
