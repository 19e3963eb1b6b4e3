"""`prefect server start` on 127.0.0.1, with a database that lasts as long as it does."""

import atexit
import os
import secrets
import shutil
import socket
import sqlite3
import tempfile
import time
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

import httpx
from platformdirs import user_cache_path

from reportgen.core.processes import kill_tree
from reportgen.store.sharing import discard

from . import interrupts
from .lifeline import start_child

HOST = "127.0.0.1"
START_SECONDS = 300
ANSWER_SECONDS = 5
POLL_SECONDS = 0.05
PORTS_TRIED = 3
# All that a flow run needs is the service that records its tasks.
_ONLY_FOR_A_SCHEDULE = (
    "CANCELLATION_CLEANUP",
    "CLEANUP_RECONCILER",
    "DB_VACUUM",
    "EVENT_PERSISTER",
    "FOREMAN",
    "LATE_RUNS",
    "PAUSE_EXPIRATIONS",
    "REPOSSESSOR",
    "SCHEDULER",
    "TRIGGERS",
)


class TemporaryServer:
    """It starts at once, on `port` or else a free one. Only one for a schedule has the scheduler and UI."""

    def __init__(self, for_schedule: bool = False, port: int = 0) -> None:
        chosen = os.environ.get("PREFECT_SERVER_API_AUTH_STRING")
        self.credentials = chosen or f"reportgen:{secrets.token_urlsafe(18)}"
        self._for_schedule, self._wanted_port, self.is_used = for_schedule, port, False
        self._scratch = Path(tempfile.mkdtemp(prefix="reportgen-prefect-"))
        self._database, self._log = self._scratch / "prefect.db", self._scratch / "server.log"
        # Migrating an empty database takes longer than all the rest of the start, so a migrated one is kept.
        self._template = user_cache_path("reportgen") / f"prefect-{version('prefect')}.db"
        with suppress(OSError):
            shutil.copyfile(self._template, self._database)
        self._is_new = not self._database.exists()
        self._start()
        atexit.register(self.close)  # no sooner, since Prefect sends its last events as Python exits

    def _start(self) -> None:
        self._port = self._wanted_port or _free_port()
        address = f"http://{HOST}:{self._port}"
        self.api_url = f"{address}/api"
        settings = {
            "REPORTGEN_SCRATCH": str(self._scratch),
            "PREFECT_API_URL": self.api_url,
            "PREFECT_CLI_PROMPT": "false",
            "PREFECT_SERVER_API_AUTH_STRING": self.credentials,
            "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": address,
            "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{self._database}",
            "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": str(self._is_new),
            "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",  # which would import every plugin
            "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
            "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "10",
            "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "100",  # one by one takes thrice the CPU
            "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "2",
            "PREFECT_SERVER_UI_API_URL": self.api_url,
            "PREFECT_SERVER_UI_ENABLED": str(self._for_schedule),
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(self._scratch / "ui"),
        }
        if not self._for_schedule:
            settings |= {f"PREFECT_SERVER_SERVICES_{name}_ENABLED": "false" for name in _ONLY_FOR_A_SCHEDULE}
        command = f"server start --host {HOST} --port {self._port} --analytics-off --log-level ERROR"
        with self._log.open("wb") as log:
            self._process = start_child("server_process", settings, command.split(), log)

    def wait_until_up(self) -> None:
        tried, deadline = 1, time.monotonic() + START_SECONDS
        user, _, password = self.credentials.partition(":")
        with httpx.Client(auth=(user, password), trust_env=False, timeout=ANSWER_SECONDS) as client:
            while not self._answers(client):
                interrupts.heed()
                if time.monotonic() > deadline:
                    raise OSError(f"Prefect's server did not start within {START_SECONDS} s.")
                if self._process.poll() is None:
                    time.sleep(POLL_SECONDS)
                    continue
                is_taken = _is_taken(self._port)  # another program may have been quicker
                if self._wanted_port or not is_taken or tried == PORTS_TRIED:
                    cause = f"Port {self._port} is in use." if is_taken else self._last_words()
                    raise OSError(f"Prefect's server did not start. {cause}")
                tried += 1
                self._start()
        if self._is_new:
            self._keep_template()
        self.is_used = True

    def _answers(self, client: httpx.Client) -> bool:
        """To the password, so that another server on that port is not taken for ours."""
        with suppress(httpx.HTTPError):
            return client.post(f"{self.api_url}/flows/count").text == "0"
        return False

    def _last_words(self) -> str:
        return "".join(self._log.read_text(encoding="utf-8", errors="replace").strip().splitlines()[-1:])

    def _keep_template(self) -> None:
        draft = self._template.with_suffix(f".{os.getpid()}")
        with suppress(OSError, sqlite3.Error):  # without a cache folder every start is merely slower
            draft.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._database)) as source, closing(sqlite3.connect(draft)) as copy:
                source.backup(copy)
            draft.replace(self._template)

    def close(self) -> None:
        if self._process.poll() is None:
            kill_tree(self._process.pid)
            self._process.communicate()
        discard(self._scratch)  # Windows frees a killed server's files only after a moment


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def _is_taken(port: int) -> bool:
    with suppress(OSError), socket.create_server((HOST, port)):
        return False
    return True
