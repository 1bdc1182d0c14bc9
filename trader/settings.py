"""Settings, from the environment and from `.env` in the working folder."""

import difflib
import io
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

from dotenv import dotenv_values
from dotenv.parser import Binding, parse_stream
from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    SecretStr,
    ValidationError,
    model_validator,
)

from strategy.modelfile import FROZEN
from trader.logs import conceal
from trader.plugins.names import add_names
from trader.plugins.registry import SPORTS
from wire.errors import BadInput
from wire.paths import user_path
from wire.text import decode

ENV_FILE = Path(".env")
KALSHI_URLS = {
    "prod": "https://external-api.kalshi.com/trade-api/v2",
    "demo": "https://external-api.demo.kalshi.co/trade-api/v2",
}


def _web_address(text: str) -> str:
    try:
        HttpUrl(text)
    except ValidationError:
        raise ValueError("must be an address that starts with http:// or https://") from None
    return text


def _database_address(url: SecretStr) -> SecretStr:
    # The rest of such a password would be read as the host, and be quoted in the driver's error.
    text = url.get_secret_value()
    if text.startswith("postgres") and text.count("@") > 1:
        raise ValueError("has more than one @. Write an @ in the user name or password as %40")
    return url


def _sports(value: str | tuple[str, ...]) -> tuple[str, ...]:
    names = value.lower().replace(",", " ").split() if isinstance(value, str) else value
    if not names or not set(names) <= SPORTS.keys():
        raise ValueError(f"must be a comma list of {' and '.join(SPORTS)}")
    return tuple(dict.fromkeys(names))


def _blocked(value: str | tuple[str, ...]) -> tuple[str, ...]:
    """A doubleheader's title has a comma of its own, before `game 2`."""
    names = re.split(r"(?i),(?!\s*game \d)|\n", value) if isinstance(value, str) else value
    return tuple(dict.fromkeys(filter(None, map(_unquoted, names))))


Url = Annotated[str, AfterValidator(_web_address)]
Lowered = BeforeValidator(str.lower)


class Settings(BaseModel):
    """Each field is the lower-case name of its variable."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    trader_live: bool = False
    trader_bankroll: Decimal | None = Field(None, ge=0, le=10**8, decimal_places=2)
    trader_halt: bool = False
    trader_resume: int | None = None
    trader_block: Annotated[tuple[str, ...], BeforeValidator(_blocked)] = ()
    trader_role: Annotated[Literal["run", "tick", "serve"], Lowered] = "run"
    trader_sports: Annotated[tuple[str, ...], BeforeValidator(_sports)] = ("baseball",)
    trader_protocol: str = ""
    trader_names: str = ""
    trader_forecasts: SecretStr = SecretStr("")
    trader_plugins: str = ""
    trader_models: str = ""
    trader_deadline: float = Field(240, ge=1, le=86_400)
    trader_interval: float = Field(60, ge=1, le=86_400)
    trader_alert_urls: SecretStr = SecretStr("")
    trader_heartbeat_url: Url | None = Field(None, repr=False)
    trader_host: str = "127.0.0.1"
    trader_show_balance: bool = False
    trader_witness_url: Url | None = None
    trader_almanac: str = ""
    database_url: Annotated[SecretStr, AfterValidator(_database_address)] | None = None
    port: int = Field(8000, ge=0, le=65_535)
    kalshi_env: Annotated[Literal["prod", "demo"], Lowered] = "prod"
    kalshi_api_key_id: SecretStr | None = None
    kalshi_private_key: SecretStr | None = None
    kalshi_private_key_path: SecretStr | None = None
    kalshi_base_url: Url | None = None
    mlb_base_url: Url = "https://statsapi.mlb.com/api"
    retrosheet_base_url: Url = "https://www.retrosheet.org"
    register_base_url: Url = "https://raw.githubusercontent.com/chadwickbureau/register/master"
    espn_base_url: Url = "https://site.api.espn.com/apis/site/v2"
    football_data_base_url: Url = "https://football-data.co.uk"
    internationals_base_url: Url = "https://raw.githubusercontent.com/martj42/international_results/master"
    polymarket_base_url: Url = "https://gamma-api.polymarket.com"

    @model_validator(mode="after")
    def _key_is_whole(self) -> "Settings":
        if self.kalshi_private_key and self.kalshi_private_key_path:
            raise ValueError("Set KALSHI_PRIVATE_KEY or KALSHI_PRIVATE_KEY_PATH, not both")
        if self.trader_live and not self.has_key:
            raise ValueError(
                "TRADER_LIVE needs KALSHI_API_KEY_ID, and KALSHI_PRIVATE_KEY or KALSHI_PRIVATE_KEY_PATH"
            )
        return self

    @property
    def has_key(self) -> bool:
        return bool(self.kalshi_api_key_id and (self.kalshi_private_key or self.kalshi_private_key_path))

    @property
    def kalshi_url(self) -> str:
        return self.kalshi_base_url or KALSHI_URLS[self.kalshi_env]

    @property
    def database(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{data_folder() / 'stakebook.db'}"

    @property
    def models(self) -> Path:
        """A mistyped folder is refused, since the shipped models would trade in the refit's place."""
        folder = user_path(self.trader_models) if self.trader_models else FROZEN
        if not any((folder / file.name).is_file() for file in FROZEN.glob("*.json")):
            raise BadInput(f"TRADER_MODELS: {folder} is not a folder that `trader model fit` has written to.")
        return folder

    @property
    def almanac(self) -> Path:
        return user_path(self.trader_almanac) if self.trader_almanac else data_folder() / "almanac"


def data_folder() -> Path:
    return user_data_path("stakebook")


def load_settings() -> Settings:
    """The environment wins over `.env`, and an empty value is an unset one."""
    _check_env_lines()
    saved = dotenv_values(stream=_env_file())
    known = [name.upper() for name in Settings.model_fields]
    for name in sorted({name.upper() for name in (*saved, *os.environ)}.difference(known)):
        ours = name.startswith("TRADER_")
        near = difflib.get_close_matches(name, known, 1, 0.6 if ours else 0.9)
        # A slip in the prefix counts too: TRADE_HALT=true must not pass for another program's setting.
        if ours or (near and near[0].startswith("TRADER_")):
            raise BadInput(f"{name} is not a setting." + (f" Did you mean {near[0]}?" if near else ""))
    settings = _checked(_with_values(saved))
    add_names(settings.trader_names)
    return settings


def _check_env_lines() -> None:
    for line in _env_lines():
        # The library would skip it, and it may have been meant to halt trading. Its text may be a key's.
        if line.error or (line.key and line.value is None):
            text = line.original.string
            number = line.original.line + text[: len(text) - len(text.lstrip())].count("\n")
            raise BadInput(
                f"{ENV_FILE}, line {number}, is not NAME=value. Close any quote, put a value of several "
                "lines in double quotes, and start a comment with #."
            )


def settings_for_halting() -> Settings:
    """The database and the exchange alone, so that no slip in another setting disables the kill switch."""
    given = {name: value for name, value in _as_given().items() if name.startswith(("database_", "kalshi_"))}
    if "database_url" not in given:
        _check_env_lines()  # The line that cannot be read may be that one.
    return _checked(given)


def _checked(given: Mapping[str, str]) -> Settings:
    try:
        settings = Settings.model_validate(given)
    except ValidationError as error:
        raise BadInput("; ".join(_explain(error))) from None
    private = settings.trader_alert_urls, settings.kalshi_api_key_id, settings.kalshi_private_key
    secrets = [secret.get_secret_value() for secret in private if secret]
    addresses = settings.trader_heartbeat_url or "", settings.trader_forecasts.get_secret_value()
    conceal([*addresses, *re.split(r"[\s,]|\\n", " ".join(secrets))])
    return settings


def alert_addresses() -> str:
    """TRADER_ALERT_URLS as far as it can be read, for saying that the other settings are bad."""
    return _as_given().get("trader_alert_urls", "")


def _as_given() -> dict[str, str]:
    """Each setting that has a value, by its field's name, unchecked."""
    saved: dict[str, str | None] = {}
    with suppress(BadInput):
        saved = {line.key: line.value for line in _env_lines() if line.key}
    return _with_values(saved)


def _with_values(saved: Mapping[str, str | None]) -> dict[str, str]:
    given = {name.lower(): _unquoted(value or "") for name, value in (*saved.items(), *os.environ.items())}
    return {name: value for name, value in given.items() if value and name in Settings.model_fields}


def _env_lines() -> list[Binding]:
    return list(parse_stream(_env_file()))


def _env_file() -> io.StringIO:
    try:
        text = decode(ENV_FILE.read_bytes(), str(ENV_FILE)) if ENV_FILE.is_file() else ""
    except OSError as error:
        raise BadInput(f"{ENV_FILE} cannot be read: {error.strerror}") from None
    return io.StringIO(text, newline=None)


def _unquoted(value: str) -> str:
    """Dashboards and `docker --env-file` pass quotes on as part of the value."""
    value = value.strip()
    quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
    return value[1:-1].strip() if quoted else value


def _explain(error: ValidationError) -> list[str]:
    return [
        "".join(f"{str(name).upper()}: " for name in fault["loc"])
        + fault["msg"].removeprefix("Value error, ")
        for fault in error.errors(include_input=False)
    ]
