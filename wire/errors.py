"""Failures that are explained to the operator in a sentence, never with a traceback."""


class Problem(Exception):
    """The message is for the operator. Only `code` may enter the public ledger."""

    code = "problem"


class BadInput(Problem):
    """A setting, argument or file of the operator's is wrong. Commands exit 2."""

    code = "bad_input"


class FeedError(Problem):
    """A remote service did not give a usable answer."""

    code = "feed_error"


class Unreachable(FeedError):
    """No whole reply arrived. The request may still have been carried out."""

    code = "unreachable"


class Malformed(FeedError):
    """A reply arrived that cannot be read."""

    code = "malformed_reply"


class Refused(FeedError):
    """The service answered with an error status."""

    code = "refused"

    def __init__(self, message: str, status: int, body: bytes = b"") -> None:
        super().__init__(message)
        self.status = status
        self.body = body


class OutOfTime(Problem):
    """The tick reached its deadline, or was asked to stop."""

    code = "out_of_time"
