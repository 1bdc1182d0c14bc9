"""What the shipped model makes of the matches to come, for models that build on it."""

from collections.abc import Iterable

from markets.skips import Skip
from sports.football.records import Fixture
from strategy.football.features import Preview
from trader.football.sport import Football
from trader.plugins.contracts import Schedule


class Previews(Football):
    """It is apart from `Football`, since any change to that file gives the shipped model a new name."""

    def of(self, fixtures: Iterable[Fixture]) -> dict[Fixture, Preview | Skip]:
        """From the stored strengths, as in the tick. It fetches nothing and stores nothing."""
        self.advance(Schedule(()), until=self._clock.now())
        return {fixture: self._preview(fixture) for fixture in fixtures}
