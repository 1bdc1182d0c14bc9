"""`trader research replay` on synthetic quotes, one order in 100, beside flumine and nautilus_trader."""

import json
import random
import re
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.measure import ROUNDS, Bench, Cost, Row, growth, sqlite, typical
from benchmarks.peers import DRIVERS, program
from db.database import Database
from sports.baseball.clubs import CLUBS
from sports.baseball.records import Batting, FinishedGame, Matchup, Team
from strategy.forecast import Layer
from trader.baseball.archive import store
from trader.plugins.study import Trial, find_study
from trader.research import markets

QUOTES = 100_000
OPENING = date(2030, 4, 1)
QUOTES_A_GAME = 100
GAMES_A_DAY = 10


def games(count: int) -> list[FinishedGame]:
    chooser, made = random.Random(0), []
    for index in range(count):
        day, slot = OPENING + timedelta(index // GAMES_A_DAY), index % GAMES_A_DAY
        away, home = (
            Team(club=CLUBS[2 * slot + side].abbreviation, starter=2 * slot + side) for side in (0, 1)
        )
        scores = [Batting(runs, ()) for runs in chooser.sample(range(9), 2)]
        matchup = Matchup(day=day, away=away, home=home, park=slot)
        made.append(
            FinishedGame(
                id=f"{home.club}{day:%Y%m%d}0", matchup=matchup, ended=day, away=scores[0], home=scores[1]
            )
        )
    return made


def prepare(folder: Path, count: int) -> date:
    """Each game is quoted at the model's price, and once 8 cents below it. Gives the last day."""
    played = games(count // QUOTES_A_GAME)
    chooser, study, last = random.Random(0), find_study("winner"), played[-1].ended
    with closing(Database(sqlite(folder / "replay.db"))) as database:
        store(database, played)
        predictions = study.walk(study.history(database, last, None), Trial(OPENING, last, Layer.EARLY))
        results, rows = ["ticker,result"], []
        for p in predictions:
            ticker = f"KXMLBGAME-{p.day:%y%b%d}1905{p.away}{p.home}-{p.home}".upper()
            results.append(f"{ticker},{'no' if p.actual else 'yes'}")
            end = datetime(p.day.year, p.day.month, p.day.day, 22, 50, tzinfo=UTC)
            cheap = chooser.randrange(QUOTES_A_GAME)
            for step in range(QUOTES_A_GAME):
                at = end - timedelta(seconds=300 * step + chooser.randrange(300))
                ask = round(p.pmf[0], 2) + (-0.08 if step == cheap else chooser.choice((-0.01, 0, 0.01)))
                sizes = f"{chooser.randrange(100, 9000)},{chooser.randrange(100, 9000)}"
                rows.append(f"{at:%Y-%m-%dT%H:%M:%SZ},{ticker},{ask - 0.01:.2f},{ask:.2f},{sizes}")
        (folder / "markets.csv").write_text("\n".join(results))
        markets.read(database, [folder / "markets.csv"])
    header = "replay_at,ticker,yes_bid,yes_ask,yes_bid_size,yes_ask_size"
    (folder / "quotes.csv").write_text("\n".join([header, *sorted(rows)]))
    return last


def betfair(folder: Path, count: int, markets: int) -> Path:
    """As many changes to the best prices, in a stream file for each market."""
    folder.mkdir()
    chooser, start = random.Random(0), "2030-04-01T23:00:00.000Z"
    flags = (
        "bspMarket turnInPlayEnabled persistenceEnabled bspReconciled inPlay crossMatching runnersVoidable"
    )
    terms = dict.fromkeys([*flags.split(), "discountAllowed"], False) | {
        "marketBaseRate": 5,
        "eventId": "1",
        "eventTypeId": "7511",
        "numberOfWinners": 1,
        "bettingType": "ODDS",
        "marketType": "MATCH_ODDS",
        "marketTime": start,
        "suspendTime": start,
        "openDate": start,
        "complete": True,
        "numberOfActiveRunners": 2,
        "betDelay": 0,
        "regulators": ["MR_INT"],
        "timezone": "UTC",
        "version": 1,
    }

    def definition(status: str, *fates: str) -> dict[str, object]:
        runners = [{"id": n, "sortPriority": n, "status": fate} for n, fate in enumerate(fates, 1)]
        return {"marketDefinition": terms | {"status": status, "runners": runners}}

    for market in range(markets):
        changes, last = [], (2.0, 2.02)
        for _ in range(count // markets):
            best = chooser.choice(((1.99, 2.0), (2.0, 2.02), (2.02, 2.04)))
            back, lay = (
                [[old, 0], [new, chooser.randrange(100, 9000)]] for old, new in zip(last, best, strict=True)
            )
            changes.append({"rc": [{"id": 1, "atb": back, "atl": lay}]})
            last = best
        changes[0] |= definition("OPEN", "ACTIVE", "ACTIVE")
        changes.append(definition("CLOSED", "WINNER", "LOSER"))
        lines = (
            json.dumps(
                {
                    "op": "mcm",
                    "clk": str(n),
                    "pt": 1_901_000_000_000 + 1000 * n,
                    "mc": [{"id": f"1.{market}", **change}],
                }
            )
            for n, change in enumerate(changes)
        )
        (folder / f"1.{market}").write_text("\n".join(lines))
    return folder


def rows(bench: Bench) -> Iterator[Row]:
    streams = betfair(bench.folder / "betfair", QUOTES, QUOTES // QUOTES_A_GAME)
    runs = (
        _replayer(bench, QUOTES),
        partial(bench.run, [program("flumine"), DRIVERS / "flumine_replay.py", streams]),
        partial(bench.run, [program("nautilus_trader"), DRIVERS / "nautilus_replay.py", str(QUOTES)]),
    )
    turns = [[run() for run in runs] for _ in range(ROUNDS)]
    ours, flumine, nautilus = map(typical, zip(*turns, strict=True))
    engine = median(float(turn[2].printed.split()[2]) for turn in turns)

    def rate(cost: Cost) -> str:
        return f"{cost}: {QUOTES / cost.seconds:,.0f} quotes/s"

    for name, peer in (("flumine", flumine), ("nautilus_trader", nautilus)):
        quotes, orders = map(int, peer.printed.split()[:2])
        yield Row(f"{name}, {quotes:,} quotes, {orders:,} orders filled", rate(peer))
    yield Row(
        "nautilus_trader's engine alone, with no imports or loading", f"{QUOTES / engine:,.0f} quotes/s"
    )
    bets = int(re.findall(r"strict +(\d+)", ours.printed)[0])
    yield Row(f"`trader research replay`, {QUOTES:,} quotes, {bets:,} bets", rate(ours))
    ahead, share = flumine.seconds / ours.seconds, ours.megabytes / nautilus.megabytes
    yield Row("Our rate over flumine's", f"{ahead:.1f} times", "2 times", ahead >= 2)
    whole = nautilus.seconds / ours.seconds
    yield Row(
        "Our rate over nautilus_trader's, whole process", f"{whole:.2f} times", "1.5 times", whole >= 1.5
    )
    yield Row("The same in CPU time", f"{nautilus.cpu / ours.cpu:.2f} times")
    yield Row(
        "Our whole process over its engine alone",
        f"{engine / ours.seconds:.1f} times",
        "1",
        ours.seconds <= engine,
    )
    yield Row("Our memory over nautilus_trader's", f"{share:.0%}", "33%", share <= 1 / 3)
    large = _replayer(bench, 10 * QUOTES)()
    yield growth(
        "Ten times the quotes and games",
        large,
        large.seconds / ours.seconds,
        large.megabytes / ours.megabytes,
    )


def _replayer(bench: Bench, count: int) -> partial[Cost]:
    folder = bench.folder / f"replay{count}"
    folder.mkdir()
    return partial(
        bench.trader,
        f"research replay --from {OPENING} --to {prepare(folder, count)} --portfolio strict --quotes",
        folder / "quotes.csv",
        database_url=sqlite(folder / "replay.db"),
        trader_bankroll=1000,
        trader_protocol="kelly_fraction = 0.1",
    )
