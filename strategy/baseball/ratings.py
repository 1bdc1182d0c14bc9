"""The ratings of players, clubs and parks, and the one update that advances them.

A rating is a running mean of how far results beat what was expected of them, given the opponent, the
hands and the park. `Features` reads them for a coming game.
"""

from datetime import date
from functools import cache
from itertools import cycle, groupby
from operator import attrgetter

from msgspec import Struct, field

from sports.baseball.records import Batting, Contact, FinishedGame, Matchup, Result, Team
from strategy.baseball.lineups import LINEUPS_KEPT, Lineup
from strategy.baseball.method import DEBUT_AGE, GROUNDERS, TURNS, Craft, Method
from strategy.baseball.players import Batter, Pitcher, aged

_RETIRED_AFTER = 4
"""Seasons without a game."""
_LEAST_WORK = 2.0
"""Batters faced, after fading, of a bullpen's four hundred or so."""
_RELIEF_OUTING = 5.0
_BLOWOUT = 7
_HOME_MARGIN = 0.15
_HIT_RUNS = 0.75
"""What a ground ball that goes for a hit is worth, above one that is fielded."""
_PITCHER = attrgetter("pitcher")
_OUT, _GROUND = Result.OUT, Contact.GROUND
"""Looking up a member of an enum is slow on Python 3.11, and every plate appearance meets these."""


class Club(Struct):
    margin: float = 0.0
    """Runs a game that its players' ratings miss: fielding, baserunning, depth and the rest."""
    relievers: dict[int, float] = {}
    """Recent batters faced, by pitcher. Some may have left: see `Pitcher.club`."""
    lineups: list[Lineup] = []
    """The latest first."""
    season: int = 0
    """The last in which it played."""


class Park(Struct, array_like=True):
    runs: float
    """For each side in a game, above the league's level."""
    weight: float
    pitchers_bat: bool = False
    """Whether they had to in the last game there."""


class League(Struct):
    runs: float = 4.4
    """For each side in a game."""
    batting: float = 0.12
    pitching: float = -0.04
    """The mean plate appearance on each `Craft`'s scale."""
    grounder: float = 0.19
    """The mean ground ball, in runs above an out."""


class Ratings(Struct, kw_only=True):
    through: date = date.min
    """The latest day on which an applied game ended."""
    method: Method = Method()
    league: League = field(default_factory=League)
    batters: dict[int, Batter] = {}
    pitchers: dict[int, Pitcher] = {}
    clubs: dict[str, Club] = {}
    parks: dict[int, Park] = {}
    births: dict[int, int] = {}
    """Years, for players who are yet to appear."""

    def has_played(self, club: str, season: int) -> bool:
        return club in self.clubs and self.clubs[club].season >= season

    def new_batter(self, player: int, year: int, *, pitches: bool) -> Batter:
        craft = self.method.batting
        runs = self.method.pitcher_at_bat if pitches else craft.newcomer
        return Batter(runs, craft.prior, self.births.get(player, year - DEBUT_AGE), year)

    def new_pitcher(self, player: int, year: int, *, starts: bool) -> Pitcher:
        craft = self.method.pitching
        runs = craft.newcomer if starts else self.method.new_reliever
        born = self.births.get(player, year - DEBUT_AGE)
        length = self.method.usual_length
        return Pitcher(runs, craft.prior, born, year, length, outing=length if starts else _RELIEF_OUTING)


def update(state: Ratings, game: FinishedGame) -> None:
    """Apply one game, in place. Any part of it but the score may be missing."""
    if game.ended.year > state.through.year:
        _winter(state, game.ended.year)
    state.through = max(state.through, game.ended)
    method, matchup = state.method, game.matchup
    park = state.parks.setdefault(matchup.park, Park(0.0, method.park_prior))
    away, home = (_enter(state, team, matchup.day.year) for team in (matchup.away, matchup.home))

    margin = game.home.runs - game.away.runs
    late = method.close_and_late if abs(margin) <= 3 else 1
    away_due = _rate_players(state, game.away, matchup.home, park, -method.home, late)
    home_due = _rate_players(state, game.home, matchup.away, park, method.home, late)
    _rate_fielders(state, game.away, matchup.home)
    _rate_fielders(state, game.home, matchup.away)
    _note_lineups(state, matchup, park)

    due = _HOME_MARGIN + method.players_share * (home_due - away_due) + home.margin - away.margin
    surprise = max(-_BLOWOUT, min(_BLOWOUT, margin)) - due
    home.margin += method.club_gain * surprise
    away.margin -= method.club_gain * surprise

    scored = (game.home.runs + game.away.runs) / 2 * 9 / max(matchup.innings, 1)
    surprise = scored - state.league.runs - park.runs - method.players_share * (home_due + away_due) / 2
    park.weight += 1 - park.weight / method.park_memory
    park.runs += surprise / park.weight
    state.league.runs += surprise / method.league_memory


def _winter(state: Ratings, year: int) -> None:
    method, season, oldest = state.method, state.through.year, year - _RETIRED_AFTER
    state.batters = {
        key: aged(batter, method.batting, season, year)
        for key, batter in state.batters.items()
        if batter.seen >= oldest
    }
    for batter in state.batters.values():
        batter.fielding *= method.fielding_winter_keep ** (year - season)
    state.pitchers = {
        key: aged(pitcher, method.pitching, season, year)
        for key, pitcher in state.pitchers.items()
        if pitcher.seen >= oldest
    }
    for club in state.clubs.values():
        club.margin *= method.club_winter_keep ** (year - season)
        club.relievers = {
            key: work * method.bullpen_winter_keep
            for key, work in club.relievers.items()
            if key in state.pitchers
        }


def _enter(state: Ratings, team: Team, season: int) -> Club:
    """Note who started, and let the bullpen's earlier work fade."""
    club = state.clubs.setdefault(team.club, Club())
    club.season = max(club.season, season)
    keep = state.method.bullpen_keep
    club.relievers = {key: work * keep for key, work in club.relievers.items() if work > _LEAST_WORK}
    if team.starter is not None and team.starter not in state.pitchers:
        state.pitchers[team.starter] = state.new_pitcher(team.starter, state.through.year, starts=True)
    return club


def _note_lineups(state: Ratings, matchup: Matchup, park: Park) -> None:
    away, home = matchup.away, matchup.home
    if away.lineup and home.lineup:
        park.pitchers_bat = matchup.pitchers_bat
    for team, opponent in ((away, home), (home, away)):
        if team.lineup:
            batters = team.lineup
            if park.pitchers_bat:
                batters = tuple(key for key in batters if key != team.starter)
            against_left = opponent.starter is not None and state.pitchers[opponent.starter].left
            club = state.clubs[team.club]
            latest = Lineup(batters, against_left, matchup.day.year)
            club.lineups = [latest, *club.lineups[: LINEUPS_KEPT - 1]]


def _rate_fielders(state: Ratings, batting: Batting, fielding: Team) -> None:
    """The records do not say who fielded a ball, so the whole line-up shares in the surprise."""
    hits = [turn.result is not _OUT for turn in batting.appearances if turn.contact is _GROUND]
    fielders = [state.batters[key] for key in fielding.lineup if key in state.batters]
    above_league = _HIT_RUNS * sum(hits) - len(hits) * state.league.grounder
    surprise = above_league - len(hits) * sum(fielder.fielding for fielder in fielders)
    change = state.method.fielding_gain * surprise
    for fielder in fielders:
        fielder.fielding += change
    state.league.grounder += above_league / (2 * GROUNDERS * state.method.league_memory)


def _rate_players(
    state: Ratings, batting: Batting, fielding: Team, park: Park, home_edge: float, late: float
) -> float:
    """Rate one side's batters and the pitchers that they faced.

    Gives the runs above the league's level that their ratings had promised for a whole game. This loop is
    most of the time that a walk-forward takes, so what it needs is looked up ahead of it, and a field is
    set only if it changes: reading a Struct is far quicker than writing one.
    """
    if not batting.appearances:
        return 0.0
    method, league, batters, year = state.method, state.league, state.batters, state.through.year
    bat, pitch = method.batting, method.pitching
    values, bat_keep, discount = _values(bat, pitch), 1 - 1 / bat.memory, pitch.opponent
    bat_level = league.batting + bat.park * park.runs / TURNS
    pitch_level = league.pitching + pitch.park * park.runs / TURNS
    starter = fielding.starter or batting.appearances[0].pitcher
    slots = cycle(_slot_credits(method.slot))
    due = bat_total = pitch_total = 0.0

    for key, outing in groupby(batting.appearances, _PITCHER):
        turns, starts = tuple(outing), key == starter
        pitcher = state.pitchers.get(key)
        if pitcher is None:
            pitcher = state.pitchers[key] = state.new_pitcher(key, year, starts=starts)
        left = pitcher.left = pitcher.left or turns[0].throws_left
        edge, same_hand = home_edge if starts else home_edge + method.relief, method.same_hand[left]
        bat_par = bat_level + bat.opponent * (pitcher.runs + edge)
        same_hand_par = bat_par + bat.opponent * same_hand
        pitch_par = pitch_level + pitcher.runs + discount * edge
        against_same = against_other = 0.0

        for turn in turns:
            try:
                batter = batters[turn.batter]
            except KeyError:
                pitches = turn.batter in state.pitchers
                batter = batters[turn.batter] = state.new_batter(turn.batter, year, pitches=pitches)
            runs = batter.runs
            made, allowed = values[turn.result][turn.contact]
            if turn.bats_left is left:
                if batter.left is not left:
                    batter.left = left
                made += next(slots) - same_hand_par
                against_same += allowed - pitch_par - discount * (runs + same_hand)
            else:
                made += next(slots) - bat_par
                against_other += allowed - pitch_par - discount * runs
            weight = batter.weight = batter.weight * bat_keep + 1.0
            batter.runs = runs + (made - runs) / weight
            if batter.seen != year:
                batter.seen = year
            due += runs
            bat_total += made

        faced, surprise = float(len(turns)), against_same + against_other
        due += faced * pitcher.runs
        pitch_total += surprise + faced * pitcher.runs
        pitcher.weight += faced - faced * pitcher.weight / pitch.memory
        pitcher.runs += surprise / pitcher.weight
        pitcher.split += method.split_gain * (against_same - against_other - faced * pitcher.split)
        pitcher.seen, pitcher.club = year, fielding.club
        pitcher.outing += method.outing_gain * (faced - pitcher.outing)
        if starts:
            pitcher.length += method.length_gain * (faced - pitcher.length)
        else:
            relievers = state.clubs[fielding.club].relievers
            relievers[key] = relievers.get(key, 0.0) + (faced * late if turns[0].inning >= 7 else faced)

    # The levels follow the results themselves, not the surprises, which keeps the mean rating at zero.
    league.batting += bat_total / (2 * TURNS * method.league_memory)
    league.pitching += pitch_total / (2 * TURNS * method.league_memory)
    return due * TURNS / len(batting.appearances)


@cache
def _values(bat: Craft, pitch: Craft) -> list[list[tuple[float, float]]]:
    """The batter's and the pitcher's, by result and then contact."""
    contacts = list(zip(bat.contacts, pitch.contacts, strict=True))
    results = zip(bat.results, pitch.results, strict=True)
    return [[(made + hit, allowed + given) for hit, given in contacts] for made, allowed in results]


@cache
def _slot_credits(step: float) -> list[float]:
    return [step * place for place in range(4, -5, -1)]
