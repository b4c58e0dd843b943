"""The competition over HTTP: its durable state, the server and the client."""
