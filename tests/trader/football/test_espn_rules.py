"""What ESPN refuses, and a schedule that arrives in spite of it."""

from datetime import UTC, datetime, timedelta

import httpx
import pytest

from trader.engine.slate import SLATE


@pytest.mark.parametrize("today", [(2026, 10, 28), (2026, 11, 2), (2026, 12, 30)])
def test_fixtures_arrive_across_a_months_end_and_only_within_the_schedules_span(football, today):
    football.clock.time = datetime(*today, 12, tzinfo=UTC)
    old, played, *coming, far = (football.match(hours=24 * days + 3) for days in (-9, -5, 0, 4, 16, 19))
    for match in (old, played):
        match.finish(1, 0)
    assert football.tick().games == 3
    assert [game.start for game in SLATE.get(football.daemon.database).games] == [m.start for m in coming]
    listed = {game.id for game in football.daemon.sports[0].schedule().games}
    assert [f"espn-{match.id}" in listed for match in (old, played, far)] == [False, True, False]


def test_simulator_refuses_what_espn_refuses(football):
    for _ in range(30):
        football.match()
    month, day = f"{football.clock.now():%Y%m}", football.clock.now()

    def ask(agent="python-httpx/0.28.1", **query):
        address = football.settings["espn_base_url"] + "/sports/soccer/eng.1/scoreboard"
        return httpx.get(address, params=query, headers={"User-Agent": agent})

    assert ask(dates=f"{day:%Y%m%d}-{day + timedelta(days=1):%Y%m%d}").status_code == 400
    assert [ask(agent, dates=month).status_code for agent in ("stakebook", "Mozilla/5.0")] == [403, 403]
    assert [len(ask(dates=month, limit=limit).json()["events"]) for limit in (500, 600)] == [30, 25]
