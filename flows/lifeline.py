"""Child processes that never outlive the command, however it ends."""

import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress

import psutil

PARENT = "REPORTGEN_PARENT_PID"


def start_child(
    module: str, environment: Mapping[str, str], stderr: int | None = None
) -> "subprocess.Popen[bytes]":
    """In a session of its own, so that Ctrl-C reaches only the parent, which then ends it."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"reportgen.flows.{module}"],
        env={**os.environ, **environment, PARENT: str(os.getpid())},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        start_new_session=True,
    )


def kill_tree(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        for member in (*process.children(recursive=True), process):
            with suppress(psutil.NoSuchProcess):
                member.kill()


def die_with_parent(scratch: str | None = None) -> None:
    """Watch the process that the environment names, and on its death remove `scratch` and follow it."""

    def watch(pid: int) -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        if scratch:
            shutil.rmtree(scratch, ignore_errors=True)
        kill_tree(os.getpid())

    if PARENT in os.environ:
        threading.Thread(target=watch, args=(int(os.environ[PARENT]),), daemon=True).start()
