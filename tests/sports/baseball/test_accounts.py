import pytest

from sports.baseball.accounts import PLAY_FIELDS, read_accounts
from sports.baseball.moves import NOBODY
from sports.baseball.plays import read_play, split_play
from tests.publisher import zipped
from wire.errors import Malformed

HEAD = """id,BOS202107040
info,visteam,NYA
start,ace,"Al Ace",1,0,1
start,one,"Ken One, Jr.",0,1,8
start,two,"Tom Two",0,2,4
"""
_ = NOBODY


def read(text, leave_out=None):
    events = zipped({"2021BOS.EVA": text.replace("\n", "\r\n")})
    return list(read_accounts(events, leave_out) if leave_out else read_accounts(events))


def plays(text, *fields):
    rows = [dict(zip(PLAY_FIELDS, play, strict=True)) for play in read(HEAD + text)[0].plays]
    return [tuple(row[field] for field in fields) for row in rows]


@pytest.mark.parametrize(
    ("text", "outs", "runs", "bases"),
    [
        ("S8/L.2-H;1X3(85)", 1, 1, (0, _, 3)),
        ("64(1)3/GDP.3-H", 2, 1, (_, 2, _)),
        ("54(1)/FO", 1, 0, (0, 2, 3)),
        ("8(B)84(2)/LDP", 2, 0, (1, _, 3)),
        ("64(1)E3", 1, 0, (0, 2, 3)),
        ("6E3/G.1-2", 0, 0, (0, 1, 3)),
        ("K+WP.B-1", 0, 0, (0, 2, 3)),
        ("K+CS2(26)/DP", 2, 0, (_, 2, 3)),
        ("W+SBH", 0, 1, (0, 2, _)),
        ("SB3;SB2", 0, 0, (_, 1, 2)),
        ("CS2(2E4).1-3", 0, 0, (_, 2, 1)),
        ("PO1(E1/TH)", 0, 0, (1, 2, 3)),
        ("POCSH(1252)", 1, 0, (1, 2, _)),
        ("D7.1XH(7E2)", 0, 1, (_, 0, 3)),
        ("D7.1XH(E7)(72)", 1, 0, (_, 0, 3)),
        ("C/E2", 0, 0, (0, 2, 3)),
        ("DGR", 0, 0, (1, 0, 3)),
        ("DI.1-2", 0, 0, (_, 1, 3)),
        ("FLE5#", 0, 0, (1, 2, 3)),
        ("6!4(1)3!/GDP", 2, 0, (_, 2, 3)),
        ("43,2-3", 1, 0, (1, _, 2)),
        ("99", 1, 0, (1, 2, 3)),
    ],
)
def test_play_gives_its_outs_runs_and_where_each_bases_runner_came_from(text, outs, runs, bases):
    running = read_play(text).running
    assert (running.outs, running.runs, running.bases) == (outs, runs, bases)


def test_slash_in_brackets_starts_no_modifier():
    assert split_play("PO1(E1/TH)/MREV.1-2") == ("PO1(E1/TH)", ["MREV"])


def test_pinch_runner_takes_the_base_and_a_reliever_the_mound():
    text = """play,1,0,one,00,X,D7
play,1,0,two,00,,NP
sub,fast,"Fred Fast",0,1,12
sub,lefty,"Lou Lefty",1,0,1
play,1,0,two,00,X,S8.2-H
play,1,0,three,02,CSS,K
"""
    assert plays(text, "pitcher", "first", "second", "away_runs") == [
        ("ace", None, None, 0),
        ("lefty", None, "fast", 0),
        ("lefty", "two", None, 1),
    ]
    assert read(HEAD + text)[0].lineups[1][2] == "Ken One, Jr."


def test_extra_inning_starts_with_its_placed_runner_or_whoever_runs_for_him():
    text = """play,9,1,x,00,X,S8
radj,one,2
play,10,0,two,00,,NP
sub,fast,"Fred Fast",0,1,12
play,10,0,two,00,X,63
play,10,1,y,00,X,63
"""
    assert plays(text, "outs", "first", "second")[1:] == [(0, None, "fast"), (0, None, None)]


def test_game_that_cannot_be_read_loses_only_itself():
    text = HEAD + "play,1,0,one,00,,ZZ\n" + HEAD.replace("040", "050") + "play,1,0,one,00,,K\n"
    faults = []
    assert [game.id for game in read(text, faults.append)] == ["BOS202107050"]
    assert faults == ["game BOS202107040 in 2021BOS.EVA: unknown play 'ZZ'"]
    with pytest.raises(Malformed):
        read(text)
