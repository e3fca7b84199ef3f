"""An operator's own signed tokens."""

import time

import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from actors.players.settings import PlayerSettings
from tests.support.clients import Bomber
from tests.support.servers import ServerThread
from tickhall.server.players import operator_tokens
from tickhall.system.errors import CommandError

SECRET = "s" * 64
TABLE = {"token_key": SECRET, "token_issuer": "https://id.example", "token_audience": "games"}
PRIVATE = ec.generate_private_key(ec.SECP256R1())
PRIVATE_PEM = PRIVATE.private_bytes(
    serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
).decode()


def public_pem(private):
    forms = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    return private.public_key().public_bytes(*forms).decode()


def token(key=SECRET, algorithm="HS256", **changes):
    claims = {"sub": "u1", "iss": "https://id.example", "aud": "games", "exp": time.time() + 600}
    claims = {name: value for name, value in (claims | changes).items() if value is not None}
    return jwt.encode(claims, key, algorithm)


@pytest.fixture(scope="module")
def server():
    yield (server := ServerThread(players={**TABLE, "sign_up": False}))
    server.stop()


def me(server, bearer, method="GET", path=""):
    return server.request(method, f"/api/v1/players/me{path}", token=bearer)


def test_a_subject_is_one_player_on_routes_and_sockets(server):
    first = me(server, token(name="Ada\n")).json
    assert first["name"] == "Ada"
    assert me(server, token(name="Other")).json == first
    assert me(server, token(sub="u2")).json["id"] != first["id"]
    assert me(server, token(), "POST", "/key").status == 409
    game_id = server.create("dynablaster")["id"]
    headers = {"Authorization": f"Bearer {token()}"}
    with Bomber(server, f"/?game={game_id}", additional_headers=headers) as bomber:
        bomber.start()
        assert server.api("DELETE", f"/{game_id}").json["holders"][0]["player"] == first["id"]
    assert me(server, token(), "DELETE").status == 200
    assert me(server, token()).json["id"] != first["id"]


@pytest.mark.parametrize(
    "wrong",
    [
        *({claim: None} for claim in ("exp", "sub", "aud", "iss")),
        {"exp": 1_000_000_000},
        {"nbf": 9_000_000_000},
        {"aud": "shop"},
        {"iss": "https://id"},
        {"sub": ""},
        {"sub": 7},
        {"key": "t" * 64},
        {"algorithm": "HS512"},
        {"algorithm": "none", "key": None},
    ],
    ids=str,
)
def test_a_wrong_token_is_refused(server, wrong):
    answer = me(server, token(**wrong))
    assert answer.status == 401
    assert answer.json["detail"].startswith("the token is refused: ")


@pytest.mark.parametrize(
    ("algorithm", "make"),
    [
        ("ES256", lambda: PRIVATE),
        ("EdDSA", ed25519.Ed25519PrivateKey.generate),
        ("RS256", lambda: rsa.generate_private_key(65537, 2048)),
    ],
)
def test_a_public_key_checks_tokens(algorithm, make):
    table = TABLE | {"token_key": public_pem(private := make()), "token_algorithm": algorithm}
    assert operator_tokens(PlayerSettings(**table)).read(token(private, algorithm))[0] == "u1"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"token_audience": ""}, "players.token_audience: tokens need"),
        ({"token_key": ""}, "players.token_key: tokens need"),
        ({"token_key": "short"}, "at least 32"),
        ({"token_key": public_pem(PRIVATE)}, "needs a shared secret"),
        ({"token_algorithm": "RS256"}, "needs a public key"),
        ({"token_algorithm": "RS256", "token_key": public_pem(PRIVATE)}, "needs a public key"),
        ({"token_algorithm": "ES256", "token_key": PRIVATE_PEM}, "keep the private one"),
    ],
    ids=range(7),
)
def test_settings_that_cannot_check_a_token_stop_the_start(changes, words):
    with pytest.raises(CommandError, match=words):
        operator_tokens(PlayerSettings(**TABLE | changes))
