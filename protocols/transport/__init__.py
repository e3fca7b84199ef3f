"""Sockets and framing that no one game owns."""
