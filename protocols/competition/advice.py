"""Why a poll did not count and how to mend it, whatever the game. No I/O."""

import re

from protocols.limits.address_guard import REFUSAL
from protocols.wires.polling.outcome import Outcome

_CAUSES = {
    Outcome.LATE: "no whole reply came in time",
    Outcome.REFUSED: "there was no connection, or it closed with no reply",
    Outcome.BAD_STATUS: "the status was not 2xx",
    Outcome.REDIRECTED: "the reply was a redirect",
    Outcome.TOO_LONG: "the reply was too long",
    Outcome.INVALID: "the reply was not an action",
}
# The first whose pattern is found in the detail.
_BY_DETAIL = {
    re.escape(REFUSAL): "Give the bot a public address, or ask the organiser to allow this one.",
    "resolve": "Check the spelling of the host name.",
    "certificate": "Use a certificate from a public authority for this name, or plain http://.",
    "handshake": "If the bot speaks plain HTTP, start its URL with http://.",
    "closed with no reply": "The bot probably raised an error on this request: see its output.",
    "status was 40[13]": "The bot wants a login. Put it in the URL: http://user:password@host/.",
    "status was 404": "The bot has no route at this path. Requests go to exactly the URL given.",
    "status was (405|501)": "Let the bot take POST at this path.",
    "status was 4": "The bot rejects the request. Lists in it may be empty.",
    "status was 50[234]": "A proxy in front of the bot cannot reach it. Is the bot running?",
    "status was 5": "The bot raised an error on this request: see its output.",
    "status line": "Answer in HTTP: a status line, headers, an empty line, and then the action.",
    "before the reply ended|chunks": "Make Content-Length the body's length in bytes.",
}
_BY_OUTCOME = {
    Outcome.LATE: "Answer sooner, and end the reply: send a Content-Length, or close after it.",
    Outcome.REFUSED: (
        "Start the bot and check the port. To be reached from another machine it must listen on "
        "0.0.0.0, and no firewall may be in the way."
    ),
    Outcome.BAD_STATUS: "Answer with status 200.",
    Outcome.REDIRECTED: (
        "Redirects are not followed. If it leads to the bot, often by adding https:// or a final "
        "slash, use that URL. If it leads to a login or another page, let the bot's path through."
    ),
}
_PHP_MESSAGE = re.compile(
    rb"(?m)(<b>|^|PHP |</span> )(Warning|Notice|Deprecated|(Fatal|Parse) error)(</b>)?: "
    rb"|class='xdebug-error"
)
_PHP = (
    "PHP printed a warning or an error into the reply. Mend its cause, and set display_errors "
    "to Off so that such messages go only to the log."
)


def cause(outcome: Outcome, detail: str = "") -> str:
    return detail or _CAUSES[outcome]


def http_advice(outcome: Outcome, detail: str, body: bytes, location: str = "") -> str | None:
    """None if the fault is in the action.

    `location` may repeat the bot's URL, so it is only for one who has given that URL.
    """
    if location:
        return f"The redirect leads to {location} and so gives no action. {_BY_OUTCOME[outcome]}"
    if outcome in (Outcome.INVALID, Outcome.TOO_LONG) and _PHP_MESSAGE.search(body):
        return _PHP
    for pattern, text in _BY_DETAIL.items():
        if re.search(pattern, detail):
            return text
    return _BY_OUTCOME.get(outcome)
