"""How a check refuses an entry."""

from wire.errors import Problem


class InvalidEntry(Problem):
    code = "invalid_entry"

    def __init__(self, fault: str) -> None:
        super().__init__(f"An entry was kept out of the ledger: {fault}")
        self.fault = fault


def require(condition: object, fault: str) -> None:
    if not condition:
        raise InvalidEntry(fault)
