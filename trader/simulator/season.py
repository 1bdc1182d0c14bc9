"""A generated season: made-up players with hidden talents, their games, and a market on them."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import count
from random import Random
from typing import NamedTuple

from sports.baseball.clubs import CLUBS
from sports.baseball.records import ActiveRoster
from trader.simulator.exchange_state import ExchangeState
from trader.simulator.game_generator import Player, Roster, play
from trader.simulator.listings import LISTERS, Listed, quote
from trader.simulator.mlb import League, LeagueGame
from wire.clock import EASTERN

FIRST_PITCH = time(19, 5)
"""US Eastern, for every game."""

_HOUR = timedelta(hours=1)
_LISTED, _CHANGES, _LINEUPS, _OVER = -36 * _HOUR, -5 * _HOUR, -3 * _HOUR, 3 * _HOUR
_RAIN_OUTS, _SCRATCHES = 0.03, 0.06
_CALL_SIGNS = "Alfa Bravo Charlie Delta Echo Foxtrot Golf Hotel India Juliett Kilo Lima Mike November Oscar"


class _Squad(NamedTuple):
    batters: list[Player]
    rotation: list[Player]
    bullpen: list[Player]

    @property
    def active(self) -> ActiveRoster:
        batters, pitchers = self.batters, self.rotation + self.bullpen
        return ActiveRoster(tuple(each.id for each in batters), tuple(each.id for each in pitchers))


@dataclass
class _Plan:
    """A game of the season, and what is hidden about it."""

    away: str
    home: str
    start: datetime
    rosters: dict[str, Roster]
    rained_out: bool
    scratched: str | None
    """The club whose starter will be."""
    length: timedelta = _OVER
    listed: dict[str, Listed] = field(default_factory=dict)
    errors: dict[str, float] = field(default_factory=dict)
    """The market's, by series."""


class Season:
    """The seed alone decides the games: neither when it is advanced nor what is traded can change one."""

    def __init__(
        self, league: League, exchange: ExchangeState, seed: int, opening: date, days: int, clubs: int
    ) -> None:
        self._league, self._exchange, self._seed = league, exchange, seed
        self._market = Random(f"{seed}/market")
        self._ids = count(8_000_001)
        random = Random(seed)
        self._squads = {club.abbreviation: self._squad(random) for club in random.sample(CLUBS, clubs)}
        league.rosters |= {club: squad.active for club, squad in self._squads.items()}
        self._coming: list[_Plan] = []
        self._open: list[tuple[LeagueGame, _Plan]] = []
        self._hurried_until: datetime | None = None
        order = list(self._squads)
        for day in range(days):
            if day % 3 == 0:
                random.shuffle(order)
            start = datetime.combine(opening + timedelta(days=day), FIRST_PITCH, EASTERN)
            for pair in zip(order[::2], order[1::2], strict=True):
                rosters = {club: self._roster(club, day) for club in pair}
                scratched = random.choice(pair) if random.random() < _SCRATCHES else None
                self._coming.append(_Plan(*pair, start, rosters, random.random() < _RAIN_OUTS, scratched))

    def hurry(self, start: datetime, length: timedelta) -> None:
        """Play the first day's games then, and list no other until they end, so that the bets are on them."""
        opening = self._coming[0].start
        for plan in self._coming:
            if plan.start == opening:
                plan.start = start
                plan.length = length
        self._hurried_until = start + length

    def advance(self) -> None:
        """Bring the league and the exchange up to the exchange's clock."""
        now = self._exchange.clock.now()
        horizon = now - _LISTED
        if self._hurried_until and now < self._hurried_until:
            horizon = min(horizon, self._hurried_until)
        while self._coming and self._coming[0].start <= horizon:
            self._announce(self._coming.pop(0))
        for game, plan in self._open:
            self._advance(game, plan, now - plan.start)
        self._open = [(game, plan) for game, plan in self._open if game.code in "SI"]

    def truth(self) -> dict[str, float]:
        """The hidden chance of each open contract."""
        return {ticker: listed.chance for _, plan in self._open for ticker, listed in plan.listed.items()}

    def _advance(self, game: LeagueGame, plan: _Plan, since_start: timedelta) -> None:
        if since_start >= _CHANGES and plan.rained_out:
            game.postpone()
            self._relist(plan, [])
            return
        if since_start >= _CHANGES and (club := plan.scratched):
            plan.rosters[club] = replace(plan.rosters[club], starter=self._squads[club].rotation[-1])
            plan.scratched = None
            self._name_starters(game, plan)
        if since_start >= _LINEUPS:
            for club, roster in plan.rosters.items():
                game.post_lineup(club, [batter.id for batter in roster.batters])
        if since_start >= plan.length:
            game.finish(
                *play(plan.rosters[plan.away], plan.rosters[plan.home], Random(f"{self._seed}/{game.pk}"))
            )
            assert game.result
            for ticker, listed in plan.listed.items():
                self._exchange.settle(ticker, int(listed.pays(game.result)))
        elif since_start >= timedelta(0):
            game.begin()
        else:
            self._quote(plan, -since_start / _HOUR)

    def _announce(self, plan: _Plan) -> None:
        game = self._league.add(plan.away, plan.home, plan.start)
        self._name_starters(game, plan)
        self._open.append((game, plan))

    def _name_starters(self, game: LeagueGame, plan: _Plan) -> None:
        for club, roster in plan.rosters.items():
            game.name_starter(club, roster.starter.id)
        away, home = plan.rosters[plan.away], plan.rosters[plan.home]
        self._relist(plan, [listed for lister in LISTERS for listed in lister(game, away, home)])

    def _relist(self, plan: _Plan, listing: list[Listed]) -> None:
        before, plan.listed = plan.listed, {listed.contract.ticker: listed for listed in listing}
        for ticker, listed in plan.listed.items():
            if before.pop(ticker, None) is None:
                self._exchange.list_contract(listed.contract)
        for ticker, listed in before.items():
            self._exchange.settle(ticker, Decimal(f"{listed.chance:.2f}"))

    def _quote(self, plan: _Plan, hours: float) -> None:
        random = self._market
        for series in sorted({listed.contract.series for listed in plan.listed.values()}):
            # An error lingers, and keeps a variance of 1.
            plan.errors[series] = 0.8 * plan.errors.get(series, random.gauss()) + 0.6 * random.gauss()
        for ticker, listed in plan.listed.items():
            self._exchange.set_book(ticker, quote(listed, plan.errors[listed.contract.series], hours, random))

    def _roster(self, club: str, day: int) -> Roster:
        squad = self._squads[club]
        return Roster(squad.batters, squad.rotation[day % 5], squad.bullpen)

    def _squad(self, random: Random) -> _Squad:
        """The sixth starter is the spare. Clubs differ, and so do the players of one club."""
        strength, signs = random.gauss(0, 0.008), _CALL_SIGNS.split()

        def player() -> Player:
            number = next(self._ids)
            name = self._league.names[number] = f"{signs[number // 15 % 15]} {signs[number % 15]}"
            talent, whiffs = random.gauss(strength, 0.035), random.gauss(0, 0.15)
            return Player(number, name, talent, whiffs, random.random() < 0.3, random.randint(5, 6))

        return _Squad(*([player() for _ in range(size)] for size in (9, 6, 5)))
