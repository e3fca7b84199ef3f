"""A Nuggets client that shares no code with Tickhall: SWITCHES HOST PORT [NAME].

SWITCHES is a list with commas. Each breaks it in one way, or reads the protocol in another.
"""

import os
import select
import signal
import socket
import sys
import termios
import time
import tty

SWITCHES = set(sys.argv[1].split(","))
SERVER = sys.argv[2], int(sys.argv[3])
NAME = " ".join(sys.argv[4:])
SOCKET = socket.socket(type=socket.SOCK_DGRAM)
MODES = termios.tcgetattr(0)


def on(switch):
    return switch in SWITCHES


def crash_if(switch, condition=True):
    if on(switch) and condition:
        os.kill(os.getpid(), signal.SIGSEGV)


def send(text, sock=SOCKET):
    word, space, rest = text.partition(" ")
    text = word.lower() + space + rest if on("small-letters") else text
    sock.sendto((text + " # hello" * on("comments") + "\n" * on("newlines")).encode(), SERVER)


def write(text):
    sys.stdout.write(text)
    sys.stdout.flush()


class PlainScreen:
    def __init__(self):
        if not on("line-mode"):
            tty.setcbreak(0)

    def draw(self, status, rows):
        if on("drops-last-column"):
            rows = [row[:-1] for row in rows]
        if on("status-covers-map"):
            rows = [status, *rows[1:]]
        if on("never-erases"):
            moves = (row.replace(" ", "\x1b[C") for row in rows)
            write("\x1b[H" + "\n".join(moves))
        elif on("framed"):
            lines = (f"\x1b[{y};9H:\x1b[1;33m{row}\x1b[m:" for y, row in enumerate(rows, 4))
            write("\x1b[?1049h\x1b[2J" + "".join(lines) + f"\n{status}")
        else:
            write("\x1b[H\x1b[J" * (not on("scrolls")) + "\n".join([status, *rows, ""]))

    def close(self):
        termios.tcsetattr(0, termios.TCSANOW, MODES)


class CursesScreen:
    def __init__(self):
        import curses

        self.curses, self.window = curses, curses.initscr()
        curses.cbreak()
        curses.noecho()
        curses.start_color()
        curses.init_color(1, 900, 700, 0)
        curses.init_pair(1, 1, curses.COLOR_BLUE)
        self.window.bkgd(" ", curses.color_pair(1))
        self.window.idlok(True)

    def draw(self, status, rows):
        self.curses.resizeterm(*reversed(os.get_terminal_size()))
        height, width = self.window.getmaxyx()
        self.window.erase()
        fits = len(rows) + 1 < height and len(rows[0]) < width
        for y, row in enumerate([*rows, status] if fits else ["Enlarge the window"]):
            self.window.addstr(y, 0, row)
        self.window.refresh()

    def close(self):
        self.curses.endwin()


class Client:
    def __init__(self):
        self.screen = CursesScreen() if on("curses") else PlainScreen()
        self.letter = self.size = None
        self.status, self.is_waiting, self.is_over = "Welcome", False, False

    def end(self, text="", code=0):
        self.screen.close()
        write(f"\n{text}\n")
        if on("press-enter"):
            input("Press Enter")
        sys.exit(code)

    def receive(self, text):
        word = text.split()[0]
        rest = text[len(word) + 1 :]
        if on("logs"):
            print(f"received {text}", file=sys.stderr, flush=True)
        word = word if on("capitals-only") else word.upper()
        getattr(self, f"on_{word}", self.unknown)(rest)

    def unknown(self, _):
        crash_if("crashes-on-unknown")

    def on_OK(self, rest):
        self.letter = rest

    def on_GRID(self, rest):
        if self.size and on("one-grid-only"):
            self.end("A second GRID", 1)
        self.size = [int(one) for one in rest.split()]
        crash_if("crashes-if-small", self.size[0] > os.get_terminal_size().lines)

    def on_GOLD(self, rest):
        found, purse, left = map(int, rest.split())
        self.status = f"{purse} gold, {left} left"
        if on("divides-by-found"):
            self.status += f", {purse // found} times that find"

    def on_DISPLAY(self, rest):
        crash_if("needs-grid", not self.size)
        self.is_waiting = False
        if self.letter or NAME or not on("needs-letter"):
            rest = rest.partition("#")[0] if on("cuts-at-passage") else rest
            self.screen.draw(self.status, rest.removesuffix("\n").split("\n"))

    def on_NO(self, rest):
        if on("exits-on-any-no") or not (self.size or on("ignores-refusal")):
            self.end("The game is full", 3)

    def on_ERROR(self, rest):
        self.status = rest

    def on_QUIT(self, rest):
        if not on("ignores-quit"):
            self.end(rest)

    def on_GAMEOVER(self, rest):
        crash_if("crashes-on-long-summary", len(rest) > 1000)
        if on("formats-summary"):
            rest = rest.replace("%s", "(null)")
        if on("plays-on") or on("stays"):
            self.is_over = on("stays")
            write(rest)
        elif not on("only-new-endings"):
            self.end("Game over" if on("hides-summary") else rest)

    def press(self, key):
        crash_if("crashes-on-digit", key.isdigit())
        if key == "Q":
            self.quit()
        elif (key.lower() in "hjklyubn" or on("sends-all-keys")) and not self.is_over:
            self.move(key)

    def quit(self):
        if not on("quits-silently"):
            send("KEY Q")
        if on("hangs-after-q"):
            time.sleep(100)
        if not on("waits-for-quit"):
            self.end()

    def move(self, key):
        if self.is_waiting and on("one-key-at-a-time"):
            return
        self.is_waiting = True
        key = key.lower() if on("no-capitals") else key
        key = {"y": "u", "u": "y"}.get(key, key) if on("swaps-keys") else key
        for _ in range(1 + on("doubles-keys")):
            sock = socket.socket(type=socket.SOCK_DGRAM) if on("new-ports") else SOCKET
            send(f"KEY {key}", sock)
        if on("chatters"):
            send("PING")


def greet():
    crash_if("crashes-on-long-name", len(NAME) > 60)
    if on("wrong-greeting"):
        send(f"JOIN {NAME}")
    elif NAME:
        send(f"PLAY {'player' if on('fixed-name') else NAME[: 50 if on('cuts-name') else None]}")
    else:
        send("PLAY (null)" if on("null-name") else "SPECTATE")


def main():
    client = Client()
    if not on("silent"):
        greet()
    while on("floods"):
        write("y\n" * 1000)
    while ready := select.select([0, SOCKET], [], [], 100)[0]:
        if SOCKET in ready:
            client.receive(SOCKET.recv(8192 if on("small-buffer") else 65536).decode())
        elif key := os.read(0, 1):
            client.press(key.decode())
        else:
            return


main()
