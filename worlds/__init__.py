"""The rules of each game, as deterministic state machines: no trio, sockets or clock."""
