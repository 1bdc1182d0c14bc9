"""The standings, and whom each club has been playing. Finished games advance them, like the ratings."""

from datetime import date

from msgspec import Struct

from sports.baseball.records import FinishedGame, Team
from strategy.baseball.features import Features
from strategy.baseball.method import TURNS

_KEEP = 0.98
"""Of a player's share of the work, after each of his club's games."""
_LEAST_SHARE = 0.2


class Club(Struct):
    wins: int = 0
    visits: dict[str, int] = {}
    """Games played away, by host."""
    batters: dict[int, float] = {}
    starters: dict[int, float] = {}
    """Starts, faded by how long ago they were."""


class Standings(Struct):
    through: date = date.min
    clubs: dict[str, Club] = {}

    def of(self, year: int) -> dict[str, Club]:
        """The clubs that have played in that season."""
        return self.clubs if year == self.through.year else {}


def update(state: Standings, game: FinishedGame) -> None:
    if game.ended.year > state.through.year:
        for club in state.clubs.values():
            club.wins, club.visits = 0, {}
    state.through = max(state.through, game.ended)
    if game.matchup.postseason:
        return
    away, home = (_enter(state, team) for team in (game.matchup.away, game.matchup.home))
    away.wins += game.away.runs > game.home.runs
    home.wins += game.home.runs > game.away.runs
    away.visits[game.matchup.home.club] = away.visits.get(game.matchup.home.club, 0) + 1


def strength(state: Standings, features: Features, club: str) -> float:
    """Runs a game by which the club's usual players would beat an average side."""
    usual = state.clubs.get(club, Club())
    bullpen, net = features.bullpen(Team(club=club)), features.margin(club)
    for batter, share in _shares(usual.batters):
        net += share * TURNS * features.batter(batter).runs
    for starter, share in _shares(usual.starters):
        pitcher = features.pitcher(starter)
        net -= share * min(pitcher.length, TURNS) * (pitcher.runs - bullpen)
    return net - TURNS * bullpen


def _enter(state: Standings, team: Team) -> Club:
    club = state.clubs.setdefault(team.club, Club())
    if team.lineup:
        club.batters = _faded(club.batters, team.lineup)
    if team.starter:
        club.starters = _faded(club.starters, (team.starter,))
    return club


def _faded(starts: dict[int, float], playing: tuple[int, ...]) -> dict[int, float]:
    faded = {player: count * _KEEP for player, count in starts.items() if count > _LEAST_SHARE}
    return faded | {player: faded.get(player, 0) + 1 for player in playing}


def _shares(starts: dict[int, float]) -> list[tuple[int, float]]:
    total = sum(starts.values())
    return [(player, count / total) for player, count in starts.items()]
