import pytest

from almanac import history
from almanac.build import build
from almanac.edition import open_edition
from almanac.replay import replay
from almanac.store import Damaged, parts_folder
from tests.almanac.made_up import HOMER, Shelf, account, halves, log_row, season
from tests.publisher import zipped
from wire.errors import FeedError, Malformed

YEARS = range(1901, 1903)
FIRST, SECOND = "BRO190105010", "BRO190205010"
ONE_NIL = halves((0, HOMER))


@pytest.fixture
def shelf(tmp_path):
    files = season(1901, log_row(FIRST, 1, 0), account(FIRST, ONE_NIL))
    files |= season(1902, log_row(SECOND, 1, 0), account(SECOND, ONE_NIL))
    return Shelf(files, tmp_path / "my [own] almanac")


def replayed(shelf, game):
    edition = open_edition(shelf.folder)
    return replay(edition, edition.game(game))


@pytest.mark.parametrize("fault", [503, KeyboardInterrupt()])
def test_stopped_build_leaves_the_last_one_working_and_the_next_carries_on(shelf, fault):
    build(shelf.store(1901), YEARS[:1])
    shelf["/events/1902post.zip"] = fault
    with pytest.raises((FeedError, KeyboardInterrupt)):
        build(shelf.store(), YEARS)
    assert open_edition(shelf.folder).games["id"].to_list() == [FIRST]
    assert len(replayed(shelf, FIRST).plays) == 72

    del shelf["/events/1902post.zip"]
    shelf.asked.clear()
    build(shelf.store(), YEARS)
    assert shelf.keys().isdisjoint(shelf.asked)
    assert replayed(shelf, SECOND).plays[-1].p_home == 0


def test_refresh_takes_the_publishers_correction(shelf):
    build(shelf.store(), YEARS)
    shelf |= season(1901, log_row(FIRST, 2, 0), account(FIRST, halves((0, HOMER), (2, HOMER))))
    build(shelf.store(refresh=True), YEARS)
    assert replayed(shelf, FIRST).plays[-1].away_runs == 2


def test_zip_that_is_not_one_loses_only_its_season_and_is_named(shelf):
    shelf["/events/1901eve.zip"] = b"<html>Moved</html>"
    with pytest.raises(Malformed, match=r"built, but Retrosheet's 1901eve\.zip"):
        build(shelf.store(), YEARS)
    assert open_edition(shelf.folder).coverage.seasons == "1902"
    assert "has no plays" in replayed(shelf, FIRST).missing


def test_bad_row_of_a_log_and_plays_that_miss_the_score_lose_only_themselves(shelf):
    other = "BRO190105020"
    logged = log_row(FIRST, 1, 0) + '"19010503,"0","open quote\r\n' + log_row(other, 5, 0)
    shelf |= season(1901, logged, account(FIRST, ONE_NIL) + account(other, ONE_NIL))
    build(shelf.store(), YEARS)
    assert [bool(replayed(shelf, game).plays) for game in (FIRST, other)] == [True, False]
    assert open_edition(shelf.folder).coverage.seasons == "1901\N{EN DASH}1902 (1901 only in part)"
    assert "Left out of gl1901.zip: 1 of its rows" in shelf.said[0]
    assert any(f"game {other}: its plays give 1-0" in line for line in shelf.said)


def test_postseason_game_that_no_log_has_is_known_from_its_plays(shelf):
    game = "BRO190210010"
    played = halves((0, ["HR"] * 10 + HOMER))
    shelf["/events/1902post.zip"] = zipped({"1902ws.eve": account(game, played, info="info,tiebreaker,2")})
    build(shelf.store(), YEARS)
    found = replayed(shelf, game).game
    assert (found.round, found.away_line, found.away_hits, found.placed_runner) == (
        "ws",
        "(11)00000000",
        19,
        False,
    )
    assert [score.count for score in history.scorigami(open_edition(shelf.folder).regular)] == [2]


def test_logs_alone_give_records_and_deficits_and_the_classics_still_replay(tmp_path):
    logged = log_row(FIRST, 5, 6, lines=("500000000", "000000006"))
    logged += log_row("BRO190105020", 4, 3, lines=("000000004", "300000000"))
    logged += log_row("BRO190105030", 7, 0, forfeit="H") + log_row("BRO190105040", 2, 2)
    shelf = Shelf(season(1901, logged), tmp_path)
    build(shelf.store(), YEARS)
    games = open_edition(tmp_path).games
    assert games["deficit"].to_list() == [5, 3, None, None]
    (brooklyn,) = history.franchises(games, "LAD")[0].seasons
    assert (brooklyn.name, brooklyn.won, brooklyn.lost, brooklyn.tied) == ("Brooklyn Superbas", 2, 1, 1)
    assert replayed(shelf, "NYN198610250").plays[-1].p_home == 1


def test_game_called_early_credits_its_last_play_with_nothing(shelf):
    shelf |= season(1901, log_row(FIRST, 1, 0), account(FIRST, ONE_NIL[:12]))
    build(shelf.store(), YEARS)
    called, full = (replayed(shelf, game).plays[-1] for game in (FIRST, SECOND))
    assert (called.p_home, called.wpa, full.p_home) == (0, 0, 0)
    assert full.wpa < -0.01


def test_publisher_with_no_logs_is_an_error_and_builds_nothing(tmp_path):
    with pytest.raises(FeedError, match="RETROSHEET_BASE_URL"):
        build(Shelf({}, tmp_path).store(), YEARS)
    assert not open_edition(tmp_path).coverage.built


def test_damaged_table_says_how_to_mend_it(shelf):
    build(shelf.store(), YEARS)
    (parts_folder(shelf.folder) / "plays/1901eve.parquet").write_bytes(b"PAR1")
    with pytest.raises(Damaged, match="--refresh"):
        replayed(shelf, FIRST)
    build(shelf.store(refresh=True), YEARS)
    assert replayed(shelf, FIRST).plays
