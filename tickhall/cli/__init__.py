"""The `tickhall` command, with a module for each subcommand."""

from tickhall.cli.app import main

__all__ = ["main"]
