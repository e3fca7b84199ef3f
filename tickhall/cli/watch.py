import trio

from tickhall.cli.games import GameId, Url
from tickhall.client.api import ApiClient, read_url
from tickhall.system.errors import CommandError
from tickhall.system.text import print_lines
from tickhall.terminal.watch import watch_game


def watch(game_id: GameId, url: Url = None) -> None:
    """Watch a live game in this terminal. `tickhall games` lists them."""
    client = ApiClient(url, None, None)
    game = client.call("GET", "games", game_id)
    if game["state"] in ("finished", "failed"):
        raise CommandError(
            f"the game has ended; `tickhall games replay {game['id']} FILE` saves it"
        )
    print_lines("\n".join(trio.run(watch_game, read_url(client.url), game["id"])))
