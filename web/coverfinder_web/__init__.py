"""The phone app and its HTTP API, and `serve`, which runs the whole service."""
