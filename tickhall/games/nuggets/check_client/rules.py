"""What is asked of a Nuggets client."""

from tickhall.conformance.check import Rule

OPENING = Rule("join.opening", "Its first message is PLAY with a name, or SPECTATE.")
NAME = Rule("join.name", "PLAY carries the name that the client was given.")
LONG_NAME = Rule("join.long-name", "A long name of several words is sent, cut short or declined.")
SPECTATE = Rule("join.spectate", "A client that watches opens with SPECTATE, and needs no letter.")
REFUSED = Rule("join.refused", "Turned away from a full game, it exits, says so or asks again.")
FORM = Rule("message.form", "All that it sends is PLAY, SPECTATE or KEY with one character.")
ADDRESS = Rule(
    "message.address", "It sends from one port, since a server knows it by nothing else."
)
ANY_CASE = Rule("message.any-case", "It understands a first word in small or mixed letters.")
MOVES = Rule("keys.moves", "Each of h j k l y u b n is sent once, as KEY and that letter.")
RUNS = Rule("keys.runs", "The capitals of those keys are sent as capitals.")
QUIT_KEY = Rule("keys.quit", "Q is sent as KEY Q.")
OTHER_KEYS = Rule("keys.others", "A key that means nothing in the game does not stop it.")
DRAWN = Rule("display.drawn", "A DISPLAY is shown whole, with every sign in its place.")
REPLACED = Rule("display.replaced", "Each DISPLAY replaces the last, with no key pressed.")
LARGEST = Rule("display.largest", "It shows a map that fills a datagram, in a window that fits it.")
SMALL_WINDOW = Rule("display.small-window", "A window too small for the map does not crash it.")
GOLD = Rule("survives.gold", "It plays on after GOLD, for its own find or another player's.")
COMPLAINT = Rule("survives.complaint", "It plays on when the server has not understood it.")
UNKNOWN = Rule("survives.unknown", "It plays on after a message that it does not know.")
DUPLICATES = Rule("survives.duplicates", "It plays on when every datagram arrives twice.")
LOST_DISPLAY = Rule("survives.lost-display", "It plays on when a key gets no answer.")
LOST_GRID = Rule("survives.lost-grid", "A DISPLAY that comes with no OK or GRID does not crash it.")
LEAVES = Rule("end.own-quit", "It exits after its user has pressed Q.")
DISMISSED = Rule("end.quit", "It exits when the server sends QUIT.")
GAME_OVER = Rule("end.game-over", "It stops playing when the game is over.")
SUMMARY = Rule("end.summary", "It shows each player's name and purse from the summary.")
LONG_SUMMARY = Rule("end.long-summary", "It shows a summary of 26 players with long, odd names.")
