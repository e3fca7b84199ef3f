import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from actors.storage.sqlite_file import FILE_NAME, copy_store, lock_folder
from tickhall.config.settings import load_settings
from tickhall.system.errors import CommandError


def backup(
    file: Annotated[Path, Argument(metavar="FILE")],
    restore: Annotated[
        bool, Option("--restore", help="The other way: from FILE into an empty data folder.")
    ] = False,
    data_dir: Annotated[str | None, Option(metavar="DIR", show_default="tickhall-data")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="The server's settings.")] = None,
) -> None:
    """Take a consistent copy of all games, results and replays, even while the server runs."""
    folder = load_settings({"data_dir": data_dir}, os.environ, config).data_folder
    if not restore:
        copy_store(folder / FILE_NAME, file)
        print(f"Copied {folder} to {file}.")
        return
    with lock_folder(folder):
        if any(folder.glob(f"{FILE_NAME}*")):
            raise CommandError(f"{folder} already holds a store; restore into an empty folder")
        copy_store(file, folder / FILE_NAME, for_folders_owner=True)
    print(f"Restored {file} into {folder}.")
    if (folder / FILE_NAME).stat().st_uid == 0:
        print(f"Only root can read it. For a server run by another user: chown -R USER {folder}")
