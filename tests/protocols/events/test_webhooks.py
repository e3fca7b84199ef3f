import ssl

import pytest
import trustme

from actors.events import delivery, dispatcher, webhooks
from actors.events.delivery import Undelivered
from actors.events.public import EncodedEvent
from actors.runtime.spare_time import SpareTime
from protocols.events import receiver as posting
from protocols.limits.address_guard import AddressGuard
from protocols.transport import dialling
from tests.support.competing import command, refusal
from tests.support.events import Receiver, play_a_game
from tests.support.waiting import eventually


@pytest.fixture(autouse=True)
def in_a_hurry(monkeypatch):
    monkeypatch.setattr(dispatcher, "_REVIEW_EVERY_S", 0.05)
    monkeypatch.setattr(delivery, "_FIRST_PAUSE_S", 0.02)
    monkeypatch.setattr(delivery, "_LONGEST_PAUSE_S", 0.2)


def test_events_arrive_signed_and_in_order_whatever_other_receivers_do(server, capfd):
    with Receiver() as good, Receiver() as trusted, Receiver(None) as slow, Receiver(302) as moved:
        for one in (slow, moved, good):
            one.subscribe(server)
        trusted.subscribe(server, private=True)
        games = [play_a_game(server, private=private) for private in (False, True, False)]
        eventually(lambda: (good.games, trusted.games) == (games[::2], games))
        assert good.until(server, lambda now: now["delivered"] == 2)["state"] == "active"
        assert slow.until(server, lambda now: now["waiting"] == 2)["delivered"] == 0
        shown = moved.until(server, lambda now: now["failures"] > 1)
        assert (shown["state"], shown["receiver"]) == ("failing", moved.origin)
        assert shown["last_error"] == "the status was 302, and redirects are not followed"
        assert {path for _, path, _, _ in moved.requests} == {"/hush-hush"}
        assert server.metric("tickhall_webhooks_failing") == 1
        assert server.metric("tickhall_webhook_deliveries_total", outcome="failed") > 1
        moved.status = 200
        eventually(lambda: moved.games == games[::2])
        assert {head["webhook-id"] for _, _, head, _ in moved.requests} == {
            one["id"] for one in good.events
        }
        listed = server.request("GET", "/api/v1/webhooks").text
        server.stop()
    log = capfd.readouterr().err
    assert "webhook failed" in log
    for secret in ("hush-hush", "whsec_"):
        assert secret not in listed + log
    assert moved.origin not in log


def test_a_receiver_over_tls_that_is_gone(server, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    monkeypatch.setattr(dialling, "tls_context", lambda: trusting)
    trusting = ssl.create_default_context()
    with Receiver(410, tls) as receiver:
        receiver.subscribe(server)
        play_a_game(server)
        receiver.until(server, lambda now: "not trusted" in (now["last_error"] or ""))
        authority.configure_trust(trusting)
        shown = receiver.until(server, lambda now: now["state"] == "disabled")
        assert (shown["dropped"], len(receiver.requests)) == (1, 1)


def test_the_commands_and_refusals(server, monkeypatch):
    def run(*arguments):
        return command("webhooks", *arguments, "--url", server.url, "--token", server.token).stdout

    def refused(**body):
        return refusal(server.request("POST", "/api/v1/webhooks", body))

    monkeypatch.setattr(webhooks, "MOST_WEBHOOKS", 1)
    with Receiver() as receiver:
        assert refused(url="ftp://127.0.0.1/") == (400, "url")
        assert refused(url=receiver.url, events=["game.over"]) == (400, "events[0]")
        assert refused(url=receiver.url, events=[]) == (400, "events")
        receiver.secret = run("create", receiver.url, "--event=game.ended").split()[-1]
        assert refused(url=receiver.url) == (409, None)
        game = play_a_game(server)
        eventually(lambda: receiver.games == [game])
        webhook_id, origin, state, *_ = run("list").splitlines()[1].split()
        assert (origin, state) == (receiver.origin, "active")
        assert receiver.origin in run("delete", webhook_id)
    assert len(run().splitlines()) == 1
    assert server.request("DELETE", f"/api/v1/webhooks/{webhook_id}").status == 404


async def test_a_guarded_webhook_meets_the_guard_at_each_connection(monkeypatch, nursery):
    """No socket is opened: `_dial_any` is where one would be."""
    dialled, guard = [], AddressGuard()

    async def dial_any(_host, _port, addresses):
        dialled.append(addresses)
        raise ConnectionRefusedError

    monkeypatch.setattr(dialling, "_dial_any", dial_any)
    nursery.start_soon((spare := SpareTime()).run)
    facts = {"id": "a", "secret": "", "types": (), "private": False, "created_at": 0, "after": 0}
    webhook = webhooks.Webhook(url="http://127.0.0.1/", guarded=True, **facts)
    receiver = posting.HttpReceiver(webhook, lambda host: is_open or guard.permits(host), spare)
    for is_open in (False, True, False):
        with pytest.raises(Undelivered) as why:
            await receiver.post(EncodedEvent(1, "game.ended", 0, False, b"{}"))
        assert ("not public" in str(why.value)) is not is_open
    assert dialled == [["127.0.0.1"]]
