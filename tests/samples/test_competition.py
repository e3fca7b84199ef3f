"""competition-N.json holds the documents of format N, and what the API showed of them."""

import json

import pytest
import trio

from actors.storage.sqlite_store import open_store
from tests.samples import SAMPLES
from tests.support.competing import call, finished, get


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
        assert get(server, path)["standings"] == shown
    key = sample["key"]
    assert call(server, "GET", f"/bots/{key.partition('.')[0]}", key=key).json["url"] == "builtin"
    assert finished(server, sample["unfinished"])["matches_done"] == 2
