"""What a scan leaves behind. The site reads it, so this module imports nothing heavy."""

import gzip
import zlib
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from wire.errors import Problem

T = TypeVar("T")

SHIPPED = Path(__file__).parent / "shipped"
REPORT_FILE = "lab-findings.json.gz"
PROOF_FILE = "lab-proof.json.gz"
FALSE_DISCOVERY_RATE = 0.05


class Example(Struct, frozen=True, array_like=True):
    game: str
    day: date
    score: str
    note: str


class Chart(Struct, frozen=True):
    """Bars by year. Those from the finding's first year to its last stand out."""

    caption: str
    years: list[int]
    values: list[float]
    usual: list[float] = []
    """What other clubs did, where zero is not the measure."""


class Finding(Struct, frozen=True, kw_only=True):
    family: str
    title: str
    stat: str
    clubs: list[str]
    first_year: int
    last_year: int
    effect: float
    interval: tuple[float, float]
    q: float

    @property
    def sureness(self) -> str:
        """So far out, the tail of a fitted curve is no longer a figure to quote."""
        return "< 0.000001" if self.q < 1e-6 else f"{Decimal(str(self.q)):f}"


class Article(Struct, frozen=True, kw_only=True):
    slug: str
    finding: Finding
    text: str
    unit: str
    chart: Chart
    examples: list[Example]
    question: str
    merged: list[str]
    """The titles of weaker findings that said the same thing."""

    @property
    def size(self) -> str:
        return f"{self.figure(self.finding.effect)} {self.unit}"

    def figure(self, value: float) -> str:
        """The effect or an end of its interval, to as many places as the effect needs."""
        effect = abs(self.finding.effect)
        places = 0 if effect >= 10 else 2 + (effect < 0.1)
        return f"{value:+.{places}f}".replace("-", "\N{MINUS SIGN}")


class Question(Struct, frozen=True):
    label: str
    tests: int
    findings: int
    merged: int


class Tally(Struct, frozen=True):
    family: str
    heading: str
    asks: str
    null: str
    questions: list[Question]

    @property
    def tests(self) -> int:
        return sum(question.tests for question in self.questions)

    @property
    def findings(self) -> int:
        return sum(question.findings for question in self.questions)


class Era(Struct, frozen=True):
    first_year: int
    last_year: int
    chances: int
    wins: int
    interval: tuple[float, float]

    @property
    def rate(self) -> float:
        return self.wins / self.chances

    @property
    def range(self) -> str:
        return " to ".join(f"{end:.1%}" for end in self.interval)


class Comebacks(Struct, frozen=True):
    """Clubs that came to bat in the ninth inning one run down."""

    eras: list[Era]
    p: float
    """Of the eras differing this much, if the chance had never changed."""

    @property
    def verdict(self) -> str:
        rates = [era.rate for era in self.eras]
        differ = "more" if self.p < FALSE_DISCOVERY_RATE else "no more"
        return (
            f"One run down with three outs left, clubs won between {min(rates):.1%} and {max(rates):.1%} "
            f"of the time in every era. The eras differ by {differ} than chance would make them "
            f"(p = {self.p:.2g})."
        )


class Report(Struct, frozen=True, kw_only=True):
    first_year: int
    last_year: int
    games: int
    seed: int
    articles: list[Article]
    """The surest first."""
    tallies: list[Tally]
    comebacks: Comebacks | None

    @property
    def tests(self) -> int:
        return sum(tally.tests for tally in self.tallies)


class Power(Struct, frozen=True):
    planted: str
    size: str
    trials: int
    found: int


class Proof(Struct, frozen=True):
    shuffled: list[list[str]]
    """For each seed, the titles of what was found in shuffled box scores. All of it is false."""
    power: list[Power]

    @property
    def verdict(self) -> str:
        counts = [len(titles) for titles in self.shuffled]
        return (
            f"In {len(counts)} shuffles of the box scores, the scan made {sum(counts)} false "
            f"finding{'s' * (sum(counts) != 1)} in all. It found nothing in {counts.count(0)} of them."
        )


def latest(folder: Path) -> Path:
    """The report of the last scan in the almanac's folder, or else the one that ships."""
    own = folder / REPORT_FILE
    return own if own.exists() else SHIPPED / REPORT_FILE


def pack(document: Report | Proof) -> bytes:
    return gzip.compress(msgspec.json.encode(document), mtime=0)


def read(path: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(gzip.decompress(path.read_bytes()), type=kind)
    except (OSError, EOFError, zlib.error, msgspec.DecodeError) as error:
        raise Problem(f"{path} cannot be read: {error}. Run `trader lab run` to make it again.") from None
