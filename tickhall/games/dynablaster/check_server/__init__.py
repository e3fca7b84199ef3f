"""Judges anyone's Dynablaster server by its spec, and by none of our own rulings."""
