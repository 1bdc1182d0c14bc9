import pytest

from sports.football.internationals import Goal, Result, matches
from wire.errors import BadInput
from wire.table import parse_table

HEADER = "date,home_team,away_team,home_score,away_score,tournament,neutral\n"
RESULT = HEADER + "2022-12-09,Curaçao,Brazil,1,0,Cup,1\n"


def read(goal):
    goals = parse_table(f"date,home_team,away_team,team,minute\n2022-12-09,{goal}\n", "goals", Goal)
    return next(matches(parse_table(RESULT, "results", Result), goals))


@pytest.mark.parametrize(
    "goal",
    ["Curaçao,Brazil,CURAÇAO,117", "curacao,brazil,Curaçao,117", "Curaçao,Brazil,Curaçao,\uff11\uff11\uff17"],
)
def test_goal_in_extra_time_is_taken_out_however_it_is_typed(goal):
    assert (read(goal).goals, read(goal).extra_time) == ((0, 0), (1, 0))


def test_goal_by_neither_side_is_refused():
    with pytest.raises(BadInput, match="line 2: the goal is by Peru"):
        read("Curaçao,Brazil,Peru,117")
