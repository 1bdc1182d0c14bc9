"""The game here is synthetic. Tests that take `shared` read Retrosheet's own files."""

import csv
import io
import zipfile
from collections import Counter
from datetime import date

import pytest

from sports.baseball import register, retrosheet, retrosheet_zips
from sports.baseball.clubs import BY_TEAM_ID
from sports.baseball.parks import VENUES
from sports.baseball.plays import count_pitches, read_play
from sports.baseball.records import Contact, Result, Weather, name_key
from wire.errors import Malformed

STARTS = [f'start,{side}bat{slot},"A, B",{side},{slot},{slot + 1}' for side in "01" for slot in range(1, 10)]
GAME = "\r\n".join(
    [
        "id,BOS203106262",
        "info,visteam,FLO",
        "info,hometeam,BOS",
        "info,site,BOS07",
        "info,daynight,day",
        "info,innings,7",
        "info,umphome,ump1",
        "info,temp,71",
        "info,winddir,fromlf",
        "info,windspeed,10",
        *STARTS,
        'start,0arm,"C",0,0,1',
        'start,1arm,"D",1,0,1',
        "play,1,0,0bat1,30,BBBB,W",
        "play,1,0,0bat2,10,1>B,SB2",
        "play,1,0,0bat2,10,1>B.X,HR/F7.2-H",
        'com,"suspended,20310627,BOS07,rain"',
        "play,1,0,0bat3,00,,NP",
        'sub,1pen,"E",1,0,1',
        "play,1,0,0bat3,02,.CAS,K",
        "badj,1bat1,L",
        "play,1,1,1bat1,00,X,S8/L",
        "play,1,1,1bat2,00,X,64(1)3/GDP",
    ]
)
ROSTER = "1arm,D,D,L,L,BOS,P\r\n0bat1,A,B,B,R,FLO,C\r\n0bat2,A,B,L,R,FLO,1B\r\n"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def log():
    row = [""] * 161
    row[:2], row[6], row[13], row[77:79] = (
        ("20310626", "2"),
        "BOS",
        '"20310826,,0,0,4"',
        ("ump1", "J.R. Núñez"),
    )
    row[9:11] = "2", "0"
    return zipped({"GL2031.TXT": ",".join(row).encode("latin-1")})


def read(text=GAME, name="2031BOS.EVA"):
    (game,) = retrosheet.read_games(
        zipped({name: text, "bos2031.ros": ROSTER}), log(), {"1arm": 7, "0bat1": 8}
    )
    return game


@pytest.mark.parametrize(
    ("text", "result", "contact", "runs"),
    [
        ("K+CS2(24)/DP", Result.STRIKEOUT, Contact.NONE, 0),
        ("K/BF", Result.STRIKEOUT, Contact.NONE, 0),
        ("W+WP.3-H", Result.WALK, Contact.NONE, 1),
        ("IW", Result.INTENTIONAL_WALK, Contact.NONE, 0),
        ("HP", Result.HIT_BY_PITCH, Contact.NONE, 0),
        ("C/E2.B-1", Result.INTERFERENCE, Contact.NONE, 0),
        ("HR/F78.2-H;1-H", Result.HOME_RUN, Contact.FLY, 3),
        ("HR9/L9.B-H", Result.HOME_RUN, Contact.LINE, 1),
        ("DGR/L9LS", Result.DOUBLE, Contact.LINE, 0),
        ("S8/G6.2XH(82)", Result.SINGLE, Contact.GROUND, 0),
        ("T9/F.1XH(9E2)(UR)", Result.TRIPLE, Contact.FLY, 1),
        ("S7/L.2XH(E7)(72)", Result.SINGLE, Contact.LINE, 0),
        ("54(1)/FO/G5", Result.OUT, Contact.GROUND, 0),
        ("2/FL/P2F", Result.OUT, Contact.POP, 0),
        ("E1/SH/BG", Result.OUT, Contact.BUNT, 0),
        ("SBH;SB2", None, Contact.NONE, 1),
        ("POCSH(1E2)", None, Contact.NONE, 1),
        ("WP.2-3", None, Contact.NONE, 0),
        ("DI.1-2", None, Contact.NONE, 0),
        ("FLE5", None, Contact.NONE, 0),
    ],
)
def test_play_gives_its_result_contact_and_runs(text, result, contact, runs):
    assert read_play(text)[:3] == (result, contact, runs)


def test_only_thrown_pitches_are_counted():
    assert count_pitches("1>B*B+2.CVAFNX") == 5


def test_game_is_read_under_mlbs_names_and_dated_by_its_end():
    game = read()
    matchup = game.matchup
    assert (matchup.away.club, matchup.home.starter, matchup.away.lineup[0], matchup.park) == ("MIA", 7, 8, 3)
    assert (matchup.day, matchup.number, game.ended) == (date(2031, 6, 26), 2, date(2031, 8, 26))
    assert (matchup.night, matchup.innings, matchup.postseason) == (False, 7, False)
    assert (matchup.weather, matchup.umpire) == (Weather(71, -7.0), name_key("JR Nunez"))
    assert (game.away.runs, game.home.runs) == (2, 0)


def test_plate_appearances_follow_pitching_changes_and_hands():
    game = read()
    walk, homer, strikeout = game.away.appearances
    assert [turn.pitcher == 7 for turn in game.away.appearances] == [True, True, False]
    assert [(turn.bats_left, turn.throws_left) for turn in (walk, homer)] == [(False, True), (True, True)]
    assert (homer.pitches, strikeout.pitches) == (2, 2)
    assert [turn.bats_left for turn in game.home.appearances] == [True, False]


def test_comment_whose_quote_is_never_closed_loses_no_play():
    assert read(GAME.replace("badj,", 'com,"He came up limping\r\nbadj,')) == read()


def test_postseason_game_is_dated_by_its_suspension_comment():
    game = read(name="2031WS.EVE")
    assert (game.matchup.postseason, game.ended) == (True, date(2031, 6, 27))


def test_unknown_players_park_and_club_do_not_lose_the_game():
    text = GAME.replace("BOS07", "NEW01").replace("FLO", "NSH").replace("temp,71", "temp,0")
    matchup = read(text.replace("fromlf", "unknown")).matchup
    assert (matchup.away.club, matchup.weather) == ("NSH", Weather())
    assert max(matchup.park, *matchup.home.lineup) < 0
    assert len(set(matchup.home.lineup)) == 9
    assert matchup.home.lineup == read().matchup.home.lineup


@pytest.mark.parametrize(
    ("events", "game_log", "message"),
    [
        (b"<html>Not found</html>", log(), "cannot be read"),
        (zipped({"2031BOS.EVA": GAME})[:-30], log(), "cannot be read"),
        (zipped({"TEAM2031": ""}), log(), "no games"),
        (zipped({"2031BOS.EVA": GAME + "\r\nplay,2,0,0bat4,00,X,ZZ"}), log(), "BOS203106262"),
        (zipped({"2031BOS.EVA": GAME + "\r\nplay,2,0"}), log(), "BOS203106262"),
        (zipped({"2031BOS.EVA": GAME}), zipped({"gl2031.txt": "a,b"}), "2 fields"),
        (zipped({"2031BOS.EVA": GAME}), zipped({"readme.txt": ""}), "no games"),
    ],
    ids=["a page", "cut short", "no events", "unknown play", "short play", "short log row", "no log"],
)
def test_damaged_archive_is_refused_with_its_cause(events, game_log, message):
    with pytest.raises(Malformed, match=message):
        retrosheet.read_games(events, game_log, {})


def test_archive_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(retrosheet_zips, "MAX_UNPACKED", 500)
    with pytest.raises(Malformed, match="unpacks to more"):
        read()


def test_register_is_read_by_column_name_and_skips_people_without_both_ids():
    part = "name,birth_year,key_retro,key_mlbam\nGarcía,1999,garcl001,5\nB,,bbbbb001,6\nC,1990,,7\n"
    assert register.read_people(part.encode()) == [("garcl001", 5, 1999), ("bbbbb001", 6, None)]


@pytest.mark.parametrize("part", [b"", b"<html>", b"key_retro,key_mlbam,birth_year\na,b,c\n", b"\xff\xfe"])
def test_file_that_is_not_the_register_is_refused(part):
    with pytest.raises(Malformed, match="register"):
        register.read_people(part)


def test_clubs_and_their_parks_agree_with_mlbs_list(shared):
    with (shared / "mlb-statsapi" / "reference" / "team_ids.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == len(BY_TEAM_ID) == 30
    for row in rows:
        club = BY_TEAM_ID[int(row["team_id"])]
        assert (club.abbreviation, club.retrosheet[0]) == (row["abbreviation"], row["retro"])
        assert row["division"].startswith(club.league[0]) and row["division"].endswith(club.division)
        assert int(row["venue_id"]) in VENUES.values()


def logged(archive):
    """By game id: the day that it ended, then each side's runs, hits, home runs, walks and strikeouts."""
    with zipfile.ZipFile(archive) as opened:
        rows = list(csv.reader(opened.read(opened.namelist()[0]).decode().splitlines()))
    fields = (9, 22, 25, 30, 32, 10, 50, 53, 58, 60)
    return {
        row[6] + row[0] + row[1]: [row[13][:8] or row[0], *(int(row[at]) for at in fields)] for row in rows
    }


def counted(games):
    def line(batting):
        count = Counter(turn.result for turn in batting.appearances)
        hits = sum(count[result] for result in range(Result.SINGLE, Result.HOME_RUN + 1))
        walks = count[Result.WALK] + count[Result.INTENTIONAL_WALK]
        return batting.runs, hits, count[Result.HOME_RUN], walks, count[Result.STRIKEOUT]

    return {game.id: [f"{game.ended:%Y%m%d}", *line(game.away), *line(game.home)] for game in games}


def real_games(shared, year, part):
    folder = shared / "data" / "retrosheet"
    files = (folder / "events" / f"{year}{part}.zip", folder / "gamelogs" / f"gl{year}.zip")
    return retrosheet.read_games(*(file.read_bytes() for file in files), {})


@pytest.mark.parametrize(
    "year", [pytest.param(year, marks=[] if year == 2020 else pytest.mark.slow) for year in range(2010, 2026)]
)
def test_every_games_counts_equal_the_game_logs(shared, year):
    assert counted(real_games(shared, year, "eve")) == logged(
        shared / f"data/retrosheet/gamelogs/gl{year}.zip"
    )


@pytest.mark.slow
def test_every_postseason_games_counts_equal_the_game_logs(shared):
    expected = {}
    for series in ("wc", "dv", "lc", "ws"):
        expected |= logged(shared / f"data/retrosheet/gamelogs/gl{series}.zip")
    found = counted(game for year in range(2010, 2024) for game in real_games(shared, year, "post"))
    assert found == {key: line for key, line in expected.items() if key[3:7] >= "2010"}
