"""A family's walk-forward predictions, beside everyone else's for the same games."""

import gc
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from db.database import Database
from strategy.evaluation.prediction import Key, Opinion, Prediction
from strategy.evaluation.scoring import Pair, pair_up, score_event
from strategy.rule.config import load_rule
from trader.plugins.study import AnyStudy, Trial, find_study, predict
from trader.research.past_markets import Hindcasts, PastMarkets, is_listed
from wire.errors import BadInput

KALSHI = "Kalshi"


@dataclass(frozen=True)
class Evaluation:
    study: AnyStudy
    predictions: Sequence[Prediction]
    others: dict[str, list[Pair]]
    """Baselines, then prices and other people's forecasts. None is empty."""
    rivals: Mapping[str, Mapping[Key, Opinion]]
    """What those prices and forecasts were."""
    mids: Mapping[Key, Mapping[str, float]]
    """Kalshi's last, by the outcome that YES pays on."""

    def common_to(self, names: Collection[str]) -> "Evaluation":
        """Only the games that all of these cover."""
        known = {name.lower(): name for name in self.others}
        games = {prediction.game for prediction in self.predictions}
        for name in names:
            if name.lower() not in known:
                raise BadInput(
                    f"Nothing named {name!r} covers these games. There are: {', '.join(self.others)}."
                )
            games &= {pair.game for pair in self.others[known[name.lower()]]}
        if not games:
            raise BadInput(f"No game is covered by all of {', '.join(names)}.")
        others = {name: [pair for pair in pairs if pair.game in games] for name, pairs in self.others.items()}
        predictions = [prediction for prediction in self.predictions if prediction.game in games]
        return replace(self, predictions=predictions, others=_covering(others))


def evaluate(database: Database, family: str, trial: Trial, competition: str | None = None) -> Evaluation:
    study = find_study(family)
    history = study.history(database, trial.last, competition)
    gc.freeze()  # The history is millions of objects that stay, and each collection would visit them.
    hindcasts = Hindcasts(study, history, trial) if is_listed(database, study, trial) else None
    predictions = hindcasts.latest if hindcasts else predict(study, history, trial)
    opinions: dict[str, dict[Key, Opinion]] = defaultdict(dict)
    for prediction in predictions:
        for name, opinion in prediction.baselines.items():
            opinions[name][prediction.key] = opinion
    rivals = study.rivals(database, predictions)
    others = {
        name: list(pair_up(predictions, views, study.lines)) for name, views in {**opinions, **rivals}.items()
    }
    mids: dict[Key, dict[str, float]] = {}
    if hindcasts:
        others[KALSHI], mids = _against_kalshi(database, family, hindcasts)
    return Evaluation(study, predictions, _covering(others), rivals, mids)


def _covering(others: Mapping[str, list[Pair]]) -> dict[str, list[Pair]]:
    return {name: pairs for name, pairs in others.items() if pairs}


def _against_kalshi(
    database: Database, family: str, hindcasts: Hindcasts
) -> tuple[list[Pair], dict[Key, dict[str, float]]]:
    """Each contract's forecast beside its last mid, in order, and the mids. Mirrored contracts score once."""
    past = PastMarkets()
    past.add(database, family, hindcasts)
    mids = past.last_mids(past.quotes(database), load_rule())
    keys = {(p.game, name): p.key for p in hindcasts.latest for name in p.forecasts}
    pairs = {}
    by_key: dict[Key, dict[str, float]] = defaultdict(dict)
    for bet in sorted(dict.fromkeys(past.bets.values()), key=lambda bet: bet.game.start):
        forecast = hindcasts.last(bet)
        for contract, link in bet.markets:
            paid = past.results[contract.ticker].settlement
            if forecast and link.yes in forecast.chances and contract.ticker in mids and paid in (0, 1):
                ours, theirs = forecast.chances[link.yes], float(mids[contract.ticker][1])
                pair = Pair(link.game, score_event(ours, paid == 1), score_event(theirs, paid == 1))
                pairs[bet, frozenset((link.yes, link.no))] = pair
                by_key[keys[bet.game.id, bet.name]][link.yes] = theirs
    return list(pairs.values()), dict(by_key)
