"""Our plain Dixon-Coles beside penaltyblog's: the same windows and weights, fitted turn about."""

import json
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean, median

from benchmarks.measure import Row
from benchmarks.peers import DRIVERS, program
from sports.football.records import PINNACLE, Market, Match
from sports.football.seasons import read_season
from strategy.football import dixoncoles
from strategy.football.grid import Grid, outcome

FIRST = date(2023, 8, 1)
TOLERANCE = 0.005


def has_close(match: Match) -> bool:
    odds = match.best_odds(Market.MATCH)
    return odds is not None and odds.closing and odds.bookmaker == PINNACLE


def brier(chances: list[float], match: Match) -> float:
    return sum((chance - (at == outcome(*match.goals))) ** 2 for at, chance in enumerate(chances))


def beside_penaltyblog(files: Iterable[Path]) -> Iterator[Row]:
    """The Premier League's files must cover 2020-21 to 2025-26."""
    matches = sorted((m for path in files for m in read_season(path)), key=lambda m: m.day)
    weeks = defaultdict(list)
    for match in matches:
        if match.day >= FIRST and has_close(match):
            weeks[match.day - timedelta(days=match.day.weekday())].append(match)
    times, scores, gaps = [], [], []
    with subprocess.Popen(
        [program("penaltyblog"), DRIVERS / "penaltyblog_fits.py"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as peer:
        assert peer.stdin and peer.stdout
        for monday, week in weeks.items():
            past, weights = dixoncoles.textbook_window(matches, monday)
            began = time.process_time()
            strengths = dixoncoles.fit(past, weights)
            seconds = time.process_time() - began
            ours = [(m, Grid(rates).outcomes()) for m in week if (rates := strengths.rates(m.home, m.away))]
            columns = [*zip(*((*m.goals, m.home, m.away) for m in past), strict=True), weights]
            print(json.dumps([columns, [(m.home, m.away) for m, _ in ours]]), file=peer.stdin, flush=True)
            peer_seconds, theirs = json.loads(peer.stdout.readline())
            times.append((seconds, peer_seconds))
            for (match, own), other in zip(ours, theirs, strict=True):
                scores.append((brier(own, match), brier(other, match)))
                gaps.append(max(abs(a - b) for a, b in zip(own, other, strict=True)))
    own_ms, peer_ms = (1000 * median(column) for column in zip(*times, strict=True))
    own_brier, peer_brier = map(fmean, zip(*scores, strict=True))
    yield Row(
        f"One Dixon-Coles fit, median CPU time of {len(times)}",
        f"{own_ms:.1f} ms; penaltyblog {peer_ms:.1f} ms",
        "No slower",
        own_ms <= peer_ms,
    )
    yield Row(f"Brier on {len(scores)} matches", f"{own_brier:.4f}; penaltyblog {peer_brier:.4f}")
    over = sum(gap > TOLERANCE for gap in gaps)
    yield Row(
        "Gap between their chances",
        f"Median {median(gaps):.4f}, largest {max(gaps):.4f}; {over} over {TOLERANCE}",
    )
