"""Puts a server together from its settings and its plug-ins, and runs its workers."""
