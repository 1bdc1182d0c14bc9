import pytest

from trader.user_models.games_file import read_games
from wire.errors import BadInput


@pytest.mark.parametrize("title", ["netural", "neutral_site", "Event ticker"])
def test_near_miss_of_an_optional_header_refuses_the_games_and_is_named(tmp_path, title):
    (path := tmp_path / "games.csv").write_text(f"start,away,home,away_score,home_score,{title}\n")
    with pytest.raises(BadInput, match=f"'{title}', which would be ignored"):
        read_games(path)
