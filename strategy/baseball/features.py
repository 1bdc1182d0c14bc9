"""What the ratings expect in a coming game. Reading them changes nothing."""

from collections.abc import Iterator
from typing import NamedTuple

from sports.baseball.records import ActiveRoster, Matchup, Team
from strategy.baseball.lineups import SLOT_SHARES, Shares, blend, likeness
from strategy.baseball.method import GROUNDERS, TURNS
from strategy.baseball.players import Batter, Pitcher, aged
from strategy.baseball.ratings import Ratings
from strategy.baseball.rosters import batting_shares, relief_work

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
    fielding: float
    """What the opponent's line-up lets through on the ground."""


class _Side(NamedTuple):
    team: Team
    order: list[tuple[Batter, float]]
    """With each one's share of the turns."""


class Features:
    """The ratings as of a season, which may be later than the last one that they have seen."""

    def __init__(self, state: Ratings, year: int) -> None:
        self._state = state
        self._season = state.through.year
        self._year = max(year, self._season)

    def attacks(self, matchup: Matchup) -> tuple[Attack, Attack]:
        """The visitors', then the home side's."""
        away, home = matchup.away, matchup.home
        visitors, hosts = self._side(away, home, matchup.park), self._side(home, away, matchup.park)
        return self._attack(visitors, hosts), self._attack(hosts, visitors)

    def order(self, team: Team, opponent: Team, park: int) -> Shares:
        """The line-up as posted, or projected from the club's latest and its roster, if that is known."""
        if team.lineup:
            return dict(zip(team.lineup, SLOT_SHARES, strict=False))
        state = self._state
        lineups = state.clubs[team.club].lineups if team.club in state.clubs else []
        against_left = self.pitcher(opponent.starter).left
        weights = likeness(lineups, state.method, against_left=against_left, season=self._year)
        if team.roster:
            shares = batting_shares({key: self.batter(key) for key in team.roster.batters}, lineups, weights)
        else:
            shares = blend(lineups, weights)
        pitchers_bat = park in state.parks and state.parks[park].pitchers_bat
        ninth = {team.starter: SLOT_SHARES[-1]} if pitchers_bat and team.starter else {}
        total = sum(shares.values()) / (1 - sum(ninth.values()))
        return {key: share / total for key, share in shares.items()} | ninth

    def _side(self, team: Team, opponent: Team, park: int) -> _Side:
        order = self.order(team, opponent, park).items()
        return _Side(team, [(self.batter(key, pitches=key == team.starter), share) for key, share in order])

    def _attack(self, batting: _Side, fielding: _Side) -> Attack:
        method, starter = self._state.method, self.pitcher(fielding.team.starter)
        length = min(starter.length, method.longest_start * starter.outing, TURNS)
        runs = same_hand = 0.0
        for batter, share in batting.order:
            runs += share * batter.runs
            if batter.left is starter.left:
                same_hand += share
        platoon = same_hand * method.same_hand[starter.left] + (2 * same_hand - 1) * starter.split
        if fielding.team.starter not in self._state.pitchers:
            platoon = method.same_hand[False] / 2  # His hand is unknown until he has pitched.
        fielders = 9 * sum(share * batter.fielding for batter, share in fielding.order)
        return Attack(
            lineup=TURNS * runs,
            platoon=length * platoon,
            starter=length * starter.runs,
            bullpen=(TURNS - length) * self.bullpen(fielding.team),
            club=(self.margin(batting.team.club) - self.margin(fielding.team.club)) / 2,
            fielding=GROUNDERS * fielders * method.fielding_winter_keep ** (self._year - self._season),
        )

    def batter(self, key: int, *, pitches: bool = False) -> Batter:
        state = self._state
        batter = state.batters.get(key)
        if batter is None:
            return state.new_batter(key, self._year, pitches=pitches or key in state.pitchers)
        if self._year == self._season:
            return batter
        return aged(batter, state.method.batting, self._season, self._year)

    def pitcher(self, key: int | None, *, starts: bool = True) -> Pitcher:
        """One who is unseen, or not named yet, is taken for a newcomer."""
        state = self._state
        pitcher = state.pitchers.get(key or 0)
        if pitcher is None:
            return state.new_pitcher(key or 0, self._year, starts=starts)
        if self._year == self._season:
            return pitcher
        return aged(pitcher, state.method.pitching, self._season, self._year)

    def bullpen(self, team: Team) -> float:
        """Runs per plate appearance, on the starters' scale, with each reliever weighted by recent work."""
        total: float = _UNKNOWN_WORK
        runs = total * self._state.method.new_reliever
        for _, reliever, work in self.relievers(team):
            runs += work * reliever.runs
            total += work
        return runs / total

    def relievers(self, team: Team) -> Iterator[tuple[int, Pitcher, float]]:
        """Each one's id, his rating, and how much of the work is expected of him."""
        return self._rostered(team, team.roster) if team.roster else self._last_used(team)

    def _last_used(self, team: Team) -> Iterator[tuple[int, Pitcher, float]]:
        club = self._state.clubs.get(team.club)
        pitchers, current = self._state.pitchers, self._year == self._season
        for key, work in club.relievers.items() if club else ():
            reliever = pitchers[key] if current else self.pitcher(key)
            if reliever.club == team.club and key != team.starter:
                yield key, reliever, work

    def _rostered(self, team: Team, roster: ActiveRoster) -> Iterator[tuple[int, Pitcher, float]]:
        clubs = self._state.clubs
        staff = {key: self.pitcher(key, starts=False) for key in roster.pitchers if key != team.starter}
        recent = {
            key: clubs[pitcher.club].relievers.get(key, 0.0) if pitcher.club else 0.0
            for key, pitcher in staff.items()
        }
        return ((key, staff[key], work) for key, work in relief_work(staff, recent).items())

    def margin(self, club: str) -> float:
        """See `Club.margin`."""
        known, winters = self._state.clubs.get(club), self._year - self._season
        return known.margin * self._state.method.club_winter_keep**winters if known else 0.0

    def level(self, park: int) -> float:
        """Runs that an average side scores there in nine innings."""
        known = self._state.parks.get(park)
        return self._state.league.runs + (known.runs if known else 0.0)
