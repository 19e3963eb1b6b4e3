"""Other processes that help with a site. Whatever they leave undone, or fail at, the build does itself.

They are no `multiprocessing` children, which on Windows and macOS would run the user's script again.
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import Any

from reportgen.core.cores import usable_cores
from reportgen.present.cache import source_version


def spare_cores() -> int:
    return usable_cores() - 1


@contextmanager
def helping(count: int, module: str, **arguments: Any) -> Iterator[None]:
    """While this is open, `count` processes call that module's `help_out` with the arguments."""
    order = json.dumps([source_version(), module, arguments]) + "\n"
    is_python = bool(sys.executable) and not getattr(sys, "frozen", False)
    with ExitStack() as stack:
        with suppress(OSError):
            for _ in range(count if is_python else 0):
                process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    env=os.environ | dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    bufsize=0,
                )
                stack.callback(_end, process)
                assert process.stdin
                process.stdin.write(order.encode())
        yield


def _end(process: "subprocess.Popen[bytes]") -> None:
    assert process.stdin
    process.stdin.close()
    process.kill()
    process.wait()


def _serve() -> None:
    wanted, module, arguments = json.loads(sys.stdin.buffer.readline())
    if wanted != source_version():  # the parent found another copy of reportgen
        return
    # First, since on Windows loading a library can hang while a thread reads standard input.
    help_out = import_module(module).help_out
    threading.Thread(target=_follow_parent, daemon=True).start()
    help_out(**arguments)
    os._exit(0)


def _follow_parent() -> None:
    os.read(0, 1)  # returns when the parent's end closes, however the parent ended
    os._exit(0)


if __name__ == "__main__":
    _serve()
