"""The original ``oracle.php`` protocol, and a leaderboard page."""

import socket
from collections import defaultdict
from typing import NamedTuple

import uvicorn
from jinja2 import Environment, PackageLoader
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from querist.automata.errors import FormatError, UsageError
from querist.zulu.matches import mean_score
from querist.zulu.online.competition import Competition, Entry, UnknownKey
from querist.zulu.referee import PARAMETERS, Refusal

_HEADERS = {
    "Cache-Control": "no-store",  # A cached reply would answer a query that nobody counted.
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
    "X-Content-Type-Options": "nosniff",
}


class Row(NamedTuple):
    rank: int
    player: str
    mean: float
    """Over all the competition's tasks. One that was not submitted counts as 0."""
    entries: dict[str, Entry]


def ranking(entries: list[Entry]) -> list[Row]:
    """The players, best first. Those with equal means share a rank."""
    tasks = len({entry.task for entry in entries})
    by_player: dict[str, dict[str, Entry]] = defaultdict(dict)
    for entry in entries:
        by_player[entry.player][entry.task] = entry
    means = {
        player: mean_score((entry.score or 0 for entry in own.values()), tasks)
        for player, own in by_player.items()
    }
    return sorted(
        Row(1 + sum(other > mean for other in means.values()), player, mean, by_player[player])
        for player, mean in means.items()
    )


def create_app(competition: Competition) -> Starlette:
    pages = Environment(loader=PackageLoader("querist.zulu.online", ""), autoescape=True)

    def oracle(request: Request) -> Response:
        if request.method != "GET":  # A HEAD request would pay for an answer and not get it.
            return PlainTextResponse("Error: use GET\n", 405, {"Allow": "GET"})
        items = request.query_params.multi_items()
        keys = [value for name, value in items if name == "problem"]
        asked = [(name, value) for name, value in items if name in PARAMETERS]
        try:
            if len(keys) != 1 or len(asked) != 1:
                raise Refusal(f"send problem=KEY and exactly one of {', '.join(PARAMETERS)}")
            text, status = competition.reply(keys[0], *asked[0]), 200
        except Refusal as refusal:
            text, status = f"Error: {refusal}", 404 if isinstance(refusal, UnknownKey) else 400
        except FormatError:
            text, status = "Error: the server cannot keep its count; nothing was charged", 503
        return PlainTextResponse(text + "\n", status, _HEADERS)

    def leaderboard(request: Request) -> Response:
        entries = competition.entries()
        best: dict[str, float] = {}
        for entry in entries:
            best[entry.task] = max(best.get(entry.task, 0), entry.score or 0)
        page = pages.get_template("leaderboard.html").render(best=best, rows=ranking(entries))
        return HTMLResponse(page, headers=_HEADERS)

    return Starlette(routes=[Route("/oracle.php", oracle), Route("/", leaderboard)])


def listen(host: str = "127.0.0.1", port: int = 8000) -> socket.socket:
    """Take an address to serve on. Port 0 takes any that is free."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise UsageError(f"cannot listen on {host} port {port}: {error}") from None
    # Connections inherit this. Without it, every reply waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def create_server(competition: Competition) -> uvicorn.Server:
    """A server to ``run([listener])``. It logs no request, because each holds a key."""
    app = create_app(competition)
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False))
