"""The Lab's pages, on the findings that ship and on a later scan's."""

import pytest
from msgspec.structs import replace

from almanac import CREDIT
from almanac.lab.report import PROOF_FILE, REPORT_FILE, SHIPPED, Chart, Proof, Report, pack, read
from tests.trader.web.chromium import FAULTS, opened
from tests.trader.web.visitor import Visitor, addresses
from trader.web.lab.bars import lay_out
from trader.web.publish import publish

REPORT = read(SHIPPED / REPORT_FILE, Report)
COLLAPSE = next(
    each for each in REPORT.articles if "1915 Philadelphia Athletics collapsed" in each.finding.title
)


@pytest.fixture
def site(direct_sandbox, folder):
    folder.mkdir()
    with Visitor(direct_sandbox, trader_almanac=str(folder)) as visitor:
        yield visitor


def test_article_has_its_chart_its_tests_and_links_that_work(site):
    path = f"/lab/findings/{COLLAPSE.slug}"
    html, text = site.get(path).text, site.read(path)
    assert f"Tests behind it {REPORT.tests:,}" in text
    assert CREDIT in text
    assert html.count('<rect class="chosen"') == 2
    links = {link for link in addresses(html) if link.startswith(("/almanac/games/", "/almanac/franchises/"))}
    assert len(links) == 6 and "/almanac/franchises/ATH" in links
    assert {site.get(link).status_code for link in links} == {200}


def test_every_family_has_a_page_and_its_surest_finding_an_article(site):
    for tally in REPORT.tallies:
        page = site.get(f"/lab/families/{tally.family}").raise_for_status().text
        articles = sorted(link for link in addresses(page) if link.startswith("/lab/findings/"))
        assert len(articles) == tally.findings
        assert all("Why it is not chance" in site.read(link) for link in articles[:1])


def test_method_page_gives_the_proof_and_what_came_to_nothing(site):
    text = site.read("/lab/method")
    assert read(SHIPPED / PROOF_FILE, Proof).verdict in text
    assert "A club's knack in one-run games, from one year to the next" in text
    assert "A club's rate of wins, from one year to the next" not in text


def test_era_keeps_only_the_findings_that_touch_it(site):
    assert COLLAPSE.finding.title in site.read("/lab/families/winters?era=dead-ball")
    assert COLLAPSE.finding.title not in site.read("/lab/families/winters?era=statcast")


@pytest.mark.parametrize("path", ["/lab/findings/none", "/lab/families/none", "/lab/none"])
def test_unknown_address_is_a_404(site, path):
    assert site.get(path).status_code == 404


def test_later_scan_replaces_the_shipped_one_and_its_text_stays_text(site, folder):
    assert REPORT.comebacks.verdict in site.read("/lab")
    odd = replace(COLLAPSE, finding=replace(COLLAPSE.finding, title="<b>Nobody</b> behind the plate"))
    (folder / REPORT_FILE).write_bytes(pack(replace(REPORT, articles=[odd], comebacks=None)))
    assert "kept 1 finding." in site.read("/lab")
    assert "&lt;b&gt;Nobody" in site.get("/lab").text
    assert site.json("/api/lab")["findings"] == 1


def test_damaged_report_is_a_503_and_the_almanac_still_works(site, folder):
    (folder / REPORT_FILE).write_bytes(b"half")
    assert (site.get("/lab").status_code, site.get("/almanac").status_code) == (503, 200)


def test_bars_hang_from_zero_and_leave_a_gap_for_a_missing_year():
    layout = lay_out(replace(COLLAPSE, chart=Chart("", [1912, 1914, 1915], [0.0, 0.1, -0.3])))
    assert [(bar.left, bar.top, bar.height, bar.chosen) for bar in layout.bars] == [
        (2.5, 25, 0, False),
        (52.5, 0, 25, True),
        (77.5, 25, 75, True),
    ]
    assert (25, "0") in layout.levels


@pytest.mark.slow
def test_snapshot_has_every_article(parts, tmp_path):
    publish(*parts, public := tmp_path / "public")
    assert len(list(public.glob("lab-findings-*.html"))) == len(REPORT.articles)


@pytest.mark.slow
@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (1280, "light")])
def test_every_kind_of_page_fits_the_screen_and_breaks_no_policy(browser, url, width, scheme):
    page = opened(browser, complaints := [], width, scheme)
    for path in ("", "/method", "/families/fatigue", f"/findings/{REPORT.articles[0].slug}"):
        assert page.goto(f"{url}/lab{path}").status == 200
        assert (path, page.evaluate(FAULTS), complaints) == (path, [], [])
