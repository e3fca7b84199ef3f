"""What outlives the process: journals, the stores that keep them, and replays."""
