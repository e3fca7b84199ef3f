"""What a client may ask of a server, and the counting that holds it to that."""
