"""Games that are played with no server, as fast as their rules allow."""
