"""A UDP relay on a loopback port that drops a tenth of the datagrams sent to the server behind it.

    python relay.py PORT COMMAND...

It starts the server itself, with a free port in place of the word UPSTREAM in the command.
"""

import random
import select
import socket
import subprocess
import sys
import time

LOSS = 0.1


def udp(port=0):
    opened = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    opened.bind(("127.0.0.1", port))
    return opened


def relay(port, upstream):
    """One client at a time: replies go to whoever sent last."""
    front, back, client = udp(port), udp(), None
    while True:
        for ready in select.select([front, back], [], [])[0]:
            datagram, sender = ready.recvfrom(65536)
            if ready is back:
                front.sendto(datagram, client)
            elif random.random() >= LOSS:
                client = sender
                back.sendto(datagram, upstream)


with udp() as free:
    upstream = free.getsockname()
command = [str(upstream[1]) if word == "UPSTREAM" else word for word in sys.argv[2:]]
server = subprocess.Popen(command)
try:
    time.sleep(0.5)  # An open port says that all is ready, so the server gets a head start.
    relay(int(sys.argv[1]), upstream)
finally:
    server.terminate()
