"""What the ratings expect in a coming game. Reading them changes nothing."""

from typing import NamedTuple

from sports.baseball.records import Matchup, Team
from strategy.baseball.method import TURNS
from strategy.baseball.players import Batter, Pitcher, aged
from strategy.baseball.ratings import LINEUPS_KEPT, Ratings

_SLOT_SHARES = tuple((1 + 0.025 * (4 - slot)) / 9 for slot in range(9))
"""Of a side's plate appearances, down the order."""
_RECENCY = tuple(0.8**games for games in range(LINEUPS_KEPT))
_UNKNOWN_WORK = 12
"""Batters' worth of a bullpen's work that goes to somebody new."""


class Attack(NamedTuple):
    """One side's batting against the other's pitching, in runs a game above the league's level."""

    lineup: float
    platoon: float
    """Against the opposing starter, for as long as he usually lasts. Zero if all have the other hand."""
    starter: float
    bullpen: float
    """The opponent's, each for its share of the game."""
    club: float
    """Half of the difference between the clubs' margins."""


class Features:
    """The ratings as of a season, which may be later than the last one that they have seen."""

    def __init__(self, state: Ratings, year: int) -> None:
        self._state = state
        self._season = state.through.year
        self._year = max(year, self._season)

    def attacks(self, matchup: Matchup) -> tuple[Attack, Attack]:
        """The visitors', then the home side's."""
        return self.attack(matchup.away, matchup.home), self.attack(matchup.home, matchup.away)

    def attack(self, batting: Team, fielding: Team) -> Attack:
        starter = self.pitcher(fielding.starter)
        length = min(starter.length, TURNS)
        runs = same_hand = 0.0
        for key, share in self.order(batting):
            batter = self.batter(key, pitches=key == batting.starter)
            runs += share * batter.runs
            if batter.left is starter.left:
                same_hand += share
        platoon = same_hand * self._state.method.same_hand[starter.left] + (2 * same_hand - 1) * starter.split
        if fielding.starter not in self._state.pitchers:
            platoon = self._state.method.same_hand[False] / 2  # His hand is unknown until he has pitched.
        return Attack(
            lineup=TURNS * runs,
            platoon=length * platoon,
            starter=length * starter.runs,
            bullpen=(TURNS - length) * self.bullpen(fielding),
            club=(self.margin(batting.club) - self.margin(fielding.club)) / 2,
        )

    def order(self, team: Team) -> list[tuple[int, float]]:
        """Batters and their shares of the turns: the posted line-up, or a blend of the club's latest."""
        if team.lineup:
            return list(zip(team.lineup, _SLOT_SHARES, strict=False))
        club = self._state.clubs.get(team.club)
        lineups = club.lineups if club else []
        total = sum(_RECENCY[: len(lineups)])
        shares: dict[int, float] = {}
        for lineup, recency in zip(lineups, _RECENCY, strict=False):
            for key, share in zip(lineup, _SLOT_SHARES, strict=False):
                shares[key] = shares.get(key, 0) + share * recency / total
        return list(shares.items())

    def batter(self, key: int, *, pitches: bool = False) -> Batter:
        state = self._state
        batter = state.batters.get(key)
        if batter is None:
            return state.new_batter(key, self._year, pitches=pitches or key in state.pitchers)
        if self._year == self._season:
            return batter
        return aged(batter, state.method.batting, self._season, self._year)

    def pitcher(self, key: int | None) -> Pitcher:
        """One who is unseen, or not named yet, is taken for a newcomer making a start."""
        state = self._state
        pitcher = state.pitchers.get(key or 0)
        if pitcher is None:
            return state.new_pitcher(key or 0, self._year, starts=True)
        if self._year == self._season:
            return pitcher
        return aged(pitcher, state.method.pitching, self._season, self._year)

    def bullpen(self, team: Team) -> float:
        """Runs per plate appearance, on the starters' scale, with each reliever weighted by recent work."""
        club = self._state.clubs.get(team.club)
        total: float = _UNKNOWN_WORK
        runs = total * self._state.method.new_reliever
        pitchers, current = self._state.pitchers, self._year == self._season
        for key, work in club.relievers.items() if club else ():
            reliever = pitchers[key] if current else self.pitcher(key)
            if reliever.club == team.club and key != team.starter:
                runs += work * reliever.runs
                total += work
        return runs / total

    def margin(self, club: str) -> float:
        """See `Club.margin`."""
        known, winters = self._state.clubs.get(club), self._year - self._season
        return known.margin * self._state.method.club_winter_keep**winters if known else 0.0

    def level(self, park: int) -> float:
        """Runs that an average side scores there in nine innings."""
        known = self._state.parks.get(park)
        return self._state.league.runs + (known.runs if known else 0.0)
