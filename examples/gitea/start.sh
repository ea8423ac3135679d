#!/usr/bin/env bash
# Starts a fresh Gitea on 127.0.0.1:$PORT, with all of its files in the empty folder $DATA_DIR.
#
#   GITEA           the program to run (default: gitea on PATH)
#   GITEA_POSTGRES  host:port/db of an empty PostgreSQL database to use instead of SQLite. The server
#                   must trust the user $PGUSER (default: postgres).
set -euo pipefail

: "${PORT:?set PORT to a free port}" "${DATA_DIR:?set DATA_DIR to an empty folder}"

if ! gitea=$(command -v "${GITEA:-gitea}"); then
  echo "start.sh: cannot find ${GITEA:-gitea}; install Gitea, or set GITEA to its path" >&2
  exit 1
fi
[[ $gitea == /* ]] || gitea=$PWD/$gitea
cd "$DATA_DIR"

# Gitea refuses to run as root.
run_user=$(id -un)
run=(env "HOME=$PWD" TZ=UTC)
if ((EUID == 0)); then
  run_user=nobody
  chown nobody .
  run=(setpriv --reuid=nobody "--regid=$(id -g nobody)" --clear-groups "${run[@]}")
fi
run+=("USER=$run_user" "$gitea" --work-path "$PWD" --config "$PWD/app.ini")

if [[ -n ${GITEA_POSTGRES:-} ]]; then
  database="DB_TYPE = postgres
HOST = ${GITEA_POSTGRES%%/*}
NAME = ${GITEA_POSTGRES#*/}
USER = ${PGUSER:-postgres}"
else
  database="DB_TYPE = sqlite3
PATH = $PWD/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 10000"
fi

# For a suite that has sinks. Mail and webhooks leave in the background, as they do in production.
outgoing=
if [[ -n ${YARDSTICK_SMTP_PORT:-} ]]; then
  outgoing+="
[mailer]
ENABLED = true
PROTOCOL = smtp
SMTP_ADDR = ${YARDSTICK_SMTP_HOST:-127.0.0.1}
SMTP_PORT = $YARDSTICK_SMTP_PORT
FROM = Gitea <gitea@example.com>
USER = gitea
PASSWD = example-mail-password

[service]
ENABLE_NOTIFY_MAIL = true

[queue.mail]
TYPE = channel
"
fi
if [[ -n ${YARDSTICK_SINK_URL:-} ]]; then
  outgoing+="
[webhook]
ALLOWED_HOST_LIST = loopback

[queue.webhook_sender]
TYPE = channel
"
fi

cat >app.ini <<INI
RUN_USER = $run_user
WORK_PATH = $PWD

[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = $PORT
ROOT_URL = http://127.0.0.1:$PORT/
OFFLINE_MODE = true
DISABLE_SSH = true

[database]
$database

[security]
INSTALL_LOCK = true
; The cheapest hash: these accounts last for one run.
PASSWORD_HASH_ALGO = pbkdf2_v1

[oauth2]
; Spares the making of an RSA key at every start.
JWT_SIGNING_ALGORITHM = HS256

[queue]
; Background work is done within the request that causes it, so that a read sees the write before it.
TYPE = immediate

; Gitea fills these two queues inside a transaction, where immediate work would wait for ever.
[queue.issue_indexer]
TYPE = channel

[queue.notification-service]
TYPE = channel

[indexer]
; Searches read the tables, so they need not wait for an index.
ISSUE_INDEXER_TYPE = db

[actions]
ENABLED = false

[cron.update_checker]
ENABLED = false

[other]
; Or else every page would repeat the one difference that /api/v1/version already shows.
SHOW_FOOTER_VERSION = false
SHOW_FOOTER_TEMPLATE_LOAD_TIME = false

[log]
LEVEL = Warn
$outgoing
INI
chown "$run_user" app.ini

printf '#!/usr/bin/env bash\nexec %s"$@"\n' "$(printf '%q ' "${run[@]}")" >console
chmod +x console

"${run[@]}" migrate

# Gives every table a range of ids of its own, as a rewrite's database might have.
if [[ -n ${GITEA_POSTGRES:-} ]]; then
  psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 --output /dev/null \
    "postgres://${PGUSER:-postgres}@$GITEA_POSTGRES" <<'SQL'
select setval(format('%I.%I', schemaname, sequencename), 1000 * row_number() over (order by sequencename))
from pg_sequences;
SQL
fi

"${run[@]}" admin user create --admin --username root --password example-root-password \
  --email root@example.com --must-change-password=false

exec "${run[@]}" web
