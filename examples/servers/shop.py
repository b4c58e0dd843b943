"""A small web shop on the loopback port given as the argument. Its logout has a bug."""

import secrets
import sys

import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

sessions = {}


def session(request):
    return sessions.get(request.cookies.get("session"), {})


async def login(request):
    if (await request.json()).get("password") != "sesame":
        return Response(status_code=401)
    response, key = Response(), secrets.token_hex(8)
    sessions[key] = {"user": "ann"}
    response.set_cookie("session", key)
    return response


async def logout(request):
    session(request).pop("user", None)  # The open order should go too.
    return Response()


async def order(request):
    if "user" not in session(request):
        return RedirectResponse("/login", 303)
    session(request)["order"] = secrets.token_hex(8)
    return JSONResponse({"order": session(request)["order"]}, 201)


async def pay(request):
    if session(request).get("order") != request.path_params["order"]:
        return Response(status_code=404)
    del session(request)["order"]
    return Response()


app = Starlette(
    routes=[
        Route("/login", login, methods=["POST"]),
        Route("/logout", logout, methods=["POST"]),
        Route("/orders", order, methods=["POST"]),
        Route("/orders/{order}/pay", pay, methods=["POST"]),
    ]
)
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="error")
