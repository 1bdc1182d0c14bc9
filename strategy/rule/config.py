"""The trading rule's constants, an operator's overrides, and their fingerprint."""

import difflib
import hashlib
import json
import re
import tomllib
from collections.abc import Mapping
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from markets.money import ONE, ZERO
from wire.errors import BadInput
from wire.paths import user_path
from wire.text import decode

RULE_VERSION = 2
"""Raise it with any change to the code that would decide or size differently."""

_DEFAULTS = Path(__file__).with_name("protocol.toml")


def _plain(number: Decimal) -> Decimal:
    """0.10 and 0.1 have one fingerprint."""
    return Decimal(f"{number.normalize():f}")


def _fraction(number: Decimal) -> Decimal:
    if not ZERO <= number <= ONE:
        raise ValueError(f"{number} is not a fraction from 0 to 1; for 5 points or 5%, write 0.05")
    return _plain(number)


Fraction = Annotated[Decimal, AfterValidator(_fraction)]
Amount = Annotated[Decimal, Field(ge=0, le=10**6), AfterValidator(_plain)]


class PortfolioConfig(BaseModel):
    """How one portfolio departs from the rule."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    min_edge: Fraction | None = None
    flat_stake: Amount | None = None
    weights: tuple[tuple[Amount, Fraction], ...] = ()
    families: tuple[str, ...] | None = None
    promoted: bool | None = None
    """True to trade only what real money may trade, and false to trade only the rest."""

    def weight(self, hours: float) -> Decimal:
        """How far to move from the market's probability toward the model's."""
        if not self.weights:
            return ONE
        return max((step for step in self.weights if step[0] <= hours), default=(ZERO, ZERO))[1]


class RuleConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="strings")

    live_portfolio: str
    opens_minutes: float = Field(gt=0)
    closes_minutes: float = Field(ge=0, le=10**6)
    min_price: Fraction
    max_price: Fraction
    max_spread: Fraction
    min_edge: Fraction
    max_edge: Fraction
    kelly_fraction: Fraction
    game_cap: Fraction
    day_cap: Fraction
    date_cap: Fraction
    open_cap: Fraction
    brake_warning: Fraction
    brake: Fraction
    portfolios: dict[str, PortfolioConfig]

    @model_validator(mode="after")
    def _is_coherent(self) -> "RuleConfig":
        for low, high in (
            ("min_price", "max_price"),
            ("min_edge", "max_edge"),
            ("closes_minutes", "opens_minutes"),
            ("brake_warning", "brake"),
        ):
            if getattr(self, low) > getattr(self, high):
                raise ValueError(f"{low} ({getattr(self, low)}) is above {high} ({getattr(self, high)})")
        capped = [name for name, config in self.portfolios.items() if config.flat_stake is None]
        if self.live_portfolio not in capped:
            raise ValueError(f"live_portfolio must be a portfolio that has caps: {', '.join(capped)}")
        if self.portfolios[self.live_portfolio].promoted is False:
            raise ValueError(
                f"live_portfolio: {self.live_portfolio} trades only the families that real money may not"
            )
        return self

    def min_edge_of(self, config: PortfolioConfig) -> Decimal:
        return self.min_edge if config.min_edge is None else config.min_edge

    @cached_property
    def rules(self) -> dict[str, Any]:
        """As the ledger records them."""
        return {"version": RULE_VERSION, **json.loads(self.model_dump_json(exclude_defaults=True))}

    def fingerprint(self, model: str = "") -> str:
        """Of the rule together with one family's model."""
        return fingerprint(self.rules, model)


def fingerprint(rules: Mapping[str, Any], model: str) -> str:
    return hashlib.sha256((json.dumps(rules, sort_keys=True) + model).encode()).hexdigest()[:16]


def load_rule(overrides: str = "") -> RuleConfig:
    """The defaults, with `overrides`: inline TOML, or the path of a TOML file."""
    inline = not overrides or ("=" in overrides and not overrides.endswith(".toml"))
    source = "TRADER_PROTOCOL" if inline else overrides
    try:
        text = _lines(overrides) if inline else decode(user_path(overrides).read_bytes(), source)
        changes = tomllib.loads("\n".join(text.splitlines()).replace("\xa0", " "), parse_float=Decimal)
        defaults = tomllib.loads(_DEFAULTS.read_text(), parse_float=Decimal)
        rule = RuleConfig.model_validate(_merged(defaults, changes))
    except OSError as error:
        raise BadInput(f"TRADER_PROTOCOL: cannot read {overrides}: {error.strerror}") from None
    except tomllib.TOMLDecodeError as error:
        raise BadInput(
            f"{source} is not valid TOML: {error}. Write one key a line, as in min_edge = 0.06 "
            'or live_portfolio = "strict"'
        ) from None
    except ValidationError as error:
        raise BadInput(f"{source}: " + "; ".join(map(_explain, error.errors()))) from None
    for name in rule.portfolios.keys() - defaults["portfolios"].keys():
        raise BadInput(f"{source}: {name} is not a portfolio. They are {', '.join(defaults['portfolios'])}.")
    return _for_real_money(rule, changes, defaults)


def _for_real_money(rule: RuleConfig, changes: dict[str, Any], defaults: dict[str, Any]) -> RuleConfig:
    """The live portfolio trades promoted families alone, and obeys a `min_edge` that the operator set."""
    name = rule.live_portfolio
    config = rule.portfolios[name].model_copy(update={"promoted": True})
    # A whole copy of the defaults' file sets both keys, and tightens nothing.
    has_own = "min_edge" in changes.get("portfolios", {}).get(name, {})
    binds = "min_edge" in changes and (rule.min_edge > defaults["min_edge"] or not has_own)
    if binds and rule.min_edge > rule.min_edge_of(config):
        config = config.model_copy(update={"min_edge": rule.min_edge})
    return rule.model_copy(update={"portfolios": rule.portfolios | {name: config}})


def _lines(inline: str) -> str:
    """Dashboards turn line ends into escapes or spaces, and people part keys with semicolons or commas."""
    text = re.sub(r"(\\+r)?\\+n", "\n", inline)
    if "\n" in text:
        return text
    if re.search("#.*=", text):
        raise BadInput(
            "TRADER_PROTOCOL is on one line, so its # hides the keys after it. Remove the comment."
        )
    return text if "{" in text else re.sub(r"[\s;,]+(?=[\w.]+\s*=|\[portfolios|$)", "\n", text)


def _merged(defaults: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = defaults | changes
    for key, default in defaults.items():
        if isinstance(default, dict) and isinstance(changes.get(key), dict):
            merged[key] = _merged(default, changes[key])
    return merged


def _explain(fault: Mapping[str, Any]) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        keys = RuleConfig.model_fields if len(fault["loc"]) == 1 else PortfolioConfig.model_fields
        near = difflib.get_close_matches(str(fault["loc"][-1]).lower(), keys, 1)
        return f"{key} is not a protocol key" + (f" (did you mean {near[0]}?)" if near else "")
    message: str = fault["msg"].removeprefix("Value error, ")
    return f"{key}: {message}" if key else message
