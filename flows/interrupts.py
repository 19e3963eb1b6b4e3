"""Hearing Ctrl-C and SIGTERM, whatever code they land in."""

import _thread
import signal
import sys
import threading
from typing import NoReturn

AGAIN_SECONDS = 0.01
_heard: list[int] = []


def listen() -> None:
    signal.signal(signal.SIGTERM, _interrupt)
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # a shell's background job stays deaf
        signal.signal(signal.SIGINT, _interrupt)
    sys.unraisablehook = _repeat_if_dropped


def was_heard() -> bool:
    """The exception is no guide: DuckDB, and any compiled module as it loads, raise their own instead."""
    return bool(_heard)


def _interrupt(number: int, frame: object) -> NoReturn:
    _heard.append(number)
    raise KeyboardInterrupt


def _repeat_if_dropped(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops what a finaliser or a collector's callback raises."""
    if _heard and isinstance(unraisable.exc_value, KeyboardInterrupt):
        threading.Timer(AGAIN_SECONDS, _thread.interrupt_main, _heard[-1:]).start()
    else:
        sys.__unraisablehook__(unraisable)
