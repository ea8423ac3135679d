#!/usr/bin/env bash
# Starts Isso on 127.0.0.1:$PORT, with its database in $DATA_DIR. The arguments are the program to run.
set -euo pipefail

: "${PORT:?set PORT to a free port}" "${DATA_DIR:?set DATA_DIR to a folder}"

# Isso fetches a page of `host` to learn its title, so that is Isso itself.
cat >"$DATA_DIR/isso.cfg" <<CONFIG
[general]
dbpath = $DATA_DIR/comments.db
host = http://127.0.0.1:$PORT/
latest-enabled = true

[server]
listen = http://127.0.0.1:$PORT/

[admin]
enabled = true
password = example-password

[guard]
enabled = false

[rss]
base = https://blog.example
CONFIG

export ISSO_SETTINGS=$DATA_DIR/isso.cfg TZ=UTC
exec "${@:-isso}" -c "$ISSO_SETTINGS"
