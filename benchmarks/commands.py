"""Whole processes of the everyday commands, beside freqtrade's start."""

from collections.abc import Iterator
from contextlib import closing

from benchmarks.measure import ROUNDS, Bench, Cost, Row, sqlite, typical
from benchmarks.peers import program
from benchmarks.world import World
from db.database import Database
from trader.engine.slate import SLATE
from wire.clock import SystemClock

_OTHERS = ("status", "slate", "doctor", "record", "parlays", "publish site", "halt", "resume")


def rows(bench: Bench) -> Iterator[Row]:
    version = [program("freqtrade", "freqtrade"), "--version"]
    turns = [(bench.run(version), bench.trader("--help")) for _ in range(1 + ROUNDS)]
    theirs, ours = map(typical, zip(*turns[1:], strict=True))
    yield Row("`freqtrade --version`", theirs)
    yield Row(
        "`trader --help`",
        f"{ours}: {ours.seconds / theirs.seconds:.0%} of the time",
        "50%",
        ours.seconds <= theirs.seconds / 2,
    )
    importing = [program("freqtrade"), "-c", "import freqtrade.freqtradebot"]
    bot = typical([bench.run(importing) for _ in range(1 + ROUNDS)][1:])
    yield Row("freqtrade, importing its bot", bot)
    yield from _cold(bench, bot)
    demo = bench.trader("demo")
    yield Row("`trader demo`", demo, "20 s", demo.seconds < 20)


def _cold(bench: Bench, bot: Cost) -> Iterator[Row]:
    def beside_bot(work: str, cost: Cost) -> Row:
        time, memory = cost.seconds / bot.seconds, cost.megabytes / bot.megabytes
        measured = f"{cost}: {time:.0%} of the time, {memory:.0%} of the memory"
        return Row(
            f"Cold `trader tick`, 15 games, {work}", measured, "33%, 40%", time <= 1 / 3 and memory <= 0.4
        )

    for ladders in (False, True):
        with World(SystemClock()) as world:
            world.list_games(15, ladders=ladders)
            size = f"{len(world.exchange.markets)} contracts"
            paths = [bench.folder / f"cold-{ladders}-{n}.db" for n in range(ROUNDS)]
            new = typical(bench.trader("tick", **world.settings(path)) for path in paths)
            yield beside_bot(f"{size}, new database", new)
            with closing(Database(sqlite(paths[0]))) as database:
                world.follow(SLATE.get(database))
            for path, live in ((paths[0], False), (paths[1], True)):
                settings = world.settings(path, live=live)
                ticks = [bench.trader("tick", **settings) for _ in range(2 + ROUNDS)]
                yield beside_bot(f"{size}, {'live' if live else 'dry run'}", typical(ticks[2:]))
            if ladders:
                yield Row("The first live one, which checks its settings and places orders", ticks[0])
                for line in _OTHERS:
                    yield Row(f"`trader {line}`", bench.trader(line, **settings))
