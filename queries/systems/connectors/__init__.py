"""Programs and servers as systems, described by settings in place of code.

A connector's keyword arguments are the keys of its TOML file, and one schema checks both. Making
a connector starts nothing: processes and connections begin with the first query.
"""

from querist.queries.systems.connectors.command import Command
from querist.queries.systems.connectors.description import connect
from querist.queries.systems.connectors.http import Http
from querist.queries.systems.connectors.program import Program
from querist.queries.systems.connectors.serial_line import Serial
from querist.queries.systems.connectors.sockets import Tcp, Udp, Unix, WebSocket

__all__ = ["Command", "Http", "Program", "Serial", "Tcp", "Udp", "Unix", "WebSocket", "connect"]
