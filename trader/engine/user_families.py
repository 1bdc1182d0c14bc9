"""Loads the users' own models as families. A name decides whose money a model gets, so it must be its own."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from db.database import Database
from db.state import Document
from strategy.rule.config import RuleConfig
from trader.engine.failures import USERS_STEP, Failures
from trader.engine.market_data import UserFamily
from trader.plugins.family_names import name_flaw
from trader.plugins.user_models import ModelSource
from wire.errors import BadInput

MOST_SERIES = 40
"""Each is a request or more in every tick, made before real money's books are fetched."""

_HOLDERS = Document("user_model_names", dict[str, list[str]])
"""By name, the source of each model that has it."""


def user_families(
    sources: Iterable[ModelSource],
    rule: RuleConfig,
    database: Database,
    failures: Failures,
    *,
    remember: bool = False,
) -> list[UserFamily]:
    """Those that can be loaded. One that cannot is a failure of its own, and spoils no other.

    Only a tick may `remember` their names and answers, since a shell may not have the ticks' settings.
    """
    present: dict[str, list[str]] = defaultdict(list)
    loaded = []
    for source in sources:
        with failures.isolate(f"{USERS_STEP} {source.name}"):
            for user in source.models(remember):
                present[user.name].append(source.name)
                step = f"{USERS_STEP} {source.name if name_flaw(user.name) else user.name}"
                with failures.isolate(step):
                    loaded.append((step, UserFamily(user.name, user.model, user.series, user)))
    stored = _HOLDERS.get(database) or {}
    holders = _holders(present, stored, all_loaded=not failures.of_users_models)
    if remember and holders != stored:
        _HOLDERS.put(database, holders)
    families = []
    for step, family in loaded:
        if flaw := _flaw(family, rule, holders[family.name], len(present[family.name])):
            failures.append((step, BadInput(f"The model {family.name[:60]!r} is skipped: {flaw}.")))
        else:
            families.append(family)
    return families


def _holders(
    present: Mapping[str, list[str]], stored: Mapping[str, list[str]], *, all_loaded: bool
) -> dict[str, list[str]]:
    """A model that fails to load keeps its name, or else another of that name would get its real money."""
    holders = dict(present)
    if not all_loaded:
        for name, before in stored.items():
            holders[name] = sorted((Counter(before) | Counter(holders.get(name, ()))).elements())
    return holders


def _flaw(family: UserFamily, rule: RuleConfig, holders: list[str], present: int) -> str | None:
    name = family.name
    if flaw := name_flaw(name):
        return flaw
    if rule.is_live_portfolios_name(name):
        return "that is the name of real money's portfolio. Rename the model, or add it to live_families"
    if len(holders) > 1:
        places = " and the ".join(sorted(set(holders)))
        if present > 1:
            return f"two models have that name, in the {places}. Rename one"
        return f"two models have had that name, in the {places}, and one may only have failed to load"
    if len(family.series) > MOST_SERIES:
        return f"it has tickers of over {MOST_SERIES} series"
    return None
