"""Starts a worker. A supervisor of any release runs this module by name, so it cannot move."""

from tickhall.server.worker import main

if __name__ == "__main__":
    main()
