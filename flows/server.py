"""The Prefect server that a flow reports to: the user's if one is configured, else a temporary one."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from reportgen.core.errors import InputError

from .proxies import reached_directly
from .temporary_server import HOST, TemporaryServer

# Prefect reads these when it is first imported.
_QUIET = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_HANDLERS_DEBUG_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
}


@dataclass(frozen=True)
class Server:
    api_url: str
    credentials: str | None  # "user:password" if the server is ours


def quieten_prefect() -> None:
    for name, value in _QUIET.items():
        os.environ.setdefault(name, value)
    logging.raiseExceptions = False  # or Prefect prints that it could not send a log to its server


@contextmanager
def starting_early() -> Iterator[TemporaryServer | None]:
    """For a command that expects work. The server takes longer to start than all else before the flow."""
    if os.environ.get("PREFECT_API_URL"):
        yield None
        return
    quieten_prefect()
    server = TemporaryServer()
    try:
        yield server
    finally:
        if not server.is_used:
            server.close()


@contextmanager
def prefect_server(
    for_schedule: bool = False,
    port: int = 0,
    meanwhile: Callable[[], object] = lambda: None,
    started: TemporaryServer | None = None,
) -> Iterator[Server]:
    """Only one for a schedule runs Prefect's scheduler and UI. `meanwhile` is called while ours starts."""
    quieten_prefect()
    from prefect.settings import (
        PREFECT_API_AUTH_STRING,
        PREFECT_API_URL,
        PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED,
        PREFECT_LOGGING_TO_API_ENABLED,
        get_current_settings,
        temporary_settings,
    )

    if configured := get_current_settings().api.url:
        if started:
            started.close()
        _check_answers(configured)
        yield Server(configured, None)
        return
    server = started or TemporaryServer(for_schedule, port)
    meanwhile()
    server.wait_until_up()
    ours: dict[Any, object] = {
        PREFECT_API_URL: server.api_url,
        PREFECT_API_AUTH_STRING: server.credentials,
        PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED: False,
    }
    if not for_schedule:
        ours[PREFECT_LOGGING_TO_API_ENABLED] = False  # there is no UI to read them in
    with reached_directly(HOST), temporary_settings(ours):
        yield Server(server.api_url, server.credentials)


def _check_answers(url: str) -> None:
    if not (problem := api_problem()):
        return
    if any(status in problem for status in ("401 Unauthorized", "403 Forbidden")):
        cause = "refuses the login"
        remedy = "Set PREFECT_API_AUTH_STRING to its user:password (for Prefect Cloud, PREFECT_API_KEY)"
    else:
        cause, remedy = "does not answer", "Start it"
    raise InputError(
        f"The Prefect server at {url} {cause} ({problem}). {remedy}, "
        f"or {_how_to_unset(url)} to use a temporary one."
    )


def _how_to_unset(url: str) -> str:
    from prefect.context import get_settings_context
    from prefect.settings import PREFECT_API_URL

    if os.environ.get("PREFECT_API_URL"):
        return "unset PREFECT_API_URL"
    profile = get_settings_context().profile
    if profile.settings.get(PREFECT_API_URL) == url:
        return f"take it out of the profile {profile.name!r} with `prefect config unset PREFECT_API_URL`"
    return "take its address out of this folder's .env, prefect.toml or pyproject.toml"


def api_problem() -> str | None:
    """Why the configured server cannot be used, if it cannot."""
    from prefect.client.orchestration import get_client
    from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, temporary_settings

    try:
        with temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 0}), get_client(sync_client=True) as client:
            client.read_flows(limit=1)
    except Exception as error:
        return str(error).splitlines()[0] if str(error) else type(error).__name__
    return None
