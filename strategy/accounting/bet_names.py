"""The name of a bet, apart from whose model prices it."""


def users_bet(bet: str, family: str) -> str:
    """Each model has a record of its own on a bet, and so a name of its own for it."""
    return f"{bet}@{family}"


def question(key: str, game: str) -> str:
    """The name of the bet with this key, whichever model it is of."""
    return key.removeprefix(f"{game}/").partition("@")[0]
