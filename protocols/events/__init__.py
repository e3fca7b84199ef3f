"""Events over HTTP: the stream of server-sent events, and webhooks."""
