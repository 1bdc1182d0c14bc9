"""Made-up games, in the files that Retrosheet would publish for them."""

import httpx

from almanac.store import Store
from sports.baseball.plays import read_play
from tests.publisher import zipped
from wire.clock import SystemClock
from wire.http import Network, Service

QUIET = ["63", "8", "K"]
"""A half-inning."""
SINGLE = ["S7", *QUIET]
HOMER = ["HR/F7", *QUIET]


def halves(*changed, count=18, usual=SINGLE):
    """`changed` are pairs of a half-inning's place, from 0, and its plays."""
    return [dict(changed).get(at, usual) for at in range(count)]


def account(game, played, first_side=0, info="", name="Player"):
    """A play may start with its pitches and a comma. A line with more commas goes in as it is."""
    lines = [f"id,{game}", "info,visteam,NY1", f"info,hometeam,{game[:3]}", *info.split()]
    lines += [
        f'start,p{side}{slot},"{name} {side}{slot}",{side},{slot},{slot}'
        for side in "01"
        for slot in range(1, 10)
    ]
    batters = [0, 0]
    for at, plays in enumerate(played):
        side = (at + first_side) % 2
        for play in plays:
            if play.startswith(("com,", "sub,", "radj,")):
                lines.append(play)
                continue
            pitches, _, event = play.rpartition(",")
            lines.append(f"play,{at // 2 + 1},{side},p{side}{batters[side] % 9 + 1},??,{pitches},{event}")
            batters[side] += read_play(event).result is not None
    return "\r\n".join(lines) + "\r\n"


def log_row(game, away, home, *, lines=("", ""), forfeit="", outs=54):
    given = {1: game[3:11], 2: game[11], 4: "NY1", 7: game[:3], 10: away, 11: home, 12: outs, 15: forfeit}
    given |= dict(zip((20, 21), lines, strict=True))
    return ",".join(f'"{given.get(field, "")}"' for field in range(1, 162)) + "\r\n"


def season(year, logged, accounts=""):
    files = {f"/gamelogs/gl{year}.zip": zipped({f"gl{year}.txt": logged})}
    return files | ({f"/events/{year}eve.zip": zipped({f"{year}BRO.EVN": accounts})} if accounts else {})


class Shelf(dict):
    """A publisher's files by path. One that is a number is a status, and an exception is raised."""

    def __init__(self, files, folder):
        super().__init__(files)
        self.folder, self.asked, self.said = folder, [], []

    def store(self, last_year=1902, refresh=False):
        network = Network(SystemClock(), httpx.MockTransport(self._serve))
        service = Service(network, "Retrosheet", "http://127.0.0.1:9", attempts=1)
        return Store(self.folder, service, last_year, self.said.append, refresh)

    def _serve(self, request):
        self.asked.append(request.url.path)
        found = self.get(request.url.path, 404)
        if isinstance(found, BaseException):
            raise found
        return httpx.Response(found) if isinstance(found, int) else httpx.Response(200, content=found)
