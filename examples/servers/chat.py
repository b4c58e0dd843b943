"""Chat rooms on the loopback port given as the argument, served by ``websockets``."""

import asyncio
import json
import logging
import sys
from collections import defaultdict

from websockets.asyncio.server import broadcast, serve

rooms = defaultdict(set)


def tell(clients, event):
    broadcast(clients, json.dumps({"event": event}))


async def chat(client):
    room = rooms[client.request.path]
    try:
        async for message in client:
            if not message.startswith("{"):
                await client.close(1003, "JSON only")
            elif json.loads(message)["do"] == "join":
                tell(room - {client}, "joined")
                room.add(client)
                tell([client], "welcome")
            elif client in room:
                tell(room, "said")
            else:
                tell([client], "refused")
    finally:
        if client in room:
            room.remove(client)
            tell(room, "left")


async def main(port):
    async with serve(chat, "127.0.0.1", port) as server:
        await server.serve_forever()


logging.disable()
asyncio.run(main(int(sys.argv[1])))
