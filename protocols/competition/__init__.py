"""The HTTP API for competitions."""
