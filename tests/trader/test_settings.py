import re
from decimal import Decimal
from pathlib import Path

import pytest
import typer

from strategy.rule.config import PortfolioConfig, RuleConfig, load_rule
from trader.cli.main import app
from trader.container import require_lasting_database
from trader.logs import redact
from trader.settings import Settings, alert_addresses, load_settings
from wire.errors import BadInput

ROOT = Path(__file__).resolve().parents[2]


def load(text):
    Path(".env").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_settings()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffTRADER_HALT=True\r\nTRADER_BANKROLL=250\r\n",
        "export TRADER_HALT='yes'\n\n# A comment\nTRADER_BANKROLL = \"250.00\"  # dollars",
        "trader_halt=1\rOTHER_PROGRAM=x\r  TRADER_BANKROLL=250 \rTRADER_RESUME=",
    ],
)
def test_env_file_is_read_as_people_save_it(text):
    settings = load(text)
    assert (settings.trader_halt, settings.trader_bankroll, settings.trader_resume) == (
        True,
        Decimal(250),
        None,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("TRADER_LIVE=ture", "TRADER_LIVE: "),
        ("TRADER_LIV=true", "TRADER_LIV is not a setting. Did you mean TRADER_LIVE"),
        ("TRADE_HALT=true", "TRADE_HALT is not a setting. Did you mean TRADER_HALT"),
        ("TRADER_LIVE=true", "TRADER_LIVE needs KALSHI_API_KEY_ID"),
        ("PORT=1\r\n\r\nTRADER_HALT true\r\n", "line 3, is not NAME=value"),
        ("TRADER_HALT: true", "line 1"),
        ("TRADER_HALT", "line 1"),
        ("set TRADER_HALT=true", "line 1"),
        ('PORT=1\nTRADER_HALT="true\n', "line 2"),
        (
            "KALSHI_PRIVATE_KEY=-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----",
            "line 2.*quotes",
        ),
        ("TRADER_HEARTBEAT_URL=hunter2", "TRADER_HEARTBEAT_URL: must be an address"),
        (b"TRADER_HALT=true # \x81", "Save it as UTF-8"),
    ],
)
def test_mistake_is_named_and_its_value_is_not_quoted(text, message):
    with pytest.raises(BadInput, match=message) as raised:
        load(text)
    assert "hunter2" not in str(raised.value)


def test_password_with_an_at_sign_is_refused_before_a_driver_can_quote_it(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgresql://me:p@hunter2@127.0.0.1/db")
    with pytest.raises(BadInput, match="%40"):
        load_settings()


def test_alert_addresses_are_read_though_the_rest_is_bad():
    with pytest.raises(BadInput):
        load("TRADER_HALT true\nTRADER_ALERT_URLS='json://127.0.0.1/x'")
    assert alert_addresses() == "json://127.0.0.1/x"


def test_secrets_are_taken_out_of_any_text():
    load("TRADER_ALERT_URLS=json://127.0.0.1/hunter2,json://127.0.0.1/hunter3")
    text = redact("POST json://127.0.0.1/hunter3 failed, as did postgresql://me:hunter2@127.0.0.1/db")
    assert text == "POST [hidden] failed, as did postgresql://me:[hidden]@127.0.0.1/db"


@pytest.mark.parametrize("gap", ["\n", "\r\n", r"\n", r"\r\n", " ", "\xa0\n", "; ", ", "])
def test_inline_protocol_survives_a_dashboard(gap, monkeypatch):
    keys = [
        "min_edge = 0.06",
        'live_portfolio = "early"',
        "[portfolios.early]",
        "weights = [[0, 0], [12, 0.5]]",
    ]
    monkeypatch.setenv("TRADER_PROTOCOL", f'"{gap.join(keys)}{gap}"')
    assert load_rule(load_settings().trader_protocol) == load_rule("\n".join(keys)) != load_rule()


def test_flattened_protocol_whose_comment_hides_a_key_is_refused():
    with pytest.raises(BadInput, match="hides the keys after it"):
        load_rule("min_edge = 0.06 # stricter day_cap = 0.1")


@pytest.mark.parametrize(
    ("mount", "allowed"),
    [("", False), ("tmpfs {} tmpfs rw 0 0", False), ("/dev/sda1 {} ext4 rw 0 0", True)],
)
def test_image_keeps_the_default_database_only_on_a_volume(mount, allowed, monkeypatch, tmp_path):
    (tmp_path / "mounts").write_text("overlay / overlay rw 0 0\n" + mount.format(tmp_path))
    monkeypatch.setattr("trader.container.MOUNTS", tmp_path / "mounts")
    monkeypatch.setattr("trader.container.data_folder", lambda: tmp_path / "stakebook")
    require_lasting_database(Settings())
    monkeypatch.setenv("STAKEBOOK_IMAGE", "1")
    require_lasting_database(load_settings())
    if allowed:
        require_lasting_database(Settings())
    else:
        with pytest.raises(BadInput, match="Mount a volume"):
            require_lasting_database(Settings())


def test_example_env_file_is_a_dry_run_and_its_lines_are_settings():
    example = (ROOT / ".env.example").read_text()
    assert load(example).trader_live is False
    assert {name.lower() for name in re.findall(r"^#(\w+)=", example, re.M)} < Settings.model_fields.keys()


def commands(group, prefix):
    for name, command in group.commands.items():
        yield from (
            commands(command, f"{prefix} {name}") if hasattr(command, "commands") else [f"{prefix} {name}"]
        )


def test_reference_names_every_setting_protocol_key_and_command():
    page = (ROOT / "docs" / "settings.md").read_text()
    names = [*map(str.upper, Settings.model_fields), *RuleConfig.model_fields, *PortfolioConfig.model_fields]
    names += commands(typer.main.get_command(app), "trader")
    assert [name for name in names if not re.search(rf"`{name}[` ]", page)] == []
