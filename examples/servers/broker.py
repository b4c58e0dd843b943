"""amqtt on the loopback port given as the argument. It lets anyone in."""

import asyncio
import logging
import sys

from amqtt.broker import Broker


async def serve(port):
    config = {
        "listeners": {"default": {"type": "tcp", "bind": f"127.0.0.1:{port}"}},
        "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
    }
    await Broker(config).start()
    await asyncio.Event().wait()


logging.disable()
asyncio.run(serve(sys.argv[1]))
