"""The clients of examples/mqtt.toml, written by hand from MQTT 3.1.1 and with no connector.

In place of waiting for silence, it sends PINGREQ and reads up to the PINGRESP.
"""

import socket
import struct
import uuid

NAMES = {2: "CONNACK code=0", 4: "PUBACK", 9: "SUBACK", 11: "UNSUBACK"}


def string(data):
    return struct.pack(">H", len(data)) + data


class Client:
    def __init__(self, port, name, will=b""):
        self.socket = socket.create_connection(("127.0.0.1", port), 60)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.file = self.socket.makefile("rb")
        flags = 0b0010_0110 if will else 0b0000_0010  # A retained will, and a clean session.
        self.send(0x10, string(b"MQTT") + bytes([4, flags, 0, 0]) + string(name) + will)

    def send(self, first, body=b""):
        self.socket.sendall(bytes([first, len(body)]) + body)

    def packets(self):
        self.send(0xC0)
        while (header := self.file.read(2))[0] != 0xD0:
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, True)
            body = self.file.read(header[1])
            payload = body[2 + int.from_bytes(body[:2]) :].decode()
            publish = f"{'RETAINED' if header[0] & 1 else 'PUBLISH'} payload={payload}"
            yield NAMES.get(header[0] >> 4, publish)

    def drop(self):
        """Returns when the broker has noticed."""
        self.socket.shutdown(socket.SHUT_WR)
        self.file.read()
        self.file.close()
        self.socket.close()


class Broker:
    alphabet = "subscribe unsubscribe connect publish retain clear disconnect drop".split()  # noqa: SIM905
    main = other = None

    def __init__(self, port):
        self.port = port

    def reset(self):
        self.close()
        self.name = uuid.uuid4().hex[:12].encode()
        self.main = Client(self.port, b"a" + self.name)
        list(self.main.packets())

    def step(self, symbol):
        topic, own = string(self.name), []
        if symbol.endswith("subscribe"):
            first, qos = (0x82, b"\0") if symbol == "subscribe" else (0xA2, b"")
            self.main.send(first, b"\0\1" + topic + qos)
            return " + ".join(self.main.packets())
        if self.other is None and symbol != "connect":
            return "closed"
        if symbol == "disconnect":
            self.other.send(0xE0)
        if symbol in ("connect", "disconnect", "drop") and self.other is not None:
            self.other = self.other.drop()
        if symbol == "connect":
            self.other = Client(self.port, b"b" + self.name, topic + string(b"will"))
        elif self.other is not None:
            payload = {"publish": b"news", "retain": b"kept", "clear": b""}[symbol]
            self.other.send(0x32 | (symbol != "publish"), topic + b"\0\1" + payload)
        if self.other is not None:
            own = list(self.other.packets())
        return " + ".join(own + [f"main: {each}" for each in self.main.packets()]) or "dropped"

    def close(self):
        for client in filter(None, (self.main, self.other)):
            client.drop()
        self.main = self.other = None
