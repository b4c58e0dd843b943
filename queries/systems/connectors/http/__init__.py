"""Web applications as systems, and recordings of their traffic."""

from querist.queries.systems.connectors.http.connector import Http

__all__ = ["Http"]
