"""amqtt on the loopback port given as the first argument. It lets anyone in.

Reading the named pipe that is the second argument replaces the broker by a new one, which is far
quicker than a new process.
"""

import asyncio
import logging
import os
import sys

from amqtt.broker import Broker


async def start(port):
    config = {
        "listeners": {"default": {"type": "tcp", "bind": f"127.0.0.1:{port}"}},
        "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
    }
    broker = Broker(config)
    await broker.start()
    return broker


async def serve(port, pipe):
    os.mkfifo(pipe)
    broker = await start(port)
    while True:
        with await asyncio.to_thread(open, pipe, "w"):  # The reader waits until this is closed.
            os.unlink(pipe)
            os.mkfifo(pipe)
            await broker.shutdown()
            broker = await start(port)


logging.disable()
asyncio.run(serve(*sys.argv[1:]))
