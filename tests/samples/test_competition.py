"""competition-N.json holds the documents of format N, and what the API showed of them."""

import json

import pytest
import trio

from actors.competition.history import History
from actors.storage.sqlite_store import open_store
from tests.actors.competition.hall import reading
from tests.actors.memory_store import MemoryStore
from tests.samples import SAMPLES
from tests.samples.test_surface import lost
from tests.support.competing import call, finished, get


def store_of(documents):
    store = MemoryStore()
    store.kept = {name: json.dumps(one).encode() for name, one in documents.items()}
    return store


def write_documents(folder, documents):
    with open_store(folder) as store:
        trio.run(store.write_documents, documents)


@pytest.mark.parametrize("file", sorted(SAMPLES.glob("competition-*.json")), ids=lambda p: p.stem)
def test_an_old_competition_reads_the_same_and_goes_on(start_server, tmp_path, file):
    sample = json.loads(file.read_text())
    documents = {name: json.dumps(one).encode() for name, one in sample["documents"].items()}
    write_documents(tmp_path, documents)
    server = start_server(data_dir=tmp_path, competition={"ladder": False})
    for path, shown in sample["shown"].items():
        for old, row in zip(shown, get(server, path)["standings"], strict=True):
            assert lost(old, row) == []
    key = sample["key"]
    assert call(server, "GET", f"/bots/{key.partition('.')[0]}", key=key).json["url"] == "builtin"
    assert finished(server, sample["unfinished"])["matches_done"] == 2


def test_a_plug_ins_old_competition_reads_the_same_and_goes_on(plugins, start_server, tmp_path):
    sample = json.loads((SAMPLES / "plug-in-competition-1.json").read_text())
    write_documents(tmp_path, store_of(sample["documents"]).kept)
    server = start_server(data_dir=tmp_path, competition={"ladder": False})
    for path, shown in sample["shown"].items():
        for old, row in zip(shown, get(server, path)["standings"], strict=True):
            assert lost(old, row) == []
    assert finished(server, sample["unfinished"])["winner"] == "Zoë"


@pytest.mark.parametrize("file", sorted(SAMPLES.glob("index-*.json")), ids=lambda path: path.stem)
async def test_an_old_index_is_used_as_it_is(autojump_clock, file):
    """index-N.json holds the index, in its format N, of the records of competition-1.json."""
    stored = json.loads((SAMPLES / "competition-1.json").read_text())["documents"]
    plain, indexed = store_of(stored), store_of(stored | json.loads(file.read_text()))
    answers = []
    for store in (plain, indexed):
        async with reading(store) as competition:
            (cup,) = (one for one in competition.tournaments.values() if one.winner)
            history = History(competition)
            endings = [await history.endings(cup, entry.id) for entry in cup.entries]
            answers.append((await history.summary(cup), endings))
            assert (history.in_memory(cup.id) is None) == (store is indexed)
    assert answers[0] == answers[1] and all(answers[0][1])
