import os

import pytest

from actors.storage.sqlite_file import FILE_NAME, lock_folder
from tests.samples import SAMPLES
from tests.support.servers import run_tickhall

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
SERVICE = 61_234, 61_235


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "data").mkdir(mode=0o700)
    os.chown(folder, *SERVICE)
    return folder


def test_what_root_restores_belongs_to_the_folders_owner(folder, tmp_path):
    (backup := tmp_path / "backup.db").write_bytes((SAMPLES / "1" / FILE_NAME).read_bytes())
    assert "chown" not in run_tickhall("backup", backup, "--restore", "--data-dir", folder).stdout
    owners = {one.name: (one.stat().st_uid, one.stat().st_gid) for one in folder.iterdir()}
    assert owners == {FILE_NAME: SERVICE, "lock": SERVICE}
    done = run_tickhall("backup", backup, "--restore", "--data-dir", tmp_path / "new")
    assert "Only root can read it" in done.stdout


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_file_that_is_only_linked_from_the_folder_is_not_given_away(folder, tmp_path, link):
    (other := tmp_path / "other").touch()
    link(other, folder / "lock")
    with lock_folder(folder):
        assert other.stat().st_uid == 0
