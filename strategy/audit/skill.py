"""Orders and grades against their forecasts, and verdicts against their grades."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import timedelta
from hashlib import sha256
from typing import NamedTuple

import msgspec

from markets.money import ONE, Probability
from strategy.accounting import entries
from strategy.accounting.entries import Entry
from strategy.audit.invalid import InvalidEntry, require
from strategy.audit.sequence import Sequence
from strategy.evaluation.promotion import EXEMPT_FAMILY, LOOKS, graded_differences, judge
from strategy.forecast import Layer
from strategy.rule.opportunity import GIVE_UP, bet_key

_STAMPING = timedelta(minutes=1)
"""A forecast is stamped a moment after it was found to be in time."""
_RESAMPLING = 0.05
"""Another NumPy may draw other resamples. That moves a bound by about 1% of its distance from the mean."""
_OPEN_TO_REGRADE = 20_000
"""Grades. It is many times what `entries.REVIEW` could hold."""
_GAMES_KEPT = 2 * LOOKS[-1]
"""No verdict looks past the last look, but a regrade may take games out."""

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(entries.Grade | entries.Regrade).decode


class _Summary(NamedTuple):
    """Enough of a grade to check a regrade against, as hashes."""

    values: int
    rest: bytes


@dataclass
class _Forecasts:
    """A bet's, under one model, until it is graded."""

    model: str
    last: entries.ForecastEntry
    chances: dict[Layer, dict[str, Probability]] = field(default_factory=dict)
    latest_layer: dict[str, Layer] = field(default_factory=dict)
    """By outcome."""


@dataclass
class _ForwardRecord:
    """The grades that one model's verdicts can rest on."""

    grades: list[bytes] = field(default_factory=list)
    """As JSON, which takes a fraction of the memory."""
    games: set[str] = field(default_factory=set)

    def add(self, grade: entries.Grade) -> None:
        has_room = grade.game in self.games or len(self.games) < _GAMES_KEPT
        if has_room and any(mark.close is not None for mark in grade.marks):
            self.games.add(grade.game)
            self.grades.append(_encode(grade))


class Skill:
    def __init__(self) -> None:
        self._ungraded: dict[str, _Forecasts] = {}
        self._recent: dict[int, _Summary] = {}
        self._records: dict[tuple[str, str], _ForwardRecord] = defaultdict(_ForwardRecord)
        self._verdicts: dict[str, entries.Verdict] = {}

    def add(self, entry: Entry, sequence: Sequence) -> None:
        match entry:
            case entries.ForecastEntry():
                self._forecast(entry, sequence.adopted[entry.family].model)
            case entries.Intent():
                self._check_intent(entry, sequence)
            case entries.Close():
                self._forecasts_of(entry.bet)
            case entries.Regrade():
                self._regrade(entry)
            case entries.Grade():
                self._grade(entry)
            case entries.Verdict():
                self._judge(entry, sequence)

    def _forecasts_of(self, bet: str) -> _Forecasts:
        if bet not in self._ungraded:
            raise InvalidEntry("its bet has no forecast, or has been graded already")
        return self._ungraded[bet]

    def _forecast(self, forecast: entries.ForecastEntry, model: str) -> None:
        require(forecast.at - _STAMPING <= forecast.start, "it was entered after its game's start")
        require(forecast.chances, "it gives no chance")
        forecasts = self._ungraded.get(forecast.bet)
        if forecasts is None or forecasts.model != model:
            forecasts = self._ungraded[forecast.bet] = _Forecasts(model, forecast)
        forecasts.last = forecast
        forecasts.chances.setdefault(forecast.layer, {}).update(forecast.chances)
        forecasts.latest_layer.update(dict.fromkeys(forecast.chances, forecast.layer))

    def _check_intent(self, intent: entries.Intent, sequence: Sequence) -> None:
        forecasts, adoption = self._forecasts_of(intent.bet), sequence.adopted[intent.family]
        _check_game(intent, forecasts)
        if not adoption.rules["portfolios"][intent.portfolio].get("weights"):
            chances = forecasts.chances[forecasts.last.layer].values()
            require(
                intent.probability in chances or ONE - intent.probability in chances,
                "its probability is not its forecast's",
            )
        is_named = intent.family in adoption.rules.get("live_families", ())
        require(is_named or not intent.unproven, "its family is not one that the operator named")
        if sequence.strict and intent.mode in entries.ON_EXCHANGE and intent.family != EXEMPT_FAMILY:
            verdict = self._verdicts.get(intent.family)
            require(
                intent.unproven or (verdict and verdict.cleared and verdict.model == adoption.model),
                "its model had not been promoted to real money",
            )
            require(is_named or not adoption.is_users, "a user's model trades real money only if it is named")

    def _grade(self, grade: entries.Grade) -> None:
        forecasts = self._forecasts_of(grade.bet)
        _check_game(grade, forecasts)
        require(
            (grade.model, grade.title) == (forecasts.model, forecasts.last.title),
            "its model or title is not its forecast's",
        )
        for mark in grade.marks:
            # A bet that was given up on and forecast afresh has lost its earlier layer.
            require(
                forecasts.latest_layer.get(mark.outcome) in mark.chances
                and all(
                    forecasts.chances.get(layer, {}).get(mark.outcome) == p
                    for layer, p in mark.chances.items()
                ),
                "its chances are not those that were forecast",
            )
        require(
            len(grade.marks) >= len(forecasts.last.chances) or grade.at - GIVE_UP > grade.start,
            "it leaves out an outcome that was forecast",
        )
        del self._ungraded[grade.bet]
        self._recent[grade.seq] = _summary(grade)
        if len(self._recent) > _OPEN_TO_REGRADE:
            del self._recent[next(iter(self._recent))]
        self._records[grade.family, grade.model].add(grade)

    def _regrade(self, regrade: entries.Regrade) -> None:
        before = self._recent.get(regrade.grade)
        if before is None:
            raise InvalidEntry(f"entry {regrade.grade} is not a recent grade")
        after = self._recent[regrade.grade] = _summary(regrade)
        require(after.rest == before.rest, "more than its values differ from its grade's")
        require(after.values != before.values, "it changes nothing")
        self._records[regrade.family, regrade.model].add(regrade)

    def _judge(self, verdict: entries.Verdict, sequence: Sequence) -> None:
        family, last = verdict.family, self._verdicts.get(verdict.family)
        self._verdicts[family] = verdict
        adoption = sequence.adopted.get(family)
        if adoption is None or adoption.model != verdict.model:
            # One that refuses a model out of use unlocks nothing, and is on no page.
            require(not (verdict.cleared or sequence.strict), "its model is not its family's")
            return
        grades = map(_decode, self._records[family, verdict.model].grades)
        found = judge(graded_differences(grades, {family: verdict.model})[family])
        if found is None or found.games != verdict.games:
            raise InvalidEntry(f"the grades before it do not call for a verdict on {verdict.games} games")
        require(
            last is None or last.model != verdict.model or last.games < verdict.games,
            "that look was taken already",
        )
        borderline = abs(found.bound) < _RESAMPLING * (found.bound - found.difference)
        require(verdict.cleared == found.cleared or borderline, "the grades before it give the other verdict")


def _check_game(entry: entries.Intent | entries.Grade, forecasts: _Forecasts) -> None:
    require(
        entry.family == forecasts.last.family and entry.bet.startswith(bet_key(entry.game, "")),
        "its family or game is not its bet's",
    )


def _summary(grade: entries.Grade) -> _Summary:
    forecast = [(mark.outcome, mark.chances, mark.close) for mark in grade.marks]
    rest = grade.bet, grade.family, grade.game, grade.title, grade.start, grade.model, forecast
    return _Summary(hash(tuple(mark.value for mark in grade.marks)), sha256(_encode(rest)).digest())
