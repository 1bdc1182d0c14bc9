import gzip
import json
from datetime import UTC, date, datetime, timedelta

import httpx
import pytest
from msgspec.structs import replace

from sports.baseball import register, retrosheet
from sports.baseball.records import Batting, Contact, PlateAppearance, Result, Weather
from sports.baseball.statsapi import StatsApi, TurnedAway
from sports.baseball.statsapi_parts import Sky
from sports.game import GameStatus
from tests.trader.simulator.faults import Faulty, rewrite, status
from trader.simulator.mlb import League
from trader.simulator.server import Router
from wire.clock import ManualClock
from wire.errors import Malformed
from wire.http import Network

START = datetime(2026, 7, 10, 23, 5, tzinfo=UTC)
TODAY, DAY = date(2026, 7, 10), timedelta(days=1)
EVER = date(2000, 1, 1), date(2030, 1, 1)


def client(app, clock=None):
    return StatsApi(
        Network(clock or ManualClock(START), Router({"/": app}).transport()), "http://mlb.test/api"
    )


def captured(path):
    body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return client(lambda request: httpx.Response(200, content=body))


@pytest.fixture
def schedule(shared):
    def read(name, days=EVER):
        [path] = (shared / "mlb-statsapi" / "schedule").glob(f"{name}*")
        return {game.id: game for game in captured(path).schedule(*days).fixtures}

    return read


def synthetic(league, edit=lambda row: None):
    """The simulated league's schedule, after an edit to its first row."""
    app = Faulty(league)
    app.inject(rewrite(lambda body: edit(body["dates"][0]["games"][0])))
    return client(app).schedule(*EVER)


@pytest.fixture
def league():
    league = League()
    league.add("BOS", "NYY", START)
    return league


def test_every_captured_schedule_parses_with_each_game_once(shared):
    paths = sorted((shared / "mlb-statsapi" / "schedule").iterdir())
    listings = [captured(path).schedule(*EVER) for path in paths]
    assert [listing.unreadable for listing in listings] == [{}] * 15
    assert all(len({game.id for game in fixtures}) == len(fixtures) for fixtures, *_ in listings)
    assert {game.status for fixtures, *_ in listings for game in fixtures} == set(GameStatus) - {
        GameStatus.UNKNOWN
    }


@pytest.mark.parametrize(
    "name", ["2021-07-13_all_star", "2026-03-14_spring", "2026-03-18_spring", "2024-10-27"]
)
def test_exhibitions_and_the_classic_are_left_out(schedule, name):
    assert schedule(name) == {}


def test_postponed_game_listed_twice_is_one_game_on_its_new_day(schedule):
    game = schedule("2025_pirates")["777464"]
    assert (game.status, game.day, game.number) == (GameStatus.FINAL, date(2025, 6, 19), 2)
    assert game.moved_from == date(2025, 6, 18)


def test_postponed_game_without_its_new_listing_is_called_off_on_its_old_day(schedule):
    game = schedule("2025_pirates", [date(2025, 6, 18)] * 2)["777464"]
    assert (game.status, game.day) == (GameStatus.CALLED_OFF, date(2025, 6, 18))


def test_second_game_of_a_back_to_back_pair_has_no_known_start(schedule):
    games = schedule("game_changes")
    assert [(games[pk].number, games[pk].start_known) for pk in ("716611", "716631")] == [
        (1, True),
        (2, False),
    ]


def test_postseason_games_with_stand_in_teams_are_left_out(schedule):
    games = schedule("2023_postseason").values()
    assert len(games) == 28
    assert all(game.matchup.postseason and game.start_known for game in games)


def test_night_game_keeps_its_local_day_and_names_its_starters(schedule):
    games = schedule("2026-04-18").values()
    late = next(game for game in games if game.start.date() == date(2026, 4, 19))
    assert late.day == date(2026, 4, 18)
    assert late.notes()["home starter"] == late.names[late.matchup.home.starter]


@pytest.mark.parametrize(("pk", "year"), [("744914", 2024), ("777687", 2025)])
def test_captured_feed_gives_the_same_record_as_retrosheet(shared, pk, year):
    data = shared / "data"
    parts = ((data / "players" / "register" / part).read_bytes() for part in register.PARTS)
    players = {person.retrosheet: person.mlbam for part in parts for person in register.read_people(part)}
    files = (data / "retrosheet" / name for name in (f"events/{year}eve.zip", f"gamelogs/gl{year}.zip"))
    season = retrosheet.read_games(*(file.read_bytes() for file in files), players)
    game = captured(shared / "mlb-statsapi" / "feed" / f"{pk}_final.json.gz").game(pk)
    assert [record for record in season if record.id == game.id] == [game]
    assert len(game.away.appearances) > 27


@pytest.mark.parametrize("name", ["662573_scheduled", "715730_in_progress"])
def test_captured_feed_of_an_unfinished_game_parses_and_is_refused(shared, name):
    with pytest.raises(Malformed, match="the game is not final"):
        captured(shared / "mlb-statsapi" / "feed" / f"{name}.json.gz").game(name[:6])


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("P", GameStatus.SCHEDULED),
        ("O", GameStatus.STARTED),
        ("U", GameStatus.STARTED),
        ("Z", GameStatus.UNKNOWN),
    ],
)
def test_status_follows_the_code_not_the_abstract_state(league, code, expected):
    state = {"codedGameState": code, "abstractGameState": "Live"}
    [game] = synthetic(league, lambda row: row.update(status=state)).fixtures
    assert game.status is expected


@pytest.mark.parametrize("first", [TODAY, TODAY + DAY])
def test_suspended_game_that_reads_as_scheduled_has_started(league, first):
    league.games[900_001].suspend(until=START + DAY)
    [game] = client(league).schedule(first, TODAY + DAY).fixtures
    assert (game.status, game.day, game.start) == (GameStatus.STARTED, TODAY, START + DAY)


def test_game_postponed_twice_is_called_off(league):
    league.games[900_001].postpone(to=START + DAY)
    league.games[900_001].postpone()
    [game] = synthetic(league).fixtures
    assert (game.status, game.moved_from) == (GameStatus.CALLED_OFF, TODAY)


@pytest.mark.parametrize(
    "damage",
    [
        {"teams": None},
        {"gameDate": "2026-07-10T23:05:00"},
        {"status": {}},
        {"gameType": None},
        {"teams": {"away": {"team": {"id": 1}}, "home": {"team": {"id": 147}}}},
        {"teams": {"away": {"team": {"id": 147}}, "home": {"team": {"id": 147}}}},
    ],
    ids=json.dumps,
)
def test_malformed_game_is_unreadable_and_the_rest_stand(league, damage):
    other = league.add("SD", "SF", START)
    fixtures, unreadable, *_ = synthetic(league, lambda row: row.update(damage))
    assert [game.id for game in fixtures] == [other.id]
    assert list(unreadable) == ["900001"]


def test_each_line_up_stands_alone_and_only_when_whole(league):
    league.games[900_001].post_lineup("BOS", range(1, 10))
    league.games[900_001].post_lineup("NYY", range(11, 19))
    [game] = synthetic(league).fixtures
    assert (game.matchup.away.lineup, game.matchup.home.lineup) == (tuple(range(1, 10)), ())


@pytest.mark.parametrize(
    ("sky", "weather"),
    [
        ({}, Weather()),
        ({"temp": "59", "wind": "11 mph, In From RF"}, Weather(59, -7.7)),
        ({"temp": "72", "wind": "0 mph, None"}, Weather(72, 0.0)),
        ({"temp": "0", "wind": "5 mph, Varies"}, Weather()),
    ],
)
def test_weather_is_read_from_its_strings(sky, weather):
    assert Sky.model_validate(sky).weather == weather


def test_synthetic_feed_of_a_resumed_game_ends_on_the_later_day_without_runner_plays(league):
    game = league.games[900_001]
    game.matchup = replace(game.matchup, weather=Weather(80, -4.0), umpire="plate")
    game.post_lineup("BOS", range(1, 10))
    game.suspend(until=START + 2 * DAY)
    double = PlateAppearance(1, 7, Result.DOUBLE, Contact.LINE, 1, 3, True, False)
    game.finish(Batting(2, (double,)), 1)

    def add_caught_stealing(feed):
        plays = feed["liveData"]["plays"]["allPlays"]
        plays.append(plays[0] | {"result": {"eventType": "caught_stealing_2b"}})

    app = Faulty(league)
    app.inject(rewrite(add_caught_stealing))
    read = client(app).game(game.id)
    assert read == game.result
    assert (read.id, read.ended) == ("NYA202607100", TODAY + 2 * DAY)


def test_feed_without_a_score_is_refused(league):
    league.games[900_001].finish(2, 1)
    app = Faulty(league)
    app.inject(rewrite(lambda feed: feed["liveData"].pop("linescore")))
    with pytest.raises(Malformed, match="no score"):
        client(app).game("900001")


def test_406_is_named_and_backed_off_from_until_it_ends(league):
    app, clock = Faulty(league), ManualClock(START)
    refusal = app.inject(status(406), times=None)
    api = client(app, clock)
    for _ in range(30):
        with pytest.raises(TurnedAway, match="HTTP 406"):
            api.schedule(*EVER)
        clock.sleep(60)
    assert refusal.hits == 6
    app.heal()
    clock.sleep(30 * 60)
    assert api.schedule(*EVER).fixtures
