"""Rosters in the real tick, with the shipped models. The games and the players' moves are synthetic."""

from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from msgspec.structs import replace

from markets.skips import Reason
from strategy.accounting.entries import Intent
from strategy.baseball.ratings import Ratings, update
from strategy.modelfile import thaw
from tests.ballgames import shipped_roster
from tests.sandbox import NOON
from tests.trader.simulator.faults import lost_request, status
from trader.baseball.archive import GAMES
from trader.baseball.model_states import RATINGS, States
from trader.engine.slate import SLATE
from trader.simulator.game_generator import Player, Roster, play

JUDGE, MILLER = 592450, 695243
RIVALS = ("COL", "NYY")


@pytest.fixture
def sandbox(direct_sandbox):
    direct_sandbox.league.rosters |= {club: shipped_roster(club) for club in (*RIVALS, "SD", "BOS")}
    return direct_sandbox


def coming(sandbox, clubs=RIVALS, hours=100):
    """With the model's own forecast."""
    return sandbox.game(None, clubs=clubs, hours=hours)


def bets(sandbox, listed):
    (game,) = (game for game in SLATE.get(sandbox.daemon.database).games if game.id == listed.game.id)
    return game.bets


def home_chance(sandbox, listed):
    return float(next(line.chance for line in bets(sandbox, listed)[0].lines if line.ticker == listed.home))


def asked(sandbox):
    return sum(url.path.endswith("/roster") for url in sandbox.league.requests)


def move(sandbox, player, old, new, group="batters"):
    rosters = sandbox.league.rosters
    rosters[old] = replace(rosters[old], **{group: tuple(set(getattr(rosters[old], group)) - {player})})
    rosters[new] = replace(rosters[new], **{group: (*getattr(rosters[new], group), player)})


def test_trade_moves_every_familys_forecast_within_a_day_though_nobody_has_played(sandbox):
    game = coming(sandbox)
    sandbox.tick()
    before, chance = bets(sandbox, game), home_chance(sandbox, game)
    move(sandbox, JUDGE, "NYY", "COL")
    sandbox.tick(hours=21)
    assert home_chance(sandbox, game) < chance - 0.04
    assert {bet.family for bet in before} == {"winner", "total", "spread", "strikeouts"}
    for was, now in zip(before, bets(sandbox, game), strict=True):
        assert (was.lines, was.distributions) != (now.lines, now.distributions), was.name


def test_roster_is_asked_for_once_a_day_across_restarts_and_only_for_clubs_with_a_game_to_come(sandbox):
    coming(sandbox), coming(sandbox, hours=120)
    for _ in range(3):
        sandbox.restart()
        sandbox.tick(hours=6)
    assert asked(sandbox) == 2
    sandbox.tick(hours=12)
    assert asked(sandbox) == 4


@pytest.mark.parametrize("fault", [status(404), status(503), lost_request], ids=["404", "503", "lost"])
def test_club_that_has_not_played_is_skipped_by_name_until_its_roster_comes(sandbox, fault):
    blind, other = sandbox.game(clubs=RIVALS), sandbox.game(clubs=("SD", "BOS"))
    blind.game.post_lineup("NYY", shipped_roster("NYY").batters[:9])
    sandbox.mlb.inject(fault, path="/teams/147/", times=None)
    assert sandbox.tick().failures == []
    assert bets(sandbox, blind)[0].skip is Reason.NO_ROSTER
    assert set(sandbox.held()) == {other.home}
    sandbox.mlb.heal()
    sandbox.tick(minutes=5)
    assert set(sandbox.held()) == {other.home}
    sandbox.tick(minutes=11)
    assert set(sandbox.held()) == {other.home, blind.home}


def test_club_that_has_played_this_season_is_traded_without_a_roster(sandbox):
    sandbox.league.rosters = dict.fromkeys(RIVALS)
    sandbox.league.add(*RIVALS, NOON - timedelta(days=1)).finish(1, 2)
    game = sandbox.game(clubs=RIVALS)
    assert sandbox.tick().failures == []
    assert set(sandbox.held()) == {game.home}


def test_roster_that_cannot_be_renewed_serves_for_two_days(sandbox):
    game = coming(sandbox)
    sandbox.tick()
    sandbox.league.rosters["NYY"] = None
    skips = []
    for hours in (47, 2):
        sandbox.tick(hours=hours)
        skips.append(bets(sandbox, game)[0].skip)
    assert skips == [None, Reason.NO_ROSTER]


def test_refusal_of_this_client_stops_the_asking(sandbox):
    coming(sandbox)
    refusal = sandbox.mlb.inject(status(406), path="/roster", times=None)
    sandbox.tick()
    assert refusal.hits == 1


def side(sandbox, club):
    def players(ids):
        return [Player(key, "", 0, 0, False, 6) for key in ids]

    roster = sandbox.league.rosters[club]
    batters = sorted(roster.batters, key=lambda key: key != JUDGE)[:9]
    return Roster(players(batters), *players([7_000_000 + sum(club.encode())]), players(roster.pitchers[-4:]))


def name_starters(sandbox, listed):
    for club in listed.clubs:
        listed.game.name_starter(club, side(sandbox, club).starter.id)
    return listed


def play_out(sandbox, listed, random):
    sides = [side(sandbox, club) for club in listed.clubs]
    for club, each in zip(listed.clubs, sides, strict=True):
        listed.game.post_lineup(club, [batter.id for batter in each.batters])
    away, home = play(*sides, random)
    listed.game.finish(away, home)
    sandbox.exchange.settle(listed.home, int(home.runs > away.runs))
    sandbox.exchange.settle(listed.away, int(away.runs > home.runs))


@pytest.mark.slow
def test_shipped_model_trades_a_season_a_winter_and_a_late_opening_week_with_moved_players(sandbox):
    random, year = Random(1), thaw("ratings", Ratings).model.through.year + 1
    sandbox.restart(trader_live=None)

    def tick_on(*day):
        sandbox.clock.time = datetime(*day, 16, tzinfo=UTC)
        assert sandbox.tick(minutes=0).failures == [], day

    def play_days(count, pairs):
        for _ in range(count):
            games = [name_starters(sandbox, coming(sandbox, pair, hours=7)) for pair in pairs]
            assert sandbox.tick(minutes=0).failures == []
            assert [bets(sandbox, game)[0].skip for game in games] == [None] * len(games)
            for game in games:
                play_out(sandbox, game, random)
            sandbox.clock.sleep(24 * 3600)

    tick_on(year, 3, 26)
    play_days(81, [RIVALS, ("SD", "BOS")])
    play_days(81, [RIVALS[::-1], ("BOS", "SD")])
    in_season = asked(sandbox)
    assert in_season == 4 * 162
    for month in (10, 11, 12):
        tick_on(year, month, 1)
    for month in (1, 2, 3, 4, 5):
        tick_on(year + 1, month, 1)
    assert (asked(sandbox), sandbox.portfolio("paper/shadow").open) == (in_season, [])

    # The season opens six weeks late, and at first MLB has no roster for San Diego.
    tick_on(year + 1, 5, 8)
    opener, blind = (name_starters(sandbox, coming(sandbox, pair, 55)) for pair in (RIVALS, ("SD", "BOS")))
    padres, sandbox.league.rosters["SD"] = sandbox.league.rosters["SD"], None
    tick_on(year + 1, 5, 8)
    unmoved = home_chance(sandbox, opener)
    assert bets(sandbox, blind)[0].skip is Reason.NO_ROSTER
    sandbox.league.rosters["SD"] = padres
    move(sandbox, JUDGE, "NYY", "COL")
    move(sandbox, MILLER, "SD", "COL", "pitchers")
    sandbox.restart()
    tick_on(year + 1, 5, 10)
    projected = home_chance(sandbox, opener)
    assert projected < unmoved - 0.01
    assert bets(sandbox, blind)[0].skip is None

    for game in (opener, blind):
        play_out(sandbox, game, random)
    tick_on(year + 1, 5, 11)
    play_days(6, [RIVALS, ("SD", "BOS")])
    assert sandbox.tick().failures == []
    expected = thaw("ratings", Ratings).model
    for game in (games := GAMES.read(sandbox.daemon.database)):
        update(expected, game)
    assert len(games) == 2 * (162 + 7)
    assert States(sandbox.daemon.database)[RATINGS] == expected
    assert not any(team.roster for game in games for team in (game.matchup.away, game.matchup.home))
    assert expected.pitchers[MILLER].club == "COL"
    assert sum(intent.portfolio == "shadow" for intent in sandbox.entries(Intent)) > 100
    assert sandbox.verify().portfolios["paper/shadow"].open == []
