"""Small games in which a test knows where every key leads."""

ME = r"You: column (\d+), row (\d+)"
SLIDES = {"slides": "tests.plugins.slides:plugin"}


def open_field(server, **settings):
    settings = {"max_bots": 0, "barrier_percent": 0, "tick_ms": 500, **settings}
    return f"play/dynablaster/{server.create('dynablaster', **settings)['id']}"


def hall(server, columns=30, rows=9, **settings):
    edge = f"+{'-' * columns}+\n"
    settings = {"map": edge + f"|{'.' * columns}|\n" * rows + edge, "gold_pieces": 60, **settings}
    return f"play/nuggets/{server.create('nuggets', seed=1, **settings)['id']}"


def buttons(server, *keys):
    """Each key is worth a thousand times the one before, so the score counts the presses."""
    controls = [
        {"key": key, "label": key.title(), "action": 1000**index if index < 5 else 0}
        for index, key in enumerate(keys)
    ]
    scene = {"rows": ["rrrr"] * 4, "tiles": {"r": {"colour": "red"}}, "status": "Your turn"}
    game = server.create("slides", scenes=[{**scene, "controls": controls}])
    return f"play/slides/{game['id']}"


def presses_of(player, index):
    score = player.server.show(player.game_id())["players"][0]["score"]
    return score // 1000**index % 1000


def place_of(player):
    return tuple(map(int, player.sees_on_the_board(ME).groups()))
