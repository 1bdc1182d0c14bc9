"""The trading rule's constants, an operator's overrides, and their fingerprint."""

import difflib
import json
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import cache, cached_property, reduce
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from markets.money import ONE, ZERO
from strategy.rule.fingerprints import fingerprint
from strategy.rule.overrides import as_lines, merged
from wire.errors import BadInput
from wire.paths import user_path
from wire.text import decode

RULE_VERSION = 4
"""Raise it with any change to the code that would decide or size differently."""

NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")
"""Of a portfolio, or of a user's model."""
RESERVED = ("live", "paper", "demo", "real")
"""They would be taken for the portfolio that trades in that way."""

_DEFAULTS = Path(__file__).with_name("protocol.toml")
_TIGHTER: dict[str, Callable[[Any, Any], Any]] = {
    "min_edge": max,
    "opens_minutes": min,
    "closes_minutes": max,
    "kelly_fraction": min,
    "game_cap": min,
    "day_cap": min,
    "date_cap": min,
    "open_cap": min,
    "max_bet": min,
}
"""The limits that a portfolio may set for itself, each with what picks the tighter of two values."""
_NOT_FOR_FLAT_STAKES = {"kelly_fraction", "game_cap", "day_cap", "date_cap", "open_cap", "max_bet"}


def _plain(number: Decimal) -> Decimal:
    """0.10 and 0.1 have one fingerprint."""
    return Decimal(f"{number.normalize():f}")


def _fraction(number: Decimal) -> Decimal:
    if not ZERO <= number <= ONE:
        raise ValueError(f"{number} is not a fraction from 0 to 1; for 5 points or 5%, write 0.05")
    return _plain(number)


Fraction = Annotated[Decimal, AfterValidator(_fraction)]
Amount = Annotated[Decimal, Field(ge=0, le=10**6), AfterValidator(_plain)]
Opens = Annotated[float, Field(gt=0)]
Closes = Annotated[float, Field(ge=0, le=10**6)]


class PortfolioConfig(BaseModel):
    """How one portfolio departs from the rule."""

    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="strings")

    min_edge: Fraction | None = None
    opens_minutes: Opens | None = None
    closes_minutes: Closes | None = None
    kelly_fraction: Fraction | None = None
    game_cap: Fraction | None = None
    day_cap: Fraction | None = None
    date_cap: Fraction | None = None
    open_cap: Fraction | None = None
    max_bet: Amount | None = None
    entry: Literal["take", "post"] = "take"
    """Whether it buys at the ask, or posts a bid and waits."""
    flat_stake: Amount | None = None
    weights: tuple[tuple[Amount, Fraction], ...] = ()
    families: tuple[str, ...] | None = None
    promoted: bool | None = None
    """True to trade only what real money may trade, and false to trade only the rest."""

    @model_validator(mode="after")
    def _is_coherent(self) -> "PortfolioConfig":
        if self.flat_stake is not None and (unused := sorted(self.limits.keys() & _NOT_FOR_FLAT_STAKES)):
            raise ValueError(f"flat_stake bets with no Kelly stake and no caps, so remove it or {unused[0]}")
        return self

    @property
    def limits(self) -> dict[str, Any]:
        """Those that it sets for itself."""
        return {key: value for key in _TIGHTER if (value := getattr(self, key)) is not None}

    def weight(self, hours: float) -> Decimal:
        """How far to move from the market's probability toward the model's."""
        if not self.weights:
            return ONE
        return max((step for step in self.weights if step[0] <= hours), default=(ZERO, ZERO))[1]


class RuleConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="strings")

    live_portfolio: str
    live_families: Annotated[tuple[str, ...], AfterValidator(lambda names: tuple(sorted(set(names))))] = ()
    opens_minutes: Opens
    closes_minutes: Closes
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
    max_bet: Amount | None = None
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
        listed = self.portfolios[self.live_portfolio].families
        if listed is not None and (left_out := [name for name in self.live_families if name not in listed]):
            raise ValueError(
                f"live_families names {left_out[0]}, but portfolios.{self.live_portfolio}.families does not"
            )
        return self

    def min_edge_of(self, config: PortfolioConfig) -> Decimal:
        return self.min_edge if config.min_edge is None else config.min_edge

    def for_portfolio(self, config: PortfolioConfig) -> "RuleConfig":
        """With that portfolio's own limits in place of the rule's."""
        return self._with(**config.limits)

    def with_portfolios(self, portfolios: Mapping[str, PortfolioConfig]) -> "RuleConfig":
        return self._with(portfolios={**self.portfolios, **portfolios})

    def with_own_portfolios(self, families: Iterable[str]) -> "RuleConfig":
        """Give each of these families a portfolio of its name. One that the operator set up is kept."""
        own = {}
        for family in families:
            config = self.portfolios.get(family, PortfolioConfig())
            if config.families is None and not self.is_live_portfolios_name(family):
                own[family] = config.model_copy(update={"families": (family,)})
        return self.with_portfolios(own)

    def is_live_portfolios_name(self, family: str) -> bool:
        """Real money's portfolio is a family's own only if the operator gave that family real money."""
        return family == self.live_portfolio and family not in self.live_families

    def for_family(self, family: str) -> "RuleConfig":
        """Less the other families' own portfolios, so that adding a model changes no other's protocol."""
        kept = {
            name: config
            for name, config in self.portfolios.items()
            if config.families != (name,) or name in (family, self.live_portfolio)
        }
        return self._with(portfolios=kept)

    @cached_property
    def widest(self) -> "RuleConfig":
        """With an entry window that is open whenever any portfolio's is."""
        rules = [self.for_portfolio(config) for config in self.portfolios.values()]
        return self._with(
            opens_minutes=max(rule.opens_minutes for rule in rules),
            closes_minutes=min(rule.closes_minutes for rule in rules),
        )

    @property
    def rules(self) -> dict[str, Any]:
        """As the ledger records them."""
        return {"version": RULE_VERSION, **json.loads(self.model_dump_json(exclude_defaults=True))}

    def fingerprint(self, model: str = "") -> str:
        """Of the rule together with one family's model."""
        return fingerprint(self.rules, model)

    def _with(self, **changes: Any) -> "RuleConfig":
        """`model_copy` would carry over what is cached."""
        return RuleConfig.model_construct(
            **{key: getattr(self, key) for key in RuleConfig.model_fields} | changes
        )


def shipped_portfolios() -> list[str]:
    return list(_defaults()["portfolios"])


@cache
def _defaults() -> dict[str, Any]:
    return tomllib.loads(_DEFAULTS.read_text(), parse_float=Decimal)


def load_rule(overrides: str = "", varied: Mapping[str, Any] | None = None) -> RuleConfig:
    """The defaults, with `overrides`: inline TOML, or the path of a TOML file.

    `varied` is laid over both as if the operator had written it. Its keys may be dotted.
    """
    defaults = _defaults()
    inline = not overrides or ("=" in overrides and not overrides.endswith(".toml"))
    source = "TRADER_PROTOCOL" if inline else overrides
    try:
        text = as_lines(overrides) if inline else decode(user_path(overrides).read_bytes(), source)
        changes = tomllib.loads("\n".join(text.splitlines()).replace("\xa0", " "), parse_float=Decimal)
        for key, value in (varied or {}).items():
            nested = reduce(lambda inner, name: {name: inner}, reversed(key.split(".")), value)
            changes = merged(changes, nested)
        rule = RuleConfig.model_validate(merged(defaults, changes))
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
        if flaw := _name_flaw(name):
            raise BadInput(f"{source}: portfolios.{name}: {flaw}")
    rule = rule.with_own_portfolios(name for name in rule.live_families if name in rule.portfolios)
    rule = _for_real_money(rule, changes, defaults)
    if flaw := _limit_left_on_paper(rule):
        raise BadInput(f"{source}: {flaw}")
    # A shipped paper portfolio whose window misses the operator's simply never trades.
    for name in (rule.live_portfolio, *changes.get("portfolios", ())):
        own = rule.for_portfolio(rule.portfolios[name])
        if own.closes_minutes > own.opens_minutes:
            raise BadInput(
                f"{source}: for {name}, closes_minutes ({own.closes_minutes:g}) is above "
                f"opens_minutes ({own.opens_minutes:g})"
            )
    return rule


def _name_flaw(name: str) -> str | None:
    """A slip in a name must not add a paper portfolio, when it was meant to limit real money."""
    if not NAME.fullmatch(name):
        return "a name is up to 32 small letters, digits, - and _, and starts with a letter"
    if name in RESERVED:
        return "that name is reserved. Real money trades the portfolio that live_portfolio names"
    near = difflib.get_close_matches(name, [own for own in shipped_portfolios() if own[0] == name[0]], 1, 0.8)
    if near and not re.match(rf"{near[0]}[\d_-]", name):
        return f"{name} is not a portfolio. Did you mean {near[0]}? To add one, choose a name less like it"
    return None


def _for_real_money(rule: RuleConfig, changes: dict[str, Any], defaults: dict[str, Any]) -> RuleConfig:
    """The live portfolio trades only what real money may, and obeys each limit that the operator set."""
    name = rule.live_portfolio
    own = rule.for_portfolio(rule.portfolios[name])
    update: dict[str, Any] = {"promoted": True}
    for key, tighter in _TIGHTER.items():
        limit = getattr(rule, key)
        # A whole copy of the defaults' file has every key, and tightens nothing.
        is_copied = limit == defaults.get(key) and key in changes.get("portfolios", {}).get(name, {})
        is_set = key in changes and not is_copied
        if is_set and limit != getattr(own, key) and tighter(limit, getattr(own, key)) == limit:
            update[key] = limit
    return rule.with_portfolios({name: rule.portfolios[name].model_copy(update=update)})


def _limit_left_on_paper(rule: RuleConfig) -> str | None:
    """A limit on a live family's own portfolio looks as if it limited that family's real money."""
    live = rule.for_portfolio(rule.portfolios[rule.live_portfolio])
    for family in rule.live_families:
        own = rule.portfolios.get(family, PortfolioConfig())
        flat = {} if own.flat_stake is None else {"max_bet": own.flat_stake}
        for key, limit in (own.limits | flat).items():
            real = getattr(live, key)
            if real is None or _TIGHTER[key](limit, real) != real:
                written = "flat_stake" if key in flat else key
                return (
                    f"portfolios.{family}.{written} limits paper alone, and real money would trade {family} "
                    f"without it. Set portfolios.{rule.live_portfolio}.{key} as well, or remove it"
                )
    return None


def _explain(fault: Mapping[str, Any]) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        keys = RuleConfig.model_fields if len(fault["loc"]) == 1 else PortfolioConfig.model_fields
        near = difflib.get_close_matches(str(fault["loc"][-1]).lower(), keys, 1)
        return f"{key} is not a protocol key" + (f" (did you mean {near[0]}?)" if near else "")
    if fault["type"] == "tuple_type" and key.endswith("families"):
        return f'{key} must be a list, as in ["mine"]'
    message: str = fault["msg"].removeprefix("Value error, ")
    return f"{key}: {message}" if key else message
