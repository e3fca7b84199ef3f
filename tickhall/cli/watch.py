import trio

from tickhall.cli.game_options import Invitation
from tickhall.cli.games import GameId, Url
from tickhall.client.api import ApiClient, read_url
from tickhall.system.errors import CommandError
from tickhall.system.text import print_lines
from tickhall.terminal.watch import watch_game


def watch(game_id: GameId, url: Url = None, invitation: Invitation = None) -> None:
    """Watch a live game in this terminal. `tickhall games` lists them."""
    client = ApiClient(url, None, None)
    game = client.call("GET", "games", client.whole_id(game_id), invitation=invitation)
    if game["state"] in ("finished", "failed"):
        raise CommandError(
            f"the game has ended; `tickhall games replay {game['id']} FILE` saves it"
        )
    if game.get("watching") == "closed":
        raise CommandError("this game is closed to watchers; its replay comes when it ends")
    server = read_url(client.url).copy_merge_params(
        {"invitation": invitation} if invitation else {}
    )
    print_lines("\n".join(trio.run(watch_game, server, game["id"], game.get("watch_delay_s", 0))))
