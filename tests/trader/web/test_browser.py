"""The site in headless Chromium, on a synthetic ledger."""

import io
from contextlib import closing

import pytest
from msgspec.structs import replace
from PIL import Image

from benchmarks.million import generate
from db.database import Database
from tests.trader.web.chromium import FAULTS, opened
from tests.trader.web.visitor import TABS
from trader.engine.slate import SLATE
from trader.settings import Settings
from trader.web.publish import publish
from trader.web.server import serving
from wire.clock import ManualClock

pytestmark = pytest.mark.slow

PAGES = (*TABS, "/?portfolio=paper/shadow", "/model?family=total", "/ledger?seq=1")
# Readers' fonts differ. DejaVu Sans is among the widest, and is what a bare Linux machine falls back on.
WIDEST = """() => {
    document.body.style.fontFamily = "DejaVu Sans";
    document.querySelectorAll("details").forEach(details => details.open = true);
}"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with closing(Database(f"sqlite:///{tmp_path_factory.mktemp('site') / 'site.db'}")) as database:
        clock = ManualClock(generate(database, 5000))
        with serving(Settings(port=0), database, clock) as address:
            yield address


@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (1280, "light")])
def test_every_page_fits_the_screen_and_breaks_no_policy(browser, url, width, scheme):
    page = opened(browser, complaints := [], width, scheme)
    bet = page.request.get(f"{url}/api/bets?portfolio=live&status=settled").json()["bets"][0]["id"]
    game = page.request.get(f"{url}/api/slate").json()["games"][0]["id"]
    for path in (*PAGES, f"/bets/{bet}", f"/slate/{game}"):
        assert page.goto(url + path).status == 200
        assert (path, page.evaluate(FAULTS), complaints) == (path, [], [])
        page.evaluate(WIDEST)
        assert (path, page.evaluate(FAULTS)) == (path, [])


@pytest.mark.parametrize(("scheme", "paper", "ink"), [("light", 255, 30), ("dark", 27, 233)])
def test_chart_follows_the_readers_scheme(browser, url, scheme, paper, ink):
    page = opened(browser, [], scheme=scheme)
    page.goto(url)
    picture = Image.open(io.BytesIO(page.locator("picture img").screenshot())).convert("L")
    assert sorted(picture.getextrema()) == pytest.approx(sorted((paper, ink)), abs=12)


def test_keyboard_alone_reaches_a_bet_and_its_raw_entry(browser, url):
    page = opened(browser, [])
    page.goto(url)

    def follow(wanted):
        for _ in range(60):
            page.keyboard.press("Tab")
            if wanted in page.evaluate("document.activeElement.href || ''"):
                assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
                with page.expect_navigation():
                    return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reached {wanted}")

    for wanted in ("/bets", "/bets/", "#entry-"):
        follow(wanted)
    assert page.locator("pre:target").is_visible()
    assert '"kind":"forecast"' in page.locator("pre:target").inner_text()


def test_name_that_is_one_long_word_stays_on_a_phones_screen(browser, site, traded):
    slate = SLATE.get(traded.daemon.database)
    SLATE.put(traded.daemon.database, replace(slate, games=[replace(slate.games[0], title="W" * 60)]))
    page = opened(browser, [], 360)
    page.goto(f"{site.url}/slate")
    assert page.evaluate(FAULTS) == []


def test_published_files_work_with_no_server(browser, traded, tmp_path):
    publish(Settings(), traded.daemon.database, traded.clock, tmp_path / "public")
    page = opened(browser, complaints := [])
    page.goto((tmp_path / "public/index.html").as_uri())
    assert page.evaluate("getComputedStyle(document.querySelector('.answers')).display") == "grid"
    assert (page.evaluate(FAULTS), complaints) == ([], [])
    page.get_by_role("link", name="Slate").click()
    assert page.title() == "Slate (live) · Stakebook"
