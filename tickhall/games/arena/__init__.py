"""The arena's plug-in, with its commands and its simulated bots."""
