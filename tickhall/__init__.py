"""Tickhall: a self-hosted, actor-based server for thousands of games at once."""

from tickhall.version import VERSION

__version__ = VERSION
