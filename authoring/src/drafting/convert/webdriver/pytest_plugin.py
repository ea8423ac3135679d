"""Tells yardstick where each of pytest's tests ends, and how."""

from __future__ import annotations

import os
from typing import Protocol
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener


class Report(Protocol):
    nodeid: str
    outcome: str


_outcomes: dict[str, str] = {}


def pytest_runtest_logreport(report: Report) -> None:
    if _outcomes.get(report.nodeid, "passed") == "passed":
        _outcomes[report.nodeid] = report.outcome


def pytest_runtest_logfinish(nodeid: str) -> None:
    query = urlencode({"name": nodeid, "outcome": _outcomes.pop(nodeid, "skipped")})
    build_opener(ProxyHandler({})).open(f"{os.environ['YARDSTICK_TEST_URL']}?{query}").close()
