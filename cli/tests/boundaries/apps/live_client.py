"""Uses live.py as a page would, at the address that it is given."""

import asyncio
import sys

import aiohttp


async def main():
    async with aiohttp.ClientSession(sys.argv[1], headers={"Authorization": "Bearer alices-token-1"}) as session:
        events = await session.get("/events", headers={"Accept": "text/event-stream"})
        assert b"hello" in await events.content.readuntil(b"\r\n\r")
        socket = await session.ws_connect("/live", protocols=["notes"])
        await socket.send_json({"watch": "notes"})
        assert await socket.receive_json() == {"watching": "notes"}
        note = await (await session.post("/notes", json={"text": "Milk"})).json()
        assert await socket.receive_json() == note
        assert note["id"].encode() in await events.content.readuntil(b"\r\n\r")
        await socket.send_json({"watch": note["id"]})
        assert await socket.receive_json() == {"watching": note["id"]}
        await socket.close()


asyncio.run(asyncio.wait_for(main(), 60))
