import time

PATIENCE_S = 20  # Only a failing test waits this long.


def eventually(probe, patience=PATIENCE_S):
    """Polls until `probe` returns something true, and returns that."""
    deadline = time.monotonic() + patience
    while not (result := probe()):
        assert time.monotonic() < deadline, f"still {result!r} after {patience} s"
        time.sleep(0.02)
    return result
