"""Wires tokens, the audit log and bans into a server."""

from actors.operators import tokens
from actors.runtime.lobby import Lobby


class Operators:
    def __init__(self, lobby: Lobby) -> None:
        self.tokens = tokens.Tokens(lobby.archive.table(tokens.TABLE))
