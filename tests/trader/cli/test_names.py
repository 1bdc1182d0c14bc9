"""Names that the operator adds, and users' files as they are really saved, through the commands."""

from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from markets.contract import Contract
from markets.skips import Reason
from tests.publisher import trader
from tests.sandbox import FEES, SHARD, book
from tests.trader.football.conftest import FootballSandbox
from trader.baseball.research.lines import LINES
from trader.engine.daemon import Daemon
from trader.plugins.names import add_names
from trader.settings import load_settings


@pytest.fixture(autouse=True)
def no_added_names():
    yield
    add_names("")


def import_odds(*rows):
    Path("odds.csv").write_text("\n".join(["date,away,home,away_ml_close,home_ml_close", *rows, ""]))
    return trader("data", "import", "sportsbook", "odds.csv")


def test_even_is_plus_100_and_a_former_name_is_its_club(database):
    import_odds(
        "2004-06-05,Montreal Expos,st louis cardinals,EVEN,-120", "2021-06-04,Cleveland Indians,OAK,-120,ev"
    )
    assert [
        (line.away, line.home, line.away_ml_close, line.home_ml_close) for line in LINES.read(database)
    ] == [
        ("WSH", "STL", 100, -120),
        ("CLE", "ATH", -120, 100),
    ]


def test_unknown_club_in_a_file_is_refused_until_the_setting_has_it(database, monkeypatch):
    row = "2028-06-05,Las Vegas Athletics,TEX,100,-120"
    assert "add 'MLB: Las Vegas Athletics = CODE' to TRADER_NAMES" in import_odds(row).said
    monkeypatch.setenv("TRADER_NAMES", "mlb: Las Vegas Athletics = ATH;")
    assert (import_odds(row).code, LINES.read(database)[0].away) == (0, "ATH")


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("Atleti = Ath Madrid", "write 'Atleti = Ath Madrid' like"),
        ("SP1: Atleti = Ath Madird", "Ath Madird is not a club of SP1"),
        ("E0: Spurs = Arsenal", "Spurs already means Tottenham"),
        ("E0: Reds = Liverpool; E0: Reds = Arsenal", "two meanings"),
        ("MLB: NYY = BOS", "NYY already means NYY"),
        ("MLB: LV = LVA", "LVA is not a club"),
        ("MLB: 147 = NSH", "unused team id"),
        ("KALSHI: KXEPLMATCH", "new series first"),
    ],
)
def test_entry_that_could_link_the_wrong_club_is_refused(monkeypatch, setting, words):
    monkeypatch.setenv("TRADER_NAMES", setting)
    code, said = trader("tick")
    assert (code, "TRADER_NAMES: " in said, words in said) == (2, True, True)


@pytest.mark.parametrize(
    ("setting", "club", "series", "code"),
    [
        ("MLB: LV = ATH", "ATH", "KXMLBGAME", "LV"),
        ("MLB: 160 = NASH", "NASH", "KXMLBGAME", "NASH"),
        ("KALSHI: KXMLBWINNER = KXMLBGAME", "ATH", "KXMLBWINNER", "ATH"),
    ],
)
def test_added_code_club_or_series_is_traded_in_baseball(sandbox, setting, club, series, code):
    add_names(setting)
    game = sandbox.league.add("BOS", club, sandbox.clock.now() + timedelta(hours=7))
    event = f"{series}-{game.kalshi_code.removesuffix(club)}{code}"
    contract = Contract(ticker=f"{event}-{code}", event=event, series=series, shard=SHARD, fees=FEES)
    sandbox.exchange.list_contract(contract, book("0.48", "0.50"))
    sandbox.chances[game.id] = 0.57
    sandbox.tick()
    assert list(sandbox.held()) == [contract.ticker]


def test_added_club_and_series_are_traded_in_football():
    with FootballSandbox() as football:
        match = football.match("Everton", "Barnsley FC")
        football.tick()
        football.tick()
        assert football.bets(match)["match"].skip is Reason.UNKNOWN_CLUB
        add_names("E0: Barnsley FC = Barnsley; E0: Barnsley; KALSHI: KXPREMGAME = KXEPLGAME")
        football.tick()
        match.competition = match.competition._replace(kalshi="KXPREM")
        ticker = football.bargain(match)
        football.tick()
        assert [position.ticker for position in football.portfolio("paper/unproven").open] == [ticker]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_env_protocol_and_key_are_read_as_windows_saves_them(sandbox, monkeypatch, encoding):
    settings = dict(sandbox.settings)
    Path("key.pem").write_text(settings.pop("kalshi_private_key"), encoding, newline="\r\n")
    Path("règles.toml").write_text("# prudent, café\nmin_edge = 0.06\n", encoding, newline="\r\n")
    settings |= {"kalshi_private_key_path": "key.pem", "trader_protocol": "règles.toml"}
    for name in settings:
        monkeypatch.delenv(name.upper(), raising=False)
    lines = (f"{name.upper()}={value}\n" for name, value in settings.items())
    Path(".env").write_text("".join(lines), encoding, newline="\r\n")
    monkeypatch.setattr("trader.engine.daemon.SystemClock", lambda: sandbox.clock)
    assert trader("halt").code == 0
    with closing(Daemon(load_settings(), sandbox.clock)) as daemon:
        assert (str(daemon.rule.min_edge), daemon.tick().failures) == ("0.06", [])
