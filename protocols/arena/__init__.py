"""The arena's wire: the server polls each bot over HTTP."""
