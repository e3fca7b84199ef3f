"""Carries the log of events to other programs: the reader that a node shares, and webhooks."""
