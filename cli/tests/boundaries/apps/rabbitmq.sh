#!/usr/bin/env bash
# RabbitMQ on loopback, with its management API. It ends, and leaves nothing, when its standard input is closed.
# Arguments: the ports for AMQP, the API, Erlang's port mapper and Erlang's distribution.
set -u
home=$(mktemp -d)
cat >"$home/rabbitmq.conf" <<CONF
listeners.tcp.1 = 127.0.0.1:$1
management.tcp.ip = 127.0.0.1
management.tcp.port = $2
management_agent.disable_metrics_collector = true
CONF
echo '[rabbitmq_management].' >"$home/plugins"
export HOME=$home ERL_EPMD_ADDRESS=127.0.0.1 ERL_EPMD_PORT=$3 ERL_CRASH_DUMP_SECONDS=0 RABBITMQ_DIST_PORT=$4 \
  RABBITMQ_NODENAME=test@localhost RABBITMQ_CONFIG_FILE=$home/rabbitmq.conf RABBITMQ_ENABLED_PLUGINS_FILE=$home/plugins \
  RABBITMQ_MNESIA_BASE=$home/data RABBITMQ_LOG_BASE=$home/log RABBITMQ_CONF_ENV_FILE=$home/none \
  RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS='-start_epmd false +S 1:1 +sbwt none -kernel inet_dist_use_interface {127,0,0,1}'

# Each job gets a process group of its own.
set -m
epmd </dev/null &
mapper=$!
/usr/lib/rabbitmq/bin/rabbitmq-server </dev/null &
broker=$!
read -r
kill -KILL -- "-$broker" "-$mapper"
wait
rm -rf "$home"
