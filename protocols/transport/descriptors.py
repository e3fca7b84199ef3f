"""Keeps the last file descriptors for the store, the probes and the games that already run."""

import os
import resource

# How many must be left: for a game or a game's socket, and for any connection at all.
FOR_PLAY, FOR_HTTP = 64, 24
SHORTAGE = "the server is out of file descriptors; try again later"


def leaves_too_few(descriptor: int, wanted: int) -> bool:
    """For one that has just been opened: the system gives out the lowest that is free."""
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return limit != resource.RLIM_INFINITY and descriptor >= limit - wanted


def too_few_left(wanted: int) -> bool:
    try:
        os.close(descriptor := os.open(os.devnull, os.O_RDONLY))
    except OSError:
        return True
    return leaves_too_few(descriptor, wanted)
