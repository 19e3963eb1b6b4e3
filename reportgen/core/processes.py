"""Running a program, and ending a process together with all that it started."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

NEW_PROCESS_GROUP = 0x200  # Windows has no sessions, and keeps Ctrl-C from such a group
# Windows has no signals: a crash is an exit status from 0xC0000000 up.
_FIRST_CRASH = 0xC0000000
_CRASHES = {0xC0000005: "access violation", 0xC00000FD: "stack overflow", 0xC0000409: "aborted"}
_GONE = (psutil.NoSuchProcess, psutil.AccessDenied)  # Windows denies access to one that is already ending
_ENDING = threading.Lock()  # held for good once this process is ending, so that no program starts or "fails"


def ending(status: int) -> tuple[str, bool]:
    """An exit status in words, and whether the process was killed from outside."""
    if status >= _FIRST_CRASH:
        return f"crashed with 0x{status:X} ({_CRASHES.get(status, 'unknown')})", False
    if status >= 0:
        return f"exited with status {status}", False
    name = next((each.name for each in signal.Signals if each == -status), f"signal {-status}")
    if name == "SIGKILL":
        return "was killed (SIGKILL), as happens when memory runs out", True
    if name == "SIGTERM":
        return "was told to end (SIGTERM)", True
    return f"crashed with {name} ({(signal.strsignal(-status) or 'unknown').lower()})", False


def run_program(
    words: Sequence[str], folder: Path, stdout: IO[bytes], stderr: IO[bytes], time_limit: float | None
) -> int | None:
    """Its exit status, or None if it was stopped at the limit. What it leaves running is ended too."""
    with _ENDING:
        process = subprocess.Popen(
            words,
            cwd=folder,
            env={**os.environ, "PWD": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            process_group=None if sys.platform == "win32" else 0,
            creationflags=NEW_PROCESS_GROUP if sys.platform == "win32" else 0,
        )
    is_late = threading.Event()

    def expire() -> None:
        is_late.set()
        kill_tree(process.pid)

    timer = threading.Timer(time_limit, expire) if time_limit else None  # a wait with a limit would poll
    try:
        if timer:
            timer.start()
        process.wait()
    finally:
        if timer:
            timer.cancel()
        if process.poll() is None:
            kill_tree(process.pid)
            process.wait()
        elif is_late.is_set() and timer:
            timer.join()
        elif sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    with _ENDING:
        return None if is_late.is_set() else process.returncode


def kill_tree(pid: int) -> None:
    """The process, its descendants, and orphans in a group or session that it leads, or led until now."""
    _kill_family(pid, spared=None)


def kill_descendants() -> None:
    """For a process that is about to end."""
    _ENDING.acquire()
    _kill_family(os.getpid(), spared=os.getpid())


def _kill_family(pid: int, spared: int | None) -> None:
    """All are stopped first, so that none starts another between being listed and being killed."""
    found: dict[int, psutil.Process] = {}
    try:
        while new := [each for each in _family(pid) if each.pid != spared and each.pid not in found]:
            for process in new:
                found[process.pid] = process
                with suppress(*_GONE):
                    process.suspend()
    finally:
        _kill(reversed(found.values()))


def _kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(*_GONE):
            process.kill()


def _family(pid: int) -> list[psutil.Process]:
    family: dict[int, psutil.Process] = {}
    for root in (pid, *_led_by(pid)):
        if root not in family:
            with suppress(*_GONE):
                process = family[root] = psutil.Process(root)
                family |= {child.pid: child for child in process.children(recursive=True)}
    return list(family.values())


def _led_by(leader: int) -> list[int]:
    members: list[int] = []
    if sys.platform != "win32":
        for pid in filter(None, psutil.pids()):  # 0 would mean this process
            with suppress(OSError):
                if leader in (os.getpgid(pid), os.getsid(pid)):
                    members.append(pid)
    return members
