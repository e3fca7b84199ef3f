"""Calling a server's API."""
