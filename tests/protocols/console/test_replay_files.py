import gzip
import json

import pytest
from playwright.sync_api import expect

from actors.storage.replay import read_replay
from tests.protocols.console.visitor import MARKUP, PHONE, REFUSALS
from tests.samples import SAMPLES
from tests.support.servers import run_tickhall


@pytest.mark.long
def test_anyone_may_have_a_file_drawn_and_a_bad_one_is_explained(server):
    def send(data):
        return server.request("POST", "/console/replay-file/0", data, token=None)

    data = (SAMPLES / "1/arena.replay").read_bytes()
    segment, result = json.loads(gzip.decompress(send(data).data)), read_replay(data).result
    assert (segment["game"]["id"], len(segment["frames"])) == (result.id, result.tick + 1)
    cut = send(data[:-9])
    assert (cut.status, "9 bytes are missing" in cut.json["detail"]) == (422, True)
    assert send(b"x" * (2**20 + 1)).status == 413
    assert server.api("GET", f"/{result.id}").status == 404


def test_a_simulations_loss_opens_in_the_console(server, visit, tmp_path):
    bots = "--bot=<b>Eve=builtin:easy", "--bot=builtin:hard"
    options = "--games=2", "--seed=1", "--jobs=1", "--set=ticks=80", "--json"
    report = json.loads(run_tickhall("simulate", "arena", *bots, *options, cwd=tmp_path).stdout)
    (notes := tmp_path / "notes.txt").write_text(MARKUP)
    visitor = visit(server, "replay/file", device=PHONE, expects=REFUSALS)

    def open_file(path):
        with visitor.page.expect_file_chooser() as chooser:
            visitor.button("Open a file").click()
        chooser.value.set_files(path)

    visitor.sees("Choose a replay file")
    open_file(notes)
    visitor.sees("The file cannot be played: it is not a replay")
    visitor.go("replays")
    assert visitor.fits_the_screen()
    open_file(tmp_path / report["replays"][0]["file"])
    visitor.sees_on_the_board("Player A")
    expect(visitor.scores.filter(has_text="<b>Eve")).to_be_visible()
    visitor.page.get_by_role("slider").press("End")
    visitor.sees("builtin:hard wins")
    assert visitor.fits_the_screen()
