"""The load tests that any game gets from its plug-in alone, one for each way to take a seat."""
