"""The runtime that hosts worlds. It knows no game by name."""
