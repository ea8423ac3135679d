#!/usr/bin/env bash
# Checks the types, style and layout of the scripts that run in pages, and of what the converters and the export ship.
# With --write, mends the layout. .ci/setup installs the tools for Python.
set -euo pipefail

cd "$(dirname "$0")/.."
tools=$PWD/target/page-lint
packages=(typescript@7.1.2 eslint@9.39.5 @eslint/js@9.39.5 prettier@3.6.2)

if [[ $(cat "$tools/installed" 2>/dev/null) != "${packages[*]}" ]]; then
  mkdir -p "$tools"
  npm install --prefix "$tools" --ignore-scripts --no-audit --no-fund --loglevel=error "${packages[@]}"
  echo "${packages[*]}" >"$tools/installed"
fi

export NODE_PATH=$tools/node_modules PATH=$tools/node_modules/.bin:$PATH
for page in flows/page reports/page; do
  prettier --print-width 110 --log-level warn "${1:---check}" "$page"/*.js
  tsc --checkJs --project "$page/jsconfig.json"
  eslint --config flows/eslint.config.cjs --max-warnings 0 "$page"
done

# The tests check the types and style of these, as part of an exported project.
prettier --print-width 110 --log-level warn "${1:---check}" export/project/{*.ts,*.mjs,support/*.ts}
eslint --config flows/eslint.config.cjs --max-warnings 0 cli/tests/conversion/cypress

PATH=/var/tmp/yardstick-selenium/bin:$PATH
plugin=authoring/src/drafting/convert/webdriver/pytest_plugin.py
ruff check --quiet --no-cache --line-length 110 "$plugin" examples/gitea-selenium cli/tests/conversion
mypy --strict --cache-dir /dev/null --no-error-summary "$plugin"
