"""The games that ship with Tickhall. Each is a plug-in like any other."""
