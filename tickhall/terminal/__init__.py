"""Games drawn and played in a terminal."""
