#!/usr/bin/env bash
# Starts json-server on 127.0.0.1:$PORT, on a copy of db.json in $DATA_DIR.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)

case ${1:-} in
  legacy) program=$here/node_modules/json-server-legacy/lib/cli/bin.js ;;
  rewrite) program=$here/node_modules/json-server-rewrite/lib/bin.js ;;
  *)
    echo "usage: start.sh legacy|rewrite" >&2
    exit 2
    ;;
esac

: "${PORT:?set PORT to a free port}" "${DATA_DIR:?set DATA_DIR to an empty folder}"

if [[ ! -f $program ]]; then
  echo "start.sh: json-server is not installed; run 'npm ci' in $here" >&2
  exit 1
fi

cd "$DATA_DIR"
cp "$here/db.json" db.json
mkdir public # 1.x stops at once without this folder.

# 0.17 puts stack traces in its error responses. They would freeze this folder's path into the goldens.
NODE_ENV=production exec node --stack-trace-limit=0 --require "$here/loopback.cjs" \
  "$program" --host 127.0.0.1 --port "$PORT" db.json
