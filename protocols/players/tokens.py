"""Checks the signed tokens (JWTs) of an operator who has accounts of their own."""

import re

import jwt
from cryptography.exceptions import UnsupportedAlgorithm

from actors.players.accounts import BadCredential
from actors.players.settings import PlayerSettings
from protocols.wires.seating import read_name
from worlds.contract.settings import BadSetting

_SHAPE = re.compile(r"eyJ[\w-]*\.[\w-]*\.[\w-]*", re.ASCII)
_SHORTEST_SECRET = 32
_CLOCKS_DIFFER_S = 10


class OperatorTokens:
    def __init__(self, settings: PlayerSettings) -> None:
        """Raises `BadSetting`."""
        self._settings, self.issuer = settings, settings.token_issuer
        for name in ("token_key", "token_issuer", "token_audience"):
            if not getattr(settings, name):
                raise BadSetting(name, "tokens need a key, an issuer and an audience")
        name, is_secret = settings.token_algorithm, settings.token_algorithm.startswith("HS")
        try:
            self._key = jwt.get_algorithm_by_name(name).prepare_key(settings.token_key.strip())
        except (jwt.PyJWTError, ValueError, TypeError, UnsupportedAlgorithm):
            wanted = "a shared secret" if is_secret else "a public key in PEM"
            raise BadSetting("token_key", f"the algorithm {name} needs {wanted}") from None
        if is_secret and len(self._key) < _SHORTEST_SECRET:
            raise BadSetting("token_key", f"a secret needs at least {_SHORTEST_SECRET} characters")
        if not (is_secret or hasattr(self._key, "verify")):
            raise BadSetting("token_key", "give the public key, and keep the private one")

    @staticmethod
    def is_token(text: str) -> bool:
        """By its shape alone."""
        return _SHAPE.fullmatch(text) is not None

    def read(self, token: str) -> tuple[str, str]:
        """Its subject, and a name for a new player. Raises `BadCredential`."""
        try:
            claims = jwt.decode(
                token,
                self._key,
                algorithms=[self._settings.token_algorithm],
                audience=self._settings.token_audience,
                issuer=self.issuer,
                leeway=_CLOCKS_DIFFER_S,
                options={"require": ["exp", "sub", "aud", "iss"]},
            )
        except (jwt.PyJWTError, RecursionError) as error:
            raise BadCredential(f"the token is refused: {error!s:.100}") from None
        if not claims["sub"]:
            raise BadCredential("the token is refused: its subject is empty")
        name = claims.get("name")
        return claims["sub"], (read_name(name) if isinstance(name, str) else "") or "Player"
