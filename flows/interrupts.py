"""Hearing Ctrl-C and SIGTERM, whatever code they land in.

Finalisers and some libraries drop a KeyboardInterrupt, so it is repeated until it arrives. Others, DuckDB
among them, raise their own error in its place, so `was_heard` tells, and not the exception.
"""

import _thread
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

REPEAT_SECONDS = 0.5
_was_heard = _is_repeat = _has_arrived = False


def listen() -> None:
    signal.signal(signal.SIGTERM, _interrupt)
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # a shell's background job stays deaf
        signal.signal(signal.SIGINT, _interrupt)
    sys.unraisablehook = _pass_over_interrupts


def was_heard() -> bool:
    return _was_heard


@contextmanager
def ends_here() -> Iterator[None]:
    """An interrupt leaves the block, and goes no further."""
    global _has_arrived
    try:
        yield
    except BaseException as error:
        if not (_was_heard or isinstance(error, KeyboardInterrupt)):
            raise
    finally:
        _has_arrived = _was_heard


def _interrupt(number: int, frame: object) -> None:
    global _was_heard, _is_repeat
    is_repeat, _is_repeat = _is_repeat, False
    if is_repeat and (_has_arrived or sys.exception()):  # leave the cleaning up alone
        return
    if not _was_heard:
        _was_heard = True
        _thread.start_new_thread(_repeat, (signal.Signals(number),))  # `threading` would wait on locks
    raise KeyboardInterrupt


def _repeat(number: signal.Signals) -> None:
    global _is_repeat
    while not _has_arrived:
        time.sleep(REPEAT_SECONDS)
        _is_repeat = True
        _thread.interrupt_main(number)


def _pass_over_interrupts(unraisable: "sys.UnraisableHookArgs") -> None:
    if not isinstance(unraisable.exc_value, KeyboardInterrupt):
        sys.__unraisablehook__(unraisable)
