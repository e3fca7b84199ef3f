"""World actors, the channels that reach them, their clock, and the lobby that hosts them."""
