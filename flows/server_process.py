"""Prefect's server, on 127.0.0.1, with a database that lasts as long as it does."""

import os
import shutil
import socket
import sqlite3
import sys
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from .lifeline import die_with_parent


def serve() -> None:
    scratch, is_full = Path(os.environ["REPORTGEN_SCRATCH"]), os.environ["REPORTGEN_SERVER"] == "full"
    die_with_parent(str(scratch))
    listener = socket.create_server(("127.0.0.1", int(os.environ["REPORTGEN_PORT"])))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    # Migrating an empty database takes longer than all the rest of the start, so a migrated one is kept.
    template, database = (
        user_cache_path("reportgen") / f"prefect-{version('prefect')}.db",
        scratch / "prefect.db",
    )
    with suppress(OSError):
        shutil.copyfile(template, database)
    is_new = not database.exists()
    os.environ.update(
        PREFECT_API_URL=f"{address}/api",
        PREFECT_SERVER_UI_API_URL=f"{address}/api",
        PREFECT_SERVER_CORS_ALLOWED_ORIGINS=address,
        PREFECT_SERVER_DATABASE_CONNECTION_URL=f"sqlite+aiosqlite:///{database}",
        PREFECT_SERVER_DATABASE_MIGRATE_ON_START="false",
        PREFECT_SERVER_REGISTER_BLOCKS_ON_START="false",
        PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION="false",  # which would import every Prefect plugin
        PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED=str(is_full),
        PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED=str(is_full),
        PREFECT_SERVER_UI_ENABLED=str(is_full),
        PREFECT_SERVER_UI_STATIC_DIRECTORY=str(scratch / "ui"),
        PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS="10",
    )

    import asyncio

    import uvicorn
    from prefect.server.api.server import create_app
    from prefect.server.database import provide_database_interface

    if is_new:
        asyncio.run(provide_database_interface().create_db())
        _keep(database, template)
    app = create_app(ephemeral=not is_full, final=True)
    print(address, flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="on")).run([listener])


def _keep(database: Path, template: Path) -> None:
    draft = template.with_suffix(f".{os.getpid()}")
    with suppress(OSError, sqlite3.Error):  # without a cache folder every start is merely slower
        template.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(draft)) as target:
            source.backup(target)
        draft.replace(template)


if __name__ == "__main__":
    serve()
