"""Child processes that never outlive the command, however it ends."""

import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from reportgen.core.processes import NEW_PROCESS_GROUP, kill_descendants

PARENT = "REPORTGEN_PARENT_PID"
_SWEEP = "import shutil, sys, time; time.sleep(1); shutil.rmtree(sys.argv[1], ignore_errors=True)"


def start_child(
    module: str, environment: Mapping[str, str], arguments: Sequence[str] = (), log: IO[bytes] | None = None
) -> "subprocess.Popen[bytes]":
    """In a session of its own, so that Ctrl-C reaches only the parent, which then ends it."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"reportgen.flows.{module}", *arguments],
        env={**os.environ, **environment, PARENT: str(os.getpid())},
        stdin=subprocess.PIPE,
        stdout=log or subprocess.PIPE,
        stderr=log,
        start_new_session=True,
        creationflags=NEW_PROCESS_GROUP if sys.platform == "win32" else 0,
    )


def _remove_own(scratch: str) -> None:
    """Windows keeps what this process has open, so there another one removes it a moment later."""
    shutil.rmtree(scratch, ignore_errors=True)
    if Path(scratch).exists():
        nowhere = subprocess.DEVNULL
        with suppress(OSError):
            command = [sys.executable, "-I", "-c", _SWEEP, scratch]
            subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)


def die_with_parent(scratch: str | None = None) -> None:
    """Watch the process that the environment names, and on its death remove `scratch` and follow it."""

    def watch(pid: int) -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        kill_descendants()
        if scratch:
            _remove_own(scratch)
        psutil.Process().kill()

    if PARENT in os.environ:
        threading.Thread(target=watch, args=(int(os.environ[PARENT]),), daemon=True).start()
