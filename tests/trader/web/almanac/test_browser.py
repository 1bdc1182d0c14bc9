"""The almanac in headless Chromium."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.trader.web.chromium import FAULTS, opened
from trader.web.publish import publish

pytestmark = pytest.mark.slow

GAME = "/almanac/games/NYN198610250"
PATHS = (
    "", "?era=dead-ball", "/day", "/day?month=7&day=4", "/scorigami", "/greatest", "/oddities",
    "/oddities/no-hitters", "/franchises", "/franchises/AZ", "/games?franchise=BOS", "/games/NYN198610250",
    "/games/BSN192005010",
)  # fmt: skip


def shown(page, *names):
    return [page.locator(f'[data-show="{name}"]').text_content() for name in names]


@pytest.fixture
def replay(browser, url):
    page = opened(browser, complaints := [])
    page.on("pageerror", complaints.append)
    page.goto(url + GAME)
    yield page
    assert complaints == []


@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (1280, "light")])
def test_every_page_fits_the_screen_and_breaks_no_policy(browser, url, width, scheme):
    page = opened(browser, complaints := [], width, scheme)
    for path in PATHS:
        assert page.goto(f"{url}/almanac{path}").status == 200
        assert (path, page.evaluate(FAULTS), complaints) == (path, [], [])


def test_keyboard_steps_through_the_game_and_the_scoreboard_follows(replay):
    assert shown(replay, "inning", "outs", "count", "call") == [
        "Top of the 1st",
        "0",
        "0\N{EN DASH}0",
        "Play ball.",
    ]
    replay.keyboard.press("ArrowRight")
    assert shown(replay, "call", "runners") == ["Wade Boggs singles to third.", "Wade Boggs on first"]
    assert replay.locator(".base.taken").count() == 1
    replay.get_by_role("slider").press("End")
    assert shown(replay, "inning", "favourite", "chance") == ["Final", "Mets win", "100%"]
    replay.keyboard.press("ArrowLeft")
    assert shown(replay, "inning", "outs", "runners") == ["Bottom of the 10th", "2", "Ray Knight on second"]
    assert replay.locator("td.sum").all_text_contents() == ["5", "5"]
    assert replay.locator("[data-side=home] .inning").all_text_contents() == list("0000200102")


def test_link_to_a_pitch_opens_on_that_pitch(replay, browser):
    replay.get_by_label("Pitch by pitch").check()
    for _ in range(2):
        replay.get_by_role("button", name="Next").click()
    wanted = ["1\N{EN DASH}1", "Ball to Wade Boggs."]
    assert shown(replay, "count", "call") == wanted
    other = opened(browser, [])
    other.goto(replay.get_by_role("link", name="Link to this moment").evaluate("link => link.href"))
    assert (other.url, shown(other, "count", "call")) == (replay.url, wanted)
    expect(other.locator(".board")).to_be_in_viewport()


def test_auto_play_goes_on_until_it_is_paused(replay):
    replay.clock.install()
    replay.get_by_role("button", name="Auto-play").click()
    replay.clock.run_for(10_000)
    replay.get_by_role("button", name="Pause").click()
    reached = int(replay.get_by_role("slider").get_attribute("aria-valuenow"))
    replay.clock.run_for(10_000)
    assert int(replay.get_by_role("slider").get_attribute("aria-valuenow")) == reached >= 5


def test_finger_dragged_along_the_chart_scrubs_the_game(browser, url):
    page = browser.new_page(viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    page.goto(f"{url}{GAME}#replay")
    slider, touch = page.get_by_role("slider"), page.context.new_cdp_session(page)
    box, plays = slider.bounding_box(), int(slider.get_attribute("aria-valuemax"))
    for kind, share in (("touchStart", 0.1), ("touchMove", 0.3), ("touchMove", 0.8)):
        point = {"x": box["x"] + share * box["width"], "y": box["y"] + 40}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    reached = round(0.8 * plays)
    expect(page).to_have_url(f"{url}{GAME}#play-{reached}")
    page.get_by_role("button", name="Back").tap()
    expect(slider).to_have_attribute("aria-valuenow", str(reached - 1))


def test_with_no_script_it_is_a_play_list_that_an_oddity_links_into(browser, url):
    page = browser.new_page(java_script_enabled=False)
    page.goto(f"{url}/almanac/oddities/unassisted-triple-plays")
    page.get_by_role("link", name="Bill Wambsganss").click()
    expect(page.locator(".plays :target")).to_contain_text("lines into a triple play to second")
    expect(page.locator(".plays :target")).to_be_in_viewport()
    assert page.get_by_role("button").count() == 0


def test_era_follows_through_a_search_and_a_game(browser, url):
    page = opened(browser, complaints := [])
    page.goto(f"{url}/almanac")
    page.get_by_role("link", name="Dead ball").click()
    page.get_by_role("link", name="Find a game").click()
    page.locator("select[name=franchise]").select_option(label="Los Angeles Dodgers")
    page.get_by_role("button", name="Search").click()
    page.get_by_role("link", name="Brooklyn Robins").first.click()
    page.get_by_role("link", name="Scorigami").click()
    expect(page.locator(".eras [aria-current]")).to_contain_text("Dead ball")
    assert complaints == []


def test_published_replay_works_with_no_server(browser, parts):
    publish(*parts, Path("public"))
    page = opened(browser, complaints := [])
    page.goto(Path("public/index.html").resolve().as_uri())
    page.get_by_role("link", name="Almanac").click()
    page.get_by_role("link", name="Gibson limps").click()
    page.get_by_role("slider").press("End")
    assert shown(page, "call")[0].startswith("Kirk Gibson hits a two-run home run")
    assert complaints == []
