#!/usr/bin/env bash
# Starts a new Django project's admin on 127.0.0.1:$PORT, with its files in the empty folder $DATA_DIR.
set -euo pipefail

: "${PORT:?set PORT to a free port}" "${DATA_DIR:?set DATA_DIR to an empty folder}"
cd "$DATA_DIR"

django-admin startproject site_ .
cat >>site_/settings.py <<'SETTINGS'
DEBUG = False
ALLOWED_HOSTS = ["127.0.0.1"]
# The cheapest hash: these accounts last for one run.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
SETTINGS

export PYTHONPATH=$PWD DJANGO_SETTINGS_MODULE=site_.settings
django-admin migrate --verbosity 0
DJANGO_SUPERUSER_PASSWORD=example-password django-admin createsuperuser --no-input --username root --email root@example.com
# With threads it keeps connections open, and then each reply waits 40 ms for an acknowledgement.
exec django-admin runserver --insecure --noreload --nothreading "127.0.0.1:$PORT"
