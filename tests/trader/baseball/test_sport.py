"""Catching up, against a synthetic league."""

import io
import shutil
import zipfile
from datetime import UTC, date, datetime, time, timedelta

import httpx
import pytest
from msgspec.structs import replace

from markets.skips import Reason
from sports.baseball.clubs import CLUBS
from sports.baseball.statsapi import TurnedAway
from strategy import modelfile
from strategy.baseball.ratings import Ratings, update
from strategy.forecast import Layer
from tests.trader.simulator.faults import Faulty, lost_request, rewrite, status
from trader.baseball import model_states
from trader.baseball.archive import GAMES
from trader.baseball.feeds.backlog import FEW
from trader.baseball.feeds.sync import sync
from trader.baseball.model_states import RATINGS, States
from trader.baseball.sport import Baseball
from trader.plugins.contracts import Progress
from trader.settings import Settings
from trader.simulator.mlb import League
from trader.simulator.server import Router
from wire.clock import ManualClock
from wire.errors import BadInput, FeedError
from wire.http import Network

YEAR = modelfile.thaw("ratings", Ratings).model.through.year + 1
NOON = datetime(YEAR, 7, 10, 16, tzinfo=UTC)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
SETTINGS = Settings(
    mlb_base_url="http://feeds.test/api",
    retrosheet_base_url="http://feeds.test/files",
    register_base_url="http://feeds.test/files",
)


class FaultySeason:
    def __init__(self, database):
        self.database, self.clock, self.league = database, ManualClock(NOON), League()
        self.files, self.asked = {}, []
        self.faults = Faulty(Router({"/api": self.league, "/files": self.serve_file}))
        self.network = Network(self.clock, httpx.MockTransport(self.faults))
        self.restart()

    def serve_file(self, request):
        self.asked.append(name := request.url.path.rpartition("/")[2])
        if name.startswith("people-"):
            return httpx.Response(200, text="key_retro,key_mlbam,birth_year\n")
        return httpx.Response(200, content=self.files[name]) if name in self.files else httpx.Response(404)

    def restart(self):
        self.sport = Baseball(SETTINGS, self.network, self.database)

    def tick(self, seconds=200):
        self.schedule = self.sport.schedule()
        return self.sport.advance(self.schedule, self.clock.now() + timedelta(seconds=seconds))

    def sync(self, first_year):
        self.lines = []
        sync(SETTINGS, self.network, self.database, first_year, self.lines.append)

    def played(self, days_ago, away="BOS", home="NYY"):
        """A night game."""
        game = self.league.add(away, home, NOON - days_ago * DAY + 7 * HOUR)
        game.finish(1, 9)
        return game

    def publish(self, year, *days):
        """Retrosheet's files for Boston at New York on these days, with no plays."""
        events, log = "", ""
        for day in days:
            events += f"id,NYA{day:%Y%m%d}0\ninfo,visteam,BOS\ninfo,hometeam,NYA\ninfo,site,NYC21\n"
            events += "".join(f"start,p{s}{n},X,{s},{n},{n}\n" for s in (0, 1) for n in range(1, 10))
            log += "," * 160 + "\n"
        for name, member, text in ((f"{year}eve.zip", "A.EVA", events), (f"gl{year}.zip", "gl1.txt", log)):
            with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
                archive.writestr(member, text)
            self.files[name] = packed.getvalue()

    def feeds_asked(self):
        return [url.path.split("/")[-3] for url in self.league.requests if url.path.endswith("/live")]

    def objection(self, game):
        skip = self.sport.objection(next(each for each in self.schedule.games if each.id == game.id))
        return skip and skip.reason

    def assert_ratings_are_the_archive_applied_once(self):
        expected = model_states.thaw("ratings", Ratings).model
        for game in GAMES.read(self.database, expected.through + DAY):
            update(expected, game)
        assert States(self.database)[RATINGS] == expected


@pytest.fixture
def world(database):
    return FaultySeason(database)


def test_long_backlog_takes_several_ticks_in_order_and_fetches_no_game_twice(world):
    games = [world.played(days_ago) for days_ago in range(60, 0, -1)]
    first = world.tick(seconds=4)
    assert 0 < first.done < first.total == 60
    world.restart()
    assert world.tick() == Progress(60, 60)
    assert world.feeds_asked() == [game.id for game in games]
    world.assert_ratings_are_the_archive_applied_once()


def test_crash_in_the_middle_of_a_pass_loses_and_repeats_nothing(world):
    def die(app, request):
        raise KeyboardInterrupt

    games = [world.played(days_ago) for days_ago in (9, 8, 7)]
    world.faults.inject(die, path=games[2].id)
    with pytest.raises(KeyboardInterrupt):
        world.tick()
    world.restart()
    assert world.tick() == Progress(3, 3)
    assert world.feeds_asked() == [game.id for game in games]
    world.assert_ratings_are_the_archive_applied_once()


def test_routine_tick_makes_one_request_and_neither_writes_nor_decodes_the_ratings(world, monkeypatch):
    world.played(1)
    world.tick()
    ratings = world.sport._states[RATINGS]
    world.league.requests.clear()
    monkeypatch.setattr(world.database, "writing", None)
    assert world.tick() == Progress(1, 1)
    assert len(world.league.requests) == 1
    assert world.sport._states[RATINGS] is ratings


def test_result_applied_by_another_process_moves_the_forecast(world):
    coming = world.league.add("BOS", "NYY", NOON + 7 * HOUR)

    def forecast():
        world.tick()
        game = next(game for game in world.schedule.games if game.id == coming.id)
        return world.sport.families[0].forecast(game)["winner"]

    before = forecast()
    world.played(1)
    other = Baseball(SETTINGS, world.network, world.database)
    other.advance(other.schedule(), NOON + HOUR)
    after = forecast()
    assert after.chances["NYY"] > before.chances["NYY"]
    assert after.chances["NYY"] + after.chances["BOS"] == pytest.approx(1)
    assert after.layer is Layer.EARLY


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda game: game.name_starter("NYY", None), Reason.NO_STARTER),
        (lambda game: game.begin(), Reason.STARTED),
    ],
)
def test_game_without_a_starter_or_under_way_has_no_forecast(world, change, reason):
    change(world.league.add("BOS", "NYY", NOON + HOUR))
    world.tick()
    assert world.sport.families[0].forecast(world.schedule.games[0])["winner"].reason is reason


def test_pass_with_no_time_only_loads_and_says_how_far_behind_it_is(world, monkeypatch):
    world.played(2)
    monkeypatch.setattr(world.database, "writing", None)
    assert world.tick(seconds=0).behind
    assert (len(world.league.requests), world.asked) == (1, [])


def test_one_failing_feed_blocks_its_clubs_at_once_and_for_two_weeks_at_most(world):
    world.played(1).feed_status = 500
    world.played(1, "SD", "SF")
    blocked = []
    for day in (0, 1, 13, 14):
        world.clock.time = NOON + day * DAY
        theirs = world.league.add("TB", "NYY", world.clock.now() + HOUR)
        others = world.league.add("SD", "SF", world.clock.now() + HOUR)
        progress = world.tick()
        assert (progress.behind, world.objection(others)) == (False, None)
        blocked.append((world.objection(theirs) is Reason.STALE_RATINGS, bool(progress.lacking)))
    assert blocked == [(True, False), (True, True), (True, True), (False, False)]


def test_game_that_turns_up_late_is_applied_in_its_place(world):
    late = world.played(20)
    late.feed_status = 404
    world.played(2).finish(12, 0)
    assert world.tick() == Progress(1, 1)
    late.feed_status = 200
    assert world.tick() == Progress(2, 2)
    world.assert_ratings_are_the_archive_applied_once()


def test_past_days_that_were_listed_as_empty_are_asked_for_once_more(world):
    game = world.played(20)
    world.faults.inject(lambda *_: httpx.Response(200, json={"dates": []}), times=None)
    assert world.tick() == Progress(0, 0)
    world.faults.heal()
    world.clock.time += HOUR
    assert (world.tick(), world.feeds_asked()) == (Progress(1, 1), [game.id])
    world.league.requests.clear()
    world.clock.time += HOUR
    world.tick()
    assert len(world.league.requests) == 1


def test_failure_to_list_empty_days_again_holds_up_nothing_and_is_not_hammered(world):
    world.tick()
    world.clock.time += HOUR
    schedule, rule = world.sport.schedule(), world.faults.inject(status(404), path="/api", times=None)
    for _ in range(2):
        assert not world.sport.advance(schedule, world.clock.now() + HOUR).behind
    assert rule.hits == 1
    world.clock.time += HOUR
    world.sport.advance(schedule, world.clock.now() + HOUR)
    assert rule.hits == 2


def test_outage_of_every_feed_stays_behind_and_is_not_hammered(world):
    for club in CLUBS[1:]:
        for days_ago in (10, 11):
            world.played(days_ago, CLUBS[0].abbreviation, club.abbreviation)
    outage = world.faults.inject(status(404), path="/feed/", times=None)
    ticks = [world.tick() for _ in range(25)]
    assert {(tick.done, tick.total, bool(tick.lacking)) for tick in ticks} == {(0, 58, True)}
    assert outage.hits == 25 * 3 > 58 > FEW


def test_feed_of_another_game_is_not_archived(world):
    world.played(1)
    world.faults.inject(rewrite(lambda feed: feed["gameData"]["teams"]["away"].update(id=135)), path="/feed/")
    world.tick()
    assert not GAMES.keys(world.database)


def test_406_on_a_feed_stops_the_pass(world):
    world.played(1), world.played(2)
    refusal = world.faults.inject(status(406), path="/feed/", times=None)
    with pytest.raises(TurnedAway):
        world.tick()
    assert refusal.hits == 1


def test_postponed_game_is_not_applied_and_a_resumed_one_is_applied_once(world):
    world.league.add("SD", "SF", NOON - DAY).postpone(to=NOON + DAY)
    resumed = world.league.add("BOS", "NYY", NOON - 9 * DAY)
    resumed.suspend(until=NOON + HOUR)
    assert world.tick() == Progress(0, 0)
    world.clock.sleep(4 * 3600)
    resumed.finish(1, 2)
    assert [world.tick(), world.tick()] == [Progress(1, 1)] * 2
    assert [(game.matchup.day, game.ended) for game in GAMES.read(world.database)] == [
        ((NOON - 9 * DAY).date(), NOON.date())
    ]


def test_first_game_of_a_doubleheader_is_not_fetched_again_when_renumbered(world):
    game = world.league.add("BOS", "NYY", NOON - DAY, number=1)
    game.finish(1, 2)
    world.tick()
    game.matchup = replace(game.matchup, number=0)
    assert world.tick() == Progress(1, 1)
    assert world.feeds_asked() == [game.id]


def test_off_season_is_caught_up_in_and_retrosheet_is_asked_once(world):
    world.played(0)
    world.clock.time = datetime(YEAR + 1, 1, 15, tzinfo=UTC)
    coming = world.league.add("BOS", "NYY", world.clock.now() + HOUR)
    for _ in range(3):
        world.restart()
        assert world.tick() == Progress(1, 1)
    assert world.asked == [f"{YEAR}eve.zip"]
    assert world.objection(coming) is None


def test_published_season_comes_from_retrosheet_but_for_its_postseason(world):
    held, published, postseason = world.played(1), world.played(-30), world.played(-95)
    world.tick()
    world.publish(YEAR, held.matchup.day, published.matchup.day)
    world.clock.time = datetime(YEAR + 1, 3, 1, tzinfo=UTC)
    assert world.tick() == Progress(3, 3)
    assert world.feeds_asked() == [held.id, postseason.id]
    assert GAMES.read(world.database)[0].home.runs == 0 != held.result.home.runs
    world.assert_ratings_are_the_archive_applied_once()


def test_unreachable_retrosheet_leaves_the_season_to_mlb(world):
    world.played(0)
    world.clock.time = datetime(YEAR + 1, 3, 1, tzinfo=UTC)
    world.faults.inject(lost_request, path="/files", times=None)
    assert world.tick() == Progress(1, 1)


def test_new_shipped_ratings_are_rebuilt_from_the_archive(world, monkeypatch, tmp_path):
    covered, _ = world.played(9), world.played(2)
    world.tick()
    release = modelfile.thaw("ratings", Ratings).model
    update(release, replace(covered.result, home=replace(covered.result.home, runs=0)))
    shutil.copytree(modelfile.FROZEN, tmp_path, dirs_exist_ok=True)
    (tmp_path / "ratings.json").write_bytes(modelfile.freeze(release))
    monkeypatch.setattr(model_states, "thaw", lambda name, kind, *_: modelfile.thaw(name, kind, tmp_path))
    world.restart()
    assert world.tick() == Progress(2, 2)
    assert len(world.feeds_asked()) == 2
    world.assert_ratings_are_the_archive_applied_once()


def test_sync_asks_mlb_for_no_old_season_and_spares_the_tick_its_work(world):
    old = world.league.add("BOS", "NYY", datetime.combine(date(YEAR - 2, 7, 1), time(23), UTC))
    old.finish(1, 2)
    recent = world.played(20)
    world.publish(YEAR - 1, date(YEAR - 1, 7, 1))
    world.sync(YEAR - 2)
    assert world.lines == [
        f"Retrosheet {YEAR - 2}: not published",
        f"Retrosheet {YEAR - 1}: 1 games; no postseason",
        "MLB: 1 of 1 games",
    ]
    world.sync(YEAR - 1)
    assert world.lines == [f"Retrosheet {YEAR - 1}: 1 games; no postseason", "MLB: no new games"]
    assert world.tick() == Progress(1, 1)
    assert world.feeds_asked() == [recent.id]


def test_sync_keeps_retrosheets_games_when_mlb_is_unreachable(world):
    world.publish(YEAR - 1, date(YEAR - 1, 7, 1))
    world.faults.inject(lost_request, path="/api", times=None)
    with pytest.raises(FeedError, match=r"Could not reach MLB.*What Retrosheet gave is kept"):
        world.sync(YEAR - 1)
    assert GAMES.keys(world.database) == {f"NYA{YEAR - 1}07010"}


def test_sync_fails_when_a_game_cannot_be_fetched(world):
    world.played(5).feed_status = 404
    with pytest.raises(FeedError, match="HTTP 404"):
        world.sync(YEAR)


@pytest.mark.parametrize("year", [25, YEAR + 1])
def test_sync_from_an_impossible_year_is_refused(world, year):
    with pytest.raises(BadInput, match="--from"):
        world.sync(year)
