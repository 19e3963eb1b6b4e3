"""Messages between a process and its child, over the child's standard input and output."""

import os
import pickle
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from subprocess import TimeoutExpired
from typing import IO, Any

from reportgen.core.processes import ending, kill_tree
from reportgen.core.threads import one_thread_defaults

from .lifeline import die_with_parent, start_child
from .proxies import restore_proxies

EXIT_SECONDS = 2


class Stopped(Exception):
    """The processes were closed, so there is no point in trying again."""


class Hangup(Exception):
    """The other end has gone."""


class Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def send(self, message: object) -> None:
        with suppress(OSError):  # nobody may be reading what we print
            sys.stdout.flush()
        try:
            self._outgoing.write(pickle.dumps(message))
            self._outgoing.flush()
        except (OSError, ValueError):
            raise Hangup from None

    def receive(self) -> Any:
        try:
            return pickle.load(self._incoming)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise Hangup from None

    def __iter__(self) -> Iterator[Any]:
        with suppress(Hangup):
            while True:
                yield self.receive()


def parents_channel() -> Channel:
    die_with_parent()
    restore_proxies()
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    # Whatever the user's objective reads or prints must not touch the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return channel


class Child(Channel):
    def __init__(self, module: str) -> None:
        self.process = start_child(module, one_thread_defaults())
        assert self.process.stdin and self.process.stdout
        super().__init__(self.process.stdout, self.process.stdin)

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    def end(self) -> None:
        if self.is_alive:
            kill_tree(self.process.pid)
        self.process.wait()
        with suppress(OSError):
            self._outgoing.close()

    def cause_of_death(self) -> tuple[str, bool]:
        """After a hangup: the words, and whether it was killed from outside."""
        with suppress(TimeoutExpired):
            self.process.wait(EXIT_SECONDS)
        self.end()
        return ending(self.process.returncode)


class Children:
    """Processes of one kind, which end together."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._all: list[Child] = []
        self._lock, self.is_closed = threading.Lock(), False

    def start(self) -> Child:
        with self._lock:
            if self.is_closed:
                raise Stopped
            self._all = [*(child for child in self._all if child.is_alive), Child(self._module)]
            return self._all[-1]

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
        for child in self._all:
            child.end()
