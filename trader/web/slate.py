"""What the slate's pages are made from."""

import re
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from markets.money import ZERO
from markets.skips import Reason
from trader.engine.other_prices import POLYMARKET
from trader.engine.slate import SLATE, Slate, SlateBet, SlateGame, SlateLine
from trader.reporting.bets import BetRow, as_bets
from trader.reporting.holdings import Holding, holdings
from trader.reporting.slate_rows import SlateRow, slate_rows
from trader.web.charts import mean
from trader.web.query import Query, Refusal
from trader.web.views import SiteState
from wire.clock import eastern_day

_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")
_STALE = timedelta(hours=1)
"""Beside the tick's own prices, older ones from Polymarket would mislead."""


class SlatePage(Struct):
    portfolio: str
    """Whose verdicts and positions these are."""
    rows: list[SlateRow]
    games: list[SlateGame]
    held: dict[str, BetRow]
    """The latest open position on each bet, by its key."""
    holdings: list[Holding]
    """Every portfolio's, on these games."""
    polymarket: Mapping[str, Mapping[str, Decimal]]
    polymarket_at: datetime | None
    skips: dict[Reason, int]


class Race(Struct):
    """A group of clubs, with each one's chance in every race that they are all in."""

    name: str
    columns: list[str]
    clubs: list[tuple[str, float | None, list[SlateLine]]]
    """The club, its mean count of wins, and its line in each race. The likeliest is first."""


def slate(state: SiteState, query: Query) -> SlatePage:
    return _slate_page(state, SLATE.get(state.database) or Slate())


def game(state: SiteState, query: Query) -> SlatePage:
    games = [each for each in (SLATE.get(state.database) or Slate()).games if each.id == query.game]
    if not games and state.trading.last_tick_failed:
        raise Refusal(404, "That game is not on the slate, which may be incomplete: the last tick failed.")
    if not games:
        raise Refusal(404, "That game is not on the slate. It may have started.")
    return _slate_page(state, Slate(games))


def _slate_page(state: SiteState, shown: Slate) -> SlatePage:
    key, report = state.health.portfolio or "", state.trading.report
    held = {}
    if portfolio := state.portfolios.get(key):
        held = {row.bet: row for row in as_bets(state.database, [(key, each) for each in portfolio.open])}
    other = POLYMARKET.get(state.database)
    if other and report and report.at - other.at > _STALE:
        other = None
    mids = {each.id: other.mids[each.id] for each in shown.games if other and each.id in other.mids}
    return SlatePage(
        *(key, slate_rows(shown, key), shown.games, held),
        holdings(state.portfolios.values(), {each.id for each in shown.games}),
        *(mids, other.at if other and mids else None, report.public_skips if report else {}),
    )


def seasons(state: SiteState) -> list[SlateGame]:
    return [game for game in (SLATE.get(state.database) or Slate()).games if game.whole_season]


def by_day(games: list[SlateGame]) -> list[tuple[date, list[SlateGame]]]:
    return [(day, list(own)) for day, own in groupby(games, lambda each: eastern_day(each.start))]


def ladder(lines: list[SlateLine]) -> list[SlateLine]:
    """Strikes in order of their numbers. Outcomes that have none keep the model's order."""
    if not all(_NUMBER.search(line.outcome) for line in lines):
        return lines
    return sorted(
        lines, key=lambda line: (_NUMBER.sub("", line.outcome), *map(float, _NUMBER.findall(line.outcome)))
    )


def races(season: SlateGame) -> list[Race]:
    """A table for each of the smallest races, such as a division."""
    lines = {
        bet.name: {line.outcome: line for line in bet.lines if line.chance is not None}
        for bet in season.bets
        if bet.layer and not bet.distributions
    }
    chances = {race: {club: line.chance or ZERO for club, line in own.items()} for race, own in lines.items()}
    wins = {each.subject: mean(each.pmf) for bet in season.bets for each in bet.distributions}
    found, seen = [], set[str]()
    for name, group in sorted(chances.items(), key=lambda race: (len(race[1]), race[0])):
        if seen.isdisjoint(group):
            seen |= group.keys()
            shared = [race for race in chances if group.keys() <= chances[race].keys()]
            columns = sorted(shared, key=lambda race: -sum((chances[race][club] for club in group), ZERO))
            ranked = sorted(group, key=lambda club: -group[club])
            rows = [(club, wins.get(club), [lines[race][club] for race in columns]) for club in ranked]
            found.append(Race(name, columns, rows))
    return found


def other_markets(game: SlateGame) -> int:
    """A bet that the model prices but Kalshi does not list is no market."""
    return sum(any(line.ticker for line in bet.lines) for bet in game.bets[1:])


def listed(game: SlateGame) -> list[SlateBet]:
    """Its bets, less what has no contract and is shown already, in a chart or in a season's races."""
    if not game.whole_season:
        return [bet for bet in game.bets if bet.lines or not bet.distributions]
    bets = (replace(bet, lines=[line for line in bet.lines if line.ticker]) for bet in game.bets)
    return [bet for bet in bets if bet.lines]
