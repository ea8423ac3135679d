"""Notes that are pushed by server-sent events and by a WebSocket. $BUG plants one, or makes it send keep-alives."""

import asyncio
import json
import os
import uuid

from aiohttp import WSMsgType, web
from aiohttp_sse import sse_response

BUG = os.environ.get("BUG", "")
CHATTY = "chatty" in BUG
routes = web.RouteTableDef()
listeners = set()


@routes.post("/notes")
async def add(request):
    note = {"id": str(uuid.uuid4()), **await request.json()}
    pushed = {**note, "id": str(uuid.uuid4())} if "other-id" in BUG else note
    for tell in list(listeners) * (2 if "double" in BUG else 0 if "silent" in BUG else 1):
        await tell(json.dumps(pushed))
    return web.json_response(note, status=201)


@routes.get("/events")
async def events(request):
    async with sse_response(request, ping_interval=0.02 if CHATTY else 60) as stream:

        async def tell(text):
            if CHATTY:
                await stream.send("1", event="heartbeat")
            await stream.send(text, event="note")

        listeners.add(tell)
        try:
            await stream.send("goodbye" if "greeting" in BUG else "hello", event="open")
            await asyncio.Future()
        finally:
            listeners.discard(tell)


@routes.get("/live")
async def live(request):
    if "Authorization" not in request.headers and "anyone" not in BUG:
        raise web.HTTPForbidden
    socket = web.WebSocketResponse(protocols=["notes"])
    await socket.prepare(request)

    async def tell(text):
        if CHATTY:
            await socket.ping()
            await socket.send_json({"type": "ping", "at": 1})
        await socket.send_str(text)

    if "leak" in BUG:
        listeners.add(tell)
    try:
        async for message in socket:
            if message.type == WSMsgType.BINARY:
                await (socket.send_str("abc") if "text" in BUG else socket.send_bytes(message.data))
            elif message.data == "leave":
                await socket.close(code=1000 if "close-code" in BUG else 4001, message=b"bye")
            elif message.data == "ping":
                await socket.send_str("ping")
            else:
                listeners.add(tell)
                await tell(json.dumps({"watching": message.json()["watch"]}))
    finally:
        listeners.discard(tell)
    return socket


app = web.Application()
app.add_routes(routes)
web.run_app(app, host="127.0.0.1", port=int(os.environ["PORT"]), handler_cancellation=True, shutdown_timeout=0)
