"""The manual's links, and the source paths that it names, lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
FOLDERS = "almanac|benchmarks|db|deploy|docs|markets|sports|strategy|tests|trader|wire"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def missing_sources(page):
    for path in re.findall(rf"`((?:{FOLDERS})/[\w./-]*)`", prose(page)):
        if not (ROOT / path).exists():
            yield path
    for module in re.findall(rf"python -m ((?:{FOLDERS})\b[\w.]*)", page.read_text("utf-8")):
        path = ROOT.joinpath(*module.split("."))
        if not (path.with_suffix(".py").exists() or (path / "__main__.py").exists()):
            yield module


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    assert list(broken_links(page)) == []


@each_page
def test_every_source_path_and_module_that_is_named_exists(page):
    assert list(missing_sources(page)) == []


def test_readme_links_to_every_page():
    readme = prose(ROOT / "README.md")
    names = [page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md")]
    assert [name for name in names if f"]({name}" not in readme] == []


def test_page_with_dead_links_and_paths_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The $100 bet\n[a](#the-100-bet) [b](#gone) [c](gone.md) [d](https://example.org)\n"
        "`wire/` `wire/gone.py` `python -m benchmarks` `python -m trader.gone`"
    )
    assert list(broken_links(page)) == ["#gone", "gone.md"]
    assert list(missing_sources(page)) == ["wire/gone.py", "trader.gone"]
