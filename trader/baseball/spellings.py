"""What a block may call a baseball club."""

from sports.baseball.clubs import BY_ABBREVIATION, TICKER_CODES


def spellings() -> dict[str, str]:
    """Our abbreviations, by each club's name and by Kalshi's codes."""
    return {club.name: code for code, club in BY_ABBREVIATION.items()} | TICKER_CODES
