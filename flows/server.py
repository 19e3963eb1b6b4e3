"""The Prefect server that a flow reports to: the user's if one is configured, else a temporary one."""

import os
import secrets
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.core.errors import InputError
from reportgen.core.processes import kill_tree
from reportgen.store.sharing import discard

from .lifeline import start_child
from .proxies import reached_directly

START_SECONDS = 300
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


@contextmanager
def prefect_server(
    for_schedule: bool = False, port: int = 0, meanwhile: Callable[[], object] = lambda: None
) -> Iterator[Server]:
    """Only one for a schedule runs Prefect's scheduler and UI. `meanwhile` is called while ours starts."""
    quieten_prefect()
    import httpx
    from prefect.settings import (
        PREFECT_API_AUTH_STRING,
        PREFECT_API_URL,
        PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED,
        get_current_settings,
        temporary_settings,
    )

    if configured := get_current_settings().api.url:
        _check_answers(configured)
        yield Server(configured, None)
        return
    credentials = os.environ.get("PREFECT_SERVER_API_AUTH_STRING") or f"reportgen:{secrets.token_urlsafe(18)}"
    with ExitStack() as stack:
        stack.enter_context(reached_directly("127.0.0.1"))
        scratch = tempfile.mkdtemp(prefix="reportgen-prefect-")
        stack.callback(discard, Path(scratch))  # Windows frees a killed server's files only after a moment
        log = stack.enter_context(Path(scratch, "server.log").open("wb"))
        environment = {
            "REPORTGEN_SCRATCH": scratch,
            "REPORTGEN_SERVER": "full" if for_schedule else "temporary",
            "REPORTGEN_PORT": str(port),
            "PREFECT_SERVER_API_AUTH_STRING": credentials,
        }
        process = stack.enter_context(start_child("server_process", environment, log.fileno()))
        stack.callback(kill_tree, process.pid)
        assert process.stdout
        meanwhile()
        health = stack.enter_context(httpx.Client(timeout=START_SECONDS, trust_env=False))
        address = process.stdout.readline().decode().strip()
        if not address.startswith("http://"):
            last_words = (
                Path(log.name).read_text(encoding="utf-8", errors="replace").strip().splitlines()[-1:]
            )
            raise OSError(f"Prefect's server did not start. {' '.join(last_words)}")
        ours: dict[Any, object] = {
            PREFECT_API_URL: f"{address}/api",
            PREFECT_API_AUTH_STRING: credentials,
            PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED: False,
        }
        stack.enter_context(temporary_settings(ours))

        # The socket already listens, so this returns once the server is up.
        health.get(f"{address}/api/health").raise_for_status()
        yield Server(f"{address}/api", credentials)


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
