"""Web sites on loopback whose behaviour a test gives as a function."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

from servers import serving


@contextmanager
def website(answer, tls=None):
    """`answer(request)` gives a status, or (status, headers, body), or None to hang up.

    The request is the handler, which lasts as long as its connection, with `body` added. The
    server has a `url`, and lists each (method, path, headers, body) in `requests`.
    """

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.server.requests.append((self.command, self.path, self.headers, self.body))
            reply = answer(self)
            if reply is None:
                self.close_connection = True
                return
            status, headers, body = (reply, {}, b"") if isinstance(reply, int) else reply
            self.send_response_only(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_PUT = do_DELETE = do_GET

    with serving(Handler, tls) as server:
        server.requests, server.url = [], f"http{'s' * bool(tls)}://{server.address}"
        yield server
