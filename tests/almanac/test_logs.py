"""The Lab's game logs, when the publisher is down."""

import httpx
import pytest

from almanac.logs import available_logs
from tests.almanac.made_up import Shelf, log_row, season
from wire.errors import FeedError

DOWN = httpx.ConnectError("refused")


def published(year):
    return season(year, log_row(f"BRO{year}05010", 1, 2))


@pytest.fixture
def shelf(tmp_path):
    return Shelf(published(1901) | published(1902), tmp_path)


@pytest.mark.parametrize("fault", [DOWN, 503])
def test_stored_logs_are_used_and_named_when_the_publisher_is_down(shelf, fault):
    first = available_logs(shelf.store(1903))
    shelf["/gamelogs/gl1903.zip"] = fault
    assert available_logs(shelf.store(1903)).equals(first)
    assert "Using the stored game logs: 2 seasons, to 1902." in shelf.said[-1]


def test_refresh_fails_when_the_publisher_is_down(shelf):
    available_logs(shelf.store())
    shelf["/gamelogs/gl1901.zip"] = DOWN
    with pytest.raises(FeedError):
        available_logs(shelf.store(refresh=True))


def test_first_run_fails_when_the_publisher_is_down(shelf):
    shelf["/gamelogs/gl1901.zip"] = DOWN
    with pytest.raises(FeedError):
        available_logs(shelf.store())


def test_download_that_is_cut_off_fails_rather_than_giving_a_part(shelf):
    available_logs(shelf.store(1901))
    shelf["/gamelogs/gl1903.zip"] = DOWN
    with pytest.raises(FeedError):
        available_logs(shelf.store(1903))
