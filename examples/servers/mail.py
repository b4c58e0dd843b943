"""aiosmtpd on the loopback port given as the first argument. It discards all mail.

With --starttls, it takes mail only over TLS.
"""

import asyncio
import ssl
import sys

from aiosmtpd.handlers import Sink
from aiosmtpd.smtp import SMTP


def tls_options():
    import trustme

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("localhost").configure_cert(context)
    return {"tls_context": context, "require_starttls": True}


async def serve(port, options):
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(Sink(), hostname="localhost", **options), "127.0.0.1", port
    )
    await server.serve_forever()


asyncio.run(serve(int(sys.argv[1]), tls_options() if "--starttls" in sys.argv else {}))
