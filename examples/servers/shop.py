"""A small web shop on the loopback port given as the argument. Its logout has a bug."""

import secrets
import sys

import uvicorn
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

PAGE = """<!doctype html><title>Shop</title>
<input id="password" type="password" aria-label="Password">
<button onclick="post('/login', {password: password.value})">Log in</button>
<button onclick="post('/orders')">Order</button>
<button onclick="post(`/orders/${order}/pay`)">Pay</button>
<button onclick="post('/logout')">Log out</button>
<pre id="log"></pre>
<script>
  let order = "none";
  async function post(path, json) {
    const headers = {"Content-Type": "application/json"};
    const content = json && {body: JSON.stringify(json), headers};
    const reply = await fetch(path, {method: "POST", redirect: "manual", ...content});
    if (reply.status == 201) order = (await reply.json()).order;
    log.append(`${path} ${reply.status}\\n`);
  }
</script>"""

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
        Route("/", HTMLResponse(PAGE)),
        Route("/login", login, methods=["POST"]),
        Route("/logout", logout, methods=["POST"]),
        Route("/orders", order, methods=["POST"]),
        Route("/orders/{order}/pay", pay, methods=["POST"]),
    ]
)
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="error")
