"""What the models of a single game are shown of it, or why they may not price it."""

from markets.skips import Reason, Skip
from sports.baseball.records import Fixture, Matchup
from sports.game import GameStatus
from trader.baseball.model_states import RATINGS, States


def matchup_to_price(game: Fixture, states: States) -> Matchup | Skip:
    # The ratings may hold what happened after the first pitch.
    if game.status in (GameStatus.STARTED, GameStatus.FINAL):
        return Skip(Reason.STARTED)
    matchup, ratings = states.rosters.added_to(game.matchup), states[RATINGS]
    teams = matchup.away, matchup.home
    if unnamed := [team.club for team in teams if team.starter is None]:
        return Skip(Reason.NO_STARTER, " and ".join(unnamed))
    # Even with a line-up posted, such a club would have last season's bullpen.
    season = game.day.year
    unseen = [team.club for team in teams if not (team.roster or ratings.has_played(team.club, season))]
    return Skip(Reason.NO_ROSTER, " and ".join(unseen)) if unseen else matchup
