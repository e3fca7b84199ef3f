import pytest

from actors.storage.redis import store as redis_store
from tests.support.events import Listener, Receiver, play_a_game
from tests.support.redis import RedisCluster
from tests.support.services import Service
from tests.support.waiting import eventually

pytestmark = pytest.mark.long


def test_a_result_is_delivered_through_a_kill(launch):
    server = launch("--no-demo", "--workers=2")
    with Receiver(500) as receiver:
        receiver.subscribe(server)
        games = [play_a_game(server)]
        receiver.until(server, lambda now: now["failures"])
        server.process.terminate()
        server.process.wait()
        server = launch("--no-demo")
        games += [play_a_game(server) for _ in range(3)]
        server.kill()  # The last results are stored, and their events are not.
        receiver.status, server = 200, launch("--no-demo")
        eventually(lambda: set(receiver.games) == set(games))
        assert "hush-hush" not in server.log


@pytest.fixture
def cluster(tmp_path_factory):
    with RedisCluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


def test_another_node_resumes_the_stream_and_the_webhooks(cluster, launch):
    service = Service(cluster, launch)
    leader, other = service.add_node(), service.add_node()
    with Receiver() as receiver, Listener(leader, "types=game.ended") as listener:
        receiver.subscribe(other)
        games = [play_a_game(other)]
        heard = listener.event()
        receiver.until(other, lambda now: now["delivered"] == 1)
        receiver.status = 503
        games.append(play_a_game(leader))
        leader.kill()
        receiver.status = 200
        eventually(lambda: receiver.games == games, patience=redis_store.LEASE_S + 30)
    with Listener(other, "types=game.ended", headers={"Last-Event-ID": heard["id"]}) as listener:
        assert [heard, listener.event()] == receiver.events
