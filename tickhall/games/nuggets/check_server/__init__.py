"""`tickhall check-server nuggets`: plays one whole game on a server, and judges every datagram."""
