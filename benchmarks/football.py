"""Our plain Dixon-Coles beside penaltyblog's: the same windows and weights, fitted turn about.

    python -m benchmarks.football PENALTYBLOG_PYTHON E0_FILE...

The first argument is an interpreter that has penaltyblog. The files must cover 2020-21 to 2025-26.
"""

import argparse
import json
import subprocess
import time
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean, median

from sports.football.records import PINNACLE, Market, Match
from sports.football.seasons import read_season
from strategy.football import dixoncoles
from strategy.football.grid import Grid, outcome

FIRST = date(2023, 8, 1)
TOLERANCE = 0.005

PEER = """
import json, sys, time
from penaltyblog.models import DixonColesGoalModel

for line in sys.stdin:
    columns, fixtures = json.loads(line)
    began = time.process_time()
    model = DixonColesGoalModel(*columns)
    model.fit()
    seconds = time.process_time() - began
    chances = [list(map(float, model.predict(*fixture).home_draw_away)) for fixture in fixtures]
    print(json.dumps([seconds, chances]), flush=True)
"""


def has_close(match: Match) -> bool:
    odds = match.best_odds(Market.MATCH)
    return odds is not None and odds.closing and odds.bookmaker == PINNACLE


def brier(chances: list[float], match: Match) -> float:
    return sum((chance - (at == outcome(*match.goals))) ** 2 for at, chance in enumerate(chances))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    matches = sorted((m for path in arguments.files for m in read_season(path)), key=lambda m: m.day)
    weeks = defaultdict(list)
    for match in matches:
        if match.day >= FIRST and has_close(match):
            weeks[match.day - timedelta(days=match.day.weekday())].append(match)
    times, scores, gaps = [], [], {}
    with subprocess.Popen(
        [arguments.python, "-c", PEER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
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
                gaps[match.id] = max(abs(a - b) for a, b in zip(own, other, strict=True))
    own_ms, peer_ms = (1000 * median(column) for column in zip(*times, strict=True))
    own_brier, peer_brier = map(fmean, zip(*scores, strict=True))
    print(f"{len(times)} fits, median CPU time: ours {own_ms:.1f} ms, penaltyblog {peer_ms:.1f} ms")
    print(f"{len(scores)} matches, Brier: ours {own_brier:.4f}, penaltyblog {peer_brier:.4f}")
    print(f"Gap in any chance: median {median(gaps.values()):.5f}, largest {max(gaps.values()):.5f}")
    for game, gap in gaps.items():
        if gap > TOLERANCE:
            print(f"Over {TOLERANCE}: {game}, by {gap:.4f}")


if __name__ == "__main__":
    main()
