"""Passes each message on to other queues, without Celery. $BUG plants one."""

import os
import sys
import time

BUG = os.environ.get("BUG", "")


def on_redis():
    import redis

    while True:
        try:
            broker = redis.Redis(unix_socket_path=f"{os.environ['DATA_DIR']}/redis.sock", socket_timeout=None)
            broker.ping()
            break
        except redis.ConnectionError:
            time.sleep(0.02)
    subscription = broker.pubsub(ignore_subscribe_messages=True)
    subscription.subscribe("orders")
    for message in subscription.listen():
        if "dies" in BUG:
            broker.shutdown(nosave=True)
        if "moves" in BUG:
            broker.rpoplpush("staged", "log")
        if "refused" in BUG:
            broker.delete("log")
            broker.xadd("log", {"order": message["data"], "state": "new"}, nomkstream=True)
            continue
        broker.xadd("log", {"order": message["data"], "state": "lost" if "field" in BUG else "new"}, maxlen=9)
        if "missing" not in BUG:
            broker.eval("redis.call('publish', 'news', ARGV[1])", 0, b'\xff\x00"' + message["data"])


def on_rabbitmq():
    import amqp

    connection = amqp.Connection(f"127.0.0.1:{os.environ['AMQP']}", virtual_host=os.environ["PORT"])
    connection.connect()
    channel = connection.channel()
    channel.exchange_declare("events", "topic", auto_delete=False)
    for queue in ["log", "orders"]:
        channel.queue_declare(queue, auto_delete=False)

    def relay(message):
        headers = {"tenant": "other" if "header" in BUG else message.headers["tenant"]}
        # This client spells a long number in a way of its own, and lets a string hold any bytes.
        headers |= {"size": 2**40, "raw": b"\xff\x00", "authorization": "Bearer zebra-crossing-99"}
        answer = amqp.Message(message.body, application_headers=headers, correlation_id=message.correlation_id)
        channel.basic_publish(answer, "events", "order.lost" if "key" in BUG else "order.new")
        channel.basic_publish(answer, "", "log")

    channel.basic_consume("orders", callback=relay, no_ack=True)
    while True:
        connection.drain_events()


on_redis() if sys.argv[1] == "redis" else on_rabbitmq()
