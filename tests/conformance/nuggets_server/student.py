"""A Nuggets server as a student might write it, with switches that break it or read the spec anew.

It shares no code with Tickhall, and has no socket: `handle` returns the datagrams to send.
"""

import random
import re
from fractions import Fraction
from functools import cache
from math import ceil, floor
from string import ascii_uppercase

_PICTURE = """\
+----------+
|..........|   +--------+
|..........#####........|
|..........|   |........|
|..........|   |........|
+----#-----+   +---#----+
     #             #
     ###########   #
  +------------#---#---+
  |....................|
  |....................|
  +--------------------+
"""
MAP = [row.ljust(26) for row in _PICTURE.splitlines()]
TERRAIN = {(x, y): sign for y, row in enumerate(MAP) for x, sign in enumerate(row) if sign != " "}
FLOOR = [point for point, sign in TERRAIN.items() if sign == "."]
STEPS = dict(
    zip("yhbkjuln", [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y], strict=True)
)
DOORS = {
    (x, y)
    for (x, y), sign in TERRAIN.items()
    if sign == "#" and {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)} & set(FLOOR)
}


class Exit(Exception):
    """The program has ended."""


@cache
def in_sight(eye, clear, is_rounded):
    def is_open(*points):
        return any(TERRAIN.get(point, " ") in clear for point in points)

    def sees(target):
        for axis in (0, 1):
            (a, b), (c, d) = (point[:: 1 - 2 * axis] for point in (eye, target))
            for along in range(min(a, c) + 1, max(a, c)):
                across = b + Fraction((along - a) * (d - b), c - a)
                near = [round(across)] if is_rounded else [floor(across), ceil(across)]
                if not is_open(*((along, one)[:: 1 - 2 * axis] for one in near)):
                    return False
        return True

    return set(filter(sees, TERRAIN))


class Player:
    def __init__(self, letter, name, place):
        self.letter, self.name, self.place = letter, name, place
        self.purse, self.known, self.gold_seen = 0, set(), set()


class Student:
    def __init__(self, *switches, dialect="original", rules="original", seed=0):
        self.on, self.random = set(switches).__contains__, random.Random(seed)
        self.speaks_cs50, self.plays_cs50 = dialect == "cs50", rules == "cs50"
        self.players, self.gone, self.everyone, self.spectator = {}, {}, [], None
        self.watchers, self.shown, self.out, self.keys = [], {}, [], 0
        sizes = [20] * 12 + [10] if self.plays_cs50 else [9] * 27 + [7]
        if self.on("few piles"):
            sizes = [50] * 5
        sizes[0] -= self.on("too little gold")
        if self.on("a large pile"):
            sizes[1:3] = [sum(sizes[1:3])]
        spots = FLOOR if self.on("gold in a row") else self.random.sample(FLOOR, len(sizes))
        if self.on("gold in a passage"):
            spots = [(10, 7), *spots]
        self.piles = dict(zip(spots, sizes, strict=False))
        self.remaining, self.is_over = sum(sizes), False

    def handle(self, sender, datagram):
        if self.is_over:
            raise Exit
        self.out, text = [], datagram.decode("latin-1")
        if not (self.speaks_cs50 or self.on("no comments")):
            text = text.partition("#")[0]
        word, _, rest = text.partition(" ")
        word = word if self.on("capitals only") else word.upper()
        if word == "PLAY" or (self.on("any word that starts so") and word.startswith("PLAY")):
            self.play(sender, rest.strip())
        elif word == "SPECTATE":
            self.spectate(sender)
        elif word == "KEY" and re.fullmatch("[yhbkjulnYHBKJULNQ]", rest):
            self.key(sender, rest)
        elif self.on("crashes on nonsense") and not text:
            self.is_over = True
        elif not self.on("silent"):
            self.send(sender, "ERROR what?" if self.speaks_cs50 else "NO what?")
        return [] if self.on("hangs") and self.keys > 20 else self.out

    def send(self, address, text):
        if self.on("small letters"):
            text = re.sub("^[A-Z]+", lambda word: word[0].lower(), text)
        ending = "\n\0" if self.on("line ends") and "\n" not in text else ""
        self.out.append((address, (text + ending).encode()))

    def send_quit(self, address):
        self.send(address, "QUIT Thank you" if self.speaks_cs50 else "QUIT")

    def greet(self, address):
        self.send(address, f"GRID {len(MAP)} {len(MAP[0]) + self.on('a wide grid')}")
        if self.on("a greeting"):
            self.send(address, "WELCOME to my server")
        if not self.on("silent"):
            self.send(address, f"GOLD 0 0 {self.remaining}")

    def spectate(self, sender):
        if self.spectator is not None:
            if not self.on("no QUIT for the old spectator"):
                self.send_quit(self.spectator)
            self.watchers += [self.spectator] * self.on("remembers old spectators")
        self.spectator = sender
        if self.on("a letter for the spectator"):
            self.send(sender, "OK Z")
        self.greet(sender)
        if self.players or not self.on("shows only changes"):
            self.show()

    def play(self, sender, name):
        seats = 25 if self.on("the spectator has a seat") else 3 if self.on("three seats") else 26
        if len(self.everyone) >= seats:
            if self.on("seats 27"):
                self.send(sender, "OK Z")
                self.greet(sender)
            else:
                self.send(sender, "QUIT Game is full" if self.speaks_cs50 else "NO")
            return
        taken = {one.place for one in self.players.values()}
        free = [spot for spot in FLOOR if spot not in taken]
        if not self.on("lands on gold"):
            free = [spot for spot in free if spot not in self.piles]
        place = free[0] if self.on("players in a row") else self.random.choice(free)
        if self.on("lands in a passage") and len(self.everyone) == 5:
            place = (5, 7)
        letter = ascii_uppercase[0 if self.on("one letter") else len(self.everyone)]
        name = name.partition(" ")[0] if self.on("first names") else name[:50]
        self.everyone.append(player := Player(letter, name, place))
        self.players[sender] = player
        self.send(sender, f"OK {letter}")
        self.greet(sender)
        self.collect(player)
        self.show(sender)

    def key(self, sender, key):
        self.keys += 1
        if self.on("exits") and self.keys > 20:
            self.is_over = True
        elif sender == self.spectator and key == "Q":
            self.spectator = self.send_quit(sender)
        elif sender == self.spectator and self.on("the spectator plays"):
            self.move(next(iter(self.players)), key)
        elif sender in self.players and key == "Q":
            self.leave(sender)
        elif sender in self.players:
            self.move(sender, key)

    def leave(self, sender):
        self.gone[sender] = self.players.pop(sender)
        if not self.on("silent"):
            self.send_quit(sender)
        if self.players or self.plays_cs50 or self.on("goes on when empty"):
            self.show()
        else:
            self.finish()

    def move(self, sender, key):
        player, (dx, dy) = self.players[sender], STEPS[key.lower()]
        if self.on("y goes up") and key == "y":
            dx = 0
        for _ in range(1 if key.islower() else 2 if self.on("short runs") else 99):
            ahead = player.place[0] + dx, player.place[1] + dy
            if not self.enter(player, ahead):
                break
            stops = self.collect(player) or ahead in DOORS
            stops |= self.on("passages are doors") and TERRAIN.get(ahead) == "#"
            self.look(player)
            if self.on("runs step by step") and self.piles:
                self.show(sender)
            if not self.piles or (stops and self.plays_cs50 == self.on("the other runs")):
                break
        if self.remaining <= 20 * self.on("ends early") or not self.piles:
            self.finish()
        else:
            self.show(sender)

    def enter(self, player, ahead):
        if TERRAIN.get(ahead, " ") not in ".#" and not (self.on("soft walls") and ahead in TERRAIN):
            return False
        for other in self.players.values():
            if other.place == ahead:
                if self.plays_cs50 == self.on("the other meetings"):
                    return False
                other.place = player.place
        player.place = ahead
        return True

    def collect(self, finder):
        if not (found := self.piles.pop(finder.place, 0)):
            return False
        before, self.remaining = self.remaining, self.remaining - found
        finder.purse = found + (0 if self.on("a purse of one pile") else finder.purse)
        for address, player in self.players.items():
            if player is finder and not self.on("no word of finds"):
                if self.piles or not self.on("silent"):
                    self.send(address, f"GOLD {found} {player.purse} {self.remaining}")
            elif player is not finder and not self.on("silent"):
                left = before if self.on("old news of gold") else self.remaining
                self.send(address, f"GOLD 0 {player.purse} {left}")
        return True

    def finish(self):
        lines = [
            f"{one.letter} {one.purse + self.on('a wrong summary'):>4} {one.name}\n"
            for one in self.everyone
        ]
        if self.on("a table"):
            lines = [f"| {one.purse} gold | player {one.letter} |\n" for one in self.everyone]
        head = "QUIT GAME OVER:\n" if self.speaks_cs50 else "GAMEOVER\n"
        told = [*self.players][: 1 if self.on("tells one of the end") else 26]
        for address in (*told, *[self.spectator] * (not self.on("silent"))):
            self.send(address, head + "".join(lines))
        self.is_over = True

    def look(self, player):
        clear = ".# " if self.on("only boundaries block") else "."
        sight = in_sight(player.place, clear, self.on("rounded lines"))
        if self.on("short sight"):
            sight = {(x, y) for x, y in sight if abs(x - player.place[0]) < 4}
        player.known |= sight
        if self.on("learns whole rooms") and player.place in FLOOR:
            room = {(x, y) for x, y in in_sight(player.place, ".", False) if TERRAIN[x, y] == "."}
            outline = {(x + dx, y + dy) for x, y in room for dx, dy in STEPS.values()}
            player.known |= outline
        return sight

    def occupants(self):
        figures = [*self.players.values(), *[*self.gone.values()] * self.on("leavers stay")]
        return dict.fromkeys(self.piles, "*") | {one.place: one.letter for one in figures}

    def view(self, player):
        sight, things = self.look(player), self.occupants()
        known = TERRAIN if self.on("knows the map") else player.known
        keeps_floor = self.plays_cs50 != self.on("the other floor")
        cells = {at: TERRAIN[at] for at in known if keeps_floor or TERRAIN[at] != "."}
        if self.on("forgets"):
            cells = {}
        cells |= {at: things.get(at, TERRAIN[at]) for at in sight}
        if self.on("gold through walls"):
            cells |= dict.fromkeys(self.piles, "*")
        if self.on("players through walls"):
            cells |= {one.place: one.letter for one in self.players.values()}
        player.gold_seen |= sight & self.piles.keys()
        if self.on("remembers gold"):
            cells |= dict.fromkeys(player.gold_seen & self.piles.keys(), "*")
        if self.on("one letter for all others"):
            cells |= {at: "Z" for at, sign in cells.items() if sign.isupper()}
        return cells | {player.place: player.letter if self.on("no @") else "@"}

    def show(self, mover=None):
        viewers = self.players | (self.gone if self.on("writes to leavers") else {})
        for address, player in viewers.items():
            if address == mover or not self.on("shows only the mover"):
                self.display(address, self.view(player))
        things = self.occupants()
        if self.on("the spectator sees no players"):
            things = dict.fromkeys(self.piles, "*")
        extra = {(0, 11): "."} if self.on("an island") else {}
        for address in filter(None, (self.spectator, *self.watchers)):
            self.display(address, TERRAIN | things | extra)

    def display(self, address, cells):
        if self.on("shows only changes") and self.shown.get(address) == cells:
            return
        self.shown[address] = cells
        rows = [[" "] * len(row) for row in MAP]
        for (x, y), sign in cells.items():
            rows[y][x] = "+" if self.on("+ for doors") and sign == "#" and (x, y) in DOORS else sign
        if self.on("a strange sign") and address != self.spectator:
            rows[0][-1] = "~"
        text = "".join(
            "".join(row).rstrip(" " * self.on("short rows") or "\n") + "\n" for row in rows
        )
        gap = "\n" if self.speaks_cs50 != self.on("the other display") else " "
        self.send(address, f"DISPLAY{gap}{text}")
