"""The load tester: generator processes full of simulated clients, and what directs them."""
