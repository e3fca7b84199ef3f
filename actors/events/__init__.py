"""Carries the log of events to other programs: the feed that a node shares, and webhooks."""
