"""Serving a study as a Prefect deployment."""

import asyncio
import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import psutil

from reportgen.core.errors import InputError
from reportgen.core.names import digest, slug
from reportgen.core.processes import kill_tree
from reportgen.core.study import Engine
from reportgen.pipeline.upgrade import check_writable
from reportgen.store.folder import Folder
from reportgen.study.load import load_study, preset_names

from . import interrupts
from .execute import Resources
from .lifeline import PARENT
from .progress import say
from .server import Server, prefect_server, quieten_prefect

POLL_SECONDS = 5


def serve_schedule(
    source: str, folder: Folder, engine: Engine, resources: Resources, cron: str, timezone: str, port: int
) -> None:
    """Blocks until Ctrl-C or SIGTERM."""
    study = load_study(source, engine)
    quieten_prefect()
    schedule = _schedule(cron, timezone)
    check_writable(folder)
    with folder.writing():
        pass  # an unusable folder is refused now, not at the first firing
    parameters = {
        "study": source if source in preset_names() else str(Path(source).resolve()),
        "out": str(folder.root),
        "engine": engine,
        "workers": resources.workers,
        "dask": resources.dask,
    }
    say("Starting Prefect.")
    with prefect_server(for_schedule=True, port=port) as server, interrupts.ends_here():
        login = folder.state / "prefect-login"
        try:
            if server.credentials:
                _write_private(login, server)
                print(
                    f"Prefect's UI is at {server.api_url.removesuffix('/api')}, and its password in {login}"
                )
            os.environ[PARENT] = str(os.getpid())
            name = f"{slug(study.title)}-{digest(str(folder.root))[:6]}"
            asyncio.run(_serve(name, schedule, parameters, f"{source} at '{cron}' ({timezone})"))
        finally:
            login.unlink(missing_ok=True)


def _schedule(cron: str, timezone: str) -> Any:
    from prefect.schedules import Cron

    try:
        ZoneInfo(timezone)
    except (KeyError, ValueError, OSError):
        raise InputError(f"--timezone {timezone!r} is unknown. Give a name such as Europe/London.") from None
    try:
        schedule = Cron(cron, timezone=timezone)
    except ValueError:
        raise InputError(
            f"--cron {cron!r} is not a cron expression. Give minute, hour, day, month and weekday, "
            "as in '0 6 * * *' for 06:00 daily."
        ) from None
    return schedule


def _write_private(path: Path, server: Server) -> None:
    path.unlink(missing_ok=True)
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(f"PREFECT_API_URL={server.api_url}\nPREFECT_API_AUTH_STRING={server.credentials}\n")


async def _serve(name: str, schedule: Any, parameters: dict[str, Any], description: str) -> None:
    from prefect.runner import Runner
    from prefect.types.entrypoint import EntrypointType

    from .scheduled_flow import regenerate

    # A limit of one makes a firing wait for the one before; the folder's lock guards against other writers.
    runner = Runner(
        name=name, limit=1, query_seconds=POLL_SECONDS, prefetch_seconds=0, pause_on_shutdown=True
    )
    await runner.aadd_flow(
        regenerate,
        name=name,
        schedule=schedule,
        parameters=parameters,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    print(f"Serving {description} until Ctrl-C", flush=True)
    before = set(psutil.Process().children())
    serving = asyncio.create_task(runner.start())
    await asyncio.sleep(1)  # the runner installs a handler of its own as it starts, which ours replaces

    def stop(*_: object) -> None:
        for child in set(psutil.Process().children()) - before:
            kill_tree(child.pid)
        asyncio.get_running_loop().call_soon_threadsafe(serving.cancel)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    with suppress(asyncio.CancelledError):
        await serving
