"""Links, pagers and the Ledger page's directions, followed as a visitor would. The ledgers are synthetic."""

import re
import shlex
import subprocess
import sys
from html import unescape
from pathlib import Path

import pytest

from benchmarks.million import generate
from tests.publisher import trader


def follow(html, relation):
    found = re.search(rf'href="([^"]+)" rel="{relation}"', html)
    return found and unescape(found[1])


def test_ledger_pages_directions_pass_the_download_and_fail_any_cut_copy(site, traded):
    download = site.get("/ledger.jsonl")
    saved = Path(re.search('filename="(.+)"', download.headers["content-disposition"])[1])
    html = site.get("/ledger").text
    _, ours, program, theirs = map(unescape, re.findall(r"<pre[^>]*>(.*?)</pre>", html, re.DOTALL)[:4])
    Path("check.py").write_text(program)
    assert "pip install ." in html

    def statuses(lines):
        saved.write_bytes(b"".join(lines))
        own = subprocess.run([sys.executable, "-I", "-S", *shlex.split(theirs)[1:]], capture_output=True)
        return trader(*shlex.split(ours)[1:])[0] or 0, own.returncode

    lines = download.content.splitlines(keepends=True)
    edited = [download.content.replace(b'"0.5900"', b'"0.6900"', 1)]
    assert statuses(lines) == (0, 0)
    for forged in (lines[20:], lines[:-1], lines[:9] + lines[10:], edited, []):
        assert statuses(forged) == (1, 1)


def test_shared_link_opens_whatever_tracker_or_last_slash_it_has_gained(site, traded):
    game = traded.listed[-1].game.id
    for path in (
        "/?igshid=1&mc_cid=2",
        "/bets?status=open&si=x&si=y",
        "/slate/",
        f"/slate/{game}/",
        "/bets/",
    ):
        assert site.get(path).status_code == 200, path
    assert site.get("/api/bets?staus=open").status_code == 400


@pytest.mark.slow
def test_newer_retraces_the_pages_that_older_led_through(site, direct_sandbox):
    direct_sandbox.clock.time = generate(direct_sandbox.daemon.database, 5000)
    for first in ("/bets?portfolio=paper/shadow", "/picks?family=winner", "/ledger?seq=151"):
        seen = [first]
        while len(seen) < 4 and (older := follow(site.get(seen[-1]).text, "next")):
            seen.append(older)
        assert len(seen) > 2
        assert [follow(site.get(path).text, "prev") for path in seen[1:]] == seen[:-1]
