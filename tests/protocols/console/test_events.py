"""Events and webhooks in the console, and a page of another site that calls the API."""

from playwright.sync_api import expect

from tests.protocols.console.visitor import MARKUP, REFUSALS
from tests.support.clients import HttpBot
from tests.support.events import Receiver, play_a_game
from tests.support.waiting import eventually

SITE = """async ([url, token]) => {
  const source = new EventSource(`${url}/api/v1/events?types=game.ended`);
  const heard = new Promise((resolve) => source.addEventListener("game.ended", resolve));
  await new Promise((resolve, reject) => { source.onopen = resolve; source.onerror = reject; });
  const admin = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const call = (method, path, headers, body) =>
    fetch(`${url}/api/v1/${path}`, { method, headers, body: body && JSON.stringify(body) });
  const create = async (key, body) =>
    (await call("POST", "games", { ...admin, "Idempotency-Key": key }, body)).json();
  const hidden = await create("one", { game: "arena", private: true });
  const game = await create("two", { game: "arena" });
  await call("DELETE", `games/${game.id}`, admin);
  const event = JSON.parse((await heard).data);
  source.close();
  const invitation = { "Tickhall-Invitation": hidden.invitation };
  const invited = await call("GET", `games/${hidden.id}`, invitation);
  const resumed = await call("GET", "events", { "Last-Event-ID": event.id });
  const refused = await call("POST", "games", { Authorization: "Bearer wrong" });
  return [event.data.game.id === game.id, invited.status, resumed.status,
    (await refused.json()).field, refused.headers.get("WWW-Authenticate")];
}"""


def test_a_page_of_a_listed_site_uses_the_api_and_no_other_can(visit, start_server):
    with Receiver() as listed, Receiver() as other:
        server = start_server(cors_origins=[listed.origin])
        page = visit(server, expects=f"{REFUSALS}|Access to fetch|.*ERR_FAILED").page
        page.goto(listed.origin)
        outcome = page.evaluate(SITE, [server.url, server.token])
        assert outcome == [True, 200, 200, "Authorization", "Bearer"]
        page.goto(other.origin)
        attempt = "(url) => fetch(`${url}/api/v1/games`).then(() => 'read', (error) => error.name)"
        assert page.evaluate(attempt, server.url) == "TypeError"


def test_an_operator_adds_a_webhook_watches_events_and_sees_failures(visit, server):
    operator = visit(server, "operate/webhooks", expects=REFUSALS)
    operator.sign_in()
    page, dialog = operator.page, operator.page.get_by_role("dialog")
    with Receiver(500) as receiver, HttpBot(lambda _: " ") as bot:
        operator.button("New webhook").click()
        operator.button("Cancel").click()
        operator.button("New webhook").click()
        operator.fill({"URL": "ftp://127.0.0.1/"})
        operator.button("Add").click()
        operator.sees("must start with http")
        operator.fill({"URL": receiver.url})
        page.get_by_label("Send private games").check()
        operator.button("Add").click()
        receiver.secret = dialog.get_by_text("whsec_").inner_text()
        operator.button("Copy: Secret").click()
        operator.button("Done").click()
        operator.link("Events").click()
        operator.sees("Listening")
        game = play_a_game(server, private=True, bots=[{"name": MARKUP, "url": bot.url}])
        operator.sees(f"{MARKUP} joined Arena {game[:6]} (private)")
        operator.sees("game.ended")
        operator.link("Webhooks").click()
        operator.sees("The status was 500.")
        receiver.status = 200
        eventually(lambda: receiver.games == [game])
        operator.button("Delete").click()
        operator.button("Delete the webhook").click()
        expect(page.get_by_text("No webhooks")).to_be_visible()
