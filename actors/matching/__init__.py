"""Matchmaking: the queues in which players wait, and the task that makes games of them."""
