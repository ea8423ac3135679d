#!/usr/bin/env bash
# A fresh etcd on $PORT. Arguments are passed on.
exec etcd --data-dir "$DATA_DIR/etcd" --listen-peer-urls http://127.0.0.1:0 \
  --listen-client-urls "http://127.0.0.1:$PORT" --advertise-client-urls "http://127.0.0.1:$PORT" \
  --heartbeat-interval 10 --election-timeout 100 "$@"
