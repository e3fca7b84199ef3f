"""Dynablaster's wire: JSON over WebSocket."""
