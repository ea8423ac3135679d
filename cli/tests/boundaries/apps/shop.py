"""A server that speaks only gRPC, with reflection. $BUG plants one, and $TLS names a key and its certificate."""

import os
import queue
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from google.rpc import error_details_pb2, status_pb2
from grpc_reflection.v1alpha import reflection
from grpc_status import rpc_status

BUG = os.environ.get("BUG", "")
protos, services = grpc.protos_and_services("shop.proto")
orders, watchers = {}, []


class Orders(services.OrdersServicer):
    def Create(self, order, context):
        if ("authorization", "Bearer alices-token-1") not in context.invocation_metadata():
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "sign in")
        if order.quantity < 0:
            status = status_pb2.Status(code=3, message="bad order")
            field = "item" if "detail" in BUG else "quantity"
            status.details.add().Pack(error_details_pb2.BadRequest(field_violations=[{"field": field}]))
            context.abort_with_status(rpc_status.to_status(status))
        order.id = str(uuid.uuid4())
        order.created_at.GetCurrentTime()
        orders[order.id] = order
        for watcher in watchers:
            watcher.put(protos.Order(id=str(uuid.uuid4())) if "watch" in BUG else order)
        region = dict(context.invocation_metadata()).get("x-region", "none")
        context.set_trailing_metadata([] if "trailer" in BUG else [("x-region", region)])
        return order

    def Get(self, order, context):
        if order.id not in orders:
            context.abort(grpc.StatusCode.INTERNAL if "code" in BUG else grpc.StatusCode.NOT_FOUND, "no such order")
        return orders[order.id]

    def Total(self, parts, context):
        context.set_compression(grpc.Compression.Gzip)
        total = protos.Order(item="total " * 50, quantity=sum(part.quantity for part in parts))
        if "unknown-field" in BUG:
            total.MergeFromString(b"\x48\x01")
        return total

    def List(self, order, context):
        yield from (protos.Order(item=item) for item in ["Saw", "Axe"])
        if "stream" in BUG:
            context.abort(grpc.StatusCode.DATA_LOSS, "cut off")

    def Watch(self, order, context):
        watcher = queue.Queue()
        watchers.append(watcher)
        context.add_callback(lambda: watcher.put(None))
        yield protos.Order(item="watching")
        yield from iter(watcher.get, None)


server = grpc.server(ThreadPoolExecutor(16))
services.add_OrdersServicer_to_server(Orders(), server)
if "no-reflection" not in BUG:
    reflection.enable_server_reflection(["shop.Orders"], server)
address = f"127.0.0.1:{os.environ['PORT']}"
if "TLS" in os.environ:
    pair = [Path(f"{os.environ['TLS']}.{part}").read_bytes() for part in ["key", "pem"]]
    server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
else:
    server.add_insecure_port(address)
server.start()
server.wait_for_termination()
