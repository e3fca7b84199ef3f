"""How a poll can go."""

import enum


class Outcome(enum.StrEnum):
    """How a poll went. Only with OK does the reply count."""

    OK = "ok"
    LATE = "late"
    REFUSED = "refused"
    BAD_STATUS = "bad_status"
    REDIRECTED = "redirected"
    TOO_LONG = "too_long"
    INVALID = "invalid"


class BadReply(Exception):
    """`detail` is for people, and never holds the bot's address. A redirect's `location` may."""

    def __init__(
        self, outcome: Outcome, detail: str, body: bytes = b"", location: str = ""
    ) -> None:
        super().__init__(detail)
        self.outcome, self.detail, self.body = outcome, detail, body
        self.location = location
