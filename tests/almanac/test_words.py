import pytest

from almanac.pitches import read_pitches
from almanac.words import describe, ordinal, remark


@pytest.mark.parametrize(
    ("event", "words"),
    [
        ("E3/G.2-H(UR)", "Bo reaches on an error by first baseman Bill. Cy scores."),
        ("HR/F78.3-H;2-H;1-H", "Bo hits a grand slam to left-center. Di, Cy and Al Jr. score."),
        ("D7.1XH(762);B-3", "Bo doubles to left. Al Jr. is out at home. Bo goes to third."),
        ("64(1)3/GDP", "Bo grounds into a double play to short. Al Jr. is out."),
        ("K+SB2/C", "Bo is called out on strikes. Al Jr. steals second."),
        ("K+WP.B-1", "Bo strikes out but reaches base. Wild pitch."),
        ("SB2.1X3(85)", "Al Jr. steals second and is out at third."),
        ("PO2(E2/TH).2-H", "Error by the catcher. Cy scores."),
        ("POCSH(25)", "Di is caught stealing home."),
        ("99", "Bo is out."),
        ("S", "Bo singles."),
        ("OA", "The runners hold."),
    ],
)
def test_play_is_told_with_no_more_than_the_notation_says(event, words):
    assert describe(event, ["Bo", "Al Jr.", "Cy", "Di"], {3: "Bill"}) == words


def test_count_ignores_pick_offs_and_a_foul_with_two_strikes():
    assert [(pitch.balls, pitch.strikes) for pitch in read_pitches("C1*BF>F.VA")] == [
        (0, 1), (1, 1), (1, 2), (1, 2), (2, 2), (2, 3)
    ]  # fmt: skip


def test_readers_see_only_the_part_of_a_comment_that_is_meant_for_them():
    comment = "check this\nej,smitj101,P,doe-j901,Balls and strikes\n$Smith was\nejected\n"
    assert remark(comment, for_readers=True) == "Smith was ejected"


def test_innings_past_the_tenth_have_the_right_endings():
    assert list(map(ordinal, (1, 11, 12, 21, 23))) == ["1st", "11th", "12th", "21st", "23rd"]
