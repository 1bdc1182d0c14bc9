from pathlib import Path

import pytest

from db.ledger import head
from tests.trader.web.visitor import addresses, words
from trader.ops.verify import verify_export
from trader.settings import Settings
from trader.web.publish import MANIFEST, publish
from wire.errors import BadInput

FOLDER = Path("public")


@pytest.fixture(autouse=True)
def without_the_almanac(monkeypatch):
    """Its pages take longer than all the rest, and have tests of their own."""
    monkeypatch.setattr("almanac.find_spec", lambda module: None)


def published(sandbox):
    publish(Settings(), sandbox.daemon.database, sandbox.clock, FOLDER)
    return {path.name for path in FOLDER.iterdir()}


@pytest.mark.slow
def test_published_site_links_only_to_its_own_files_and_its_ledger_verifies(traded):
    names = published(traded)
    linked = {link for page in FOLDER.glob("*.html") for link in addresses(page.read_text("utf-8"))}
    assert linked == names - {MANIFEST}
    index = (FOLDER / "index.html").read_text("utf-8")
    assert "A snapshot, which does not update" in words(index)
    assert "Content-Security-Policy" in index
    audit = verify_export(str(FOLDER / "ledger.jsonl"), {})
    assert (audit.seq, audit.hash) == head(traded.daemon.database)


def test_publishing_again_removes_only_its_own_old_files(direct_sandbox):
    first = published(direct_sandbox)
    for name in ("CNAME", "public/CNAME", "public/bet-1.html"):
        Path(name).write_text("text")
    with (FOLDER / MANIFEST).open("a") as manifest:
        manifest.write("\nbet-1.html\n../CNAME")
    assert published(direct_sandbox) == first | {"CNAME"}
    assert Path("CNAME").exists()


def test_users_own_index_is_not_replaced(direct_sandbox):
    FOLDER.mkdir()
    (FOLDER / "index.html").write_text("mine")
    with pytest.raises(BadInput, match="Nothing was changed"):
        published(direct_sandbox)
    assert [path.read_text() for path in FOLDER.iterdir()] == ["mine"]


def test_folder_that_cannot_be_made_is_explained(direct_sandbox):
    FOLDER.write_text("a file")
    with pytest.raises(BadInput, match="cannot be written in public"):
        published(direct_sandbox)
