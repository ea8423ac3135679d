"""A Celery app on $BROKER, with its worker and a web server in one process. $BUG plants one."""

import json
import os
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from celery import Celery, signals

BUG = os.environ.get("BUG", "")
app = Celery("jobs", broker=os.environ["BROKER"])
app.conf.update(task_default_queue="jobs", worker_enable_remote_control=False)
orders = {}


@app.task(name="ship")
def ship(order):
    orders[order]["state"] = "shipped"
    for _ in range(2 if "double" in BUG else 1):
        app.send_task("notify", kwargs={"order": order, "carrier": "ups" if "body" in BUG else "dhl"}, queue="shipped")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        order = {"id": str(uuid.uuid4()), "state": "new"}
        orders[order["id"]] = dict(order)
        if self.path == "/orders":
            ship.delay(order["id"])
        elif "unexpected" in BUG:
            app.send_task("audit", queue="shipped")
        self.answer(order)

    def do_GET(self):
        self.answer(orders.get(self.path.rsplit("/")[-1]))

    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@signals.worker_ready.connect
def serve(**_):
    server = ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()


worker = app.Worker(pool="solo", quiet=True, without_gossip=True, without_mingle=True, without_heartbeat=True)
worker.start()
