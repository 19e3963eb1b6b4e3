"""Hearing Ctrl-C and SIGTERM, whatever code they land in.

Finalisers and some libraries drop a KeyboardInterrupt, so it is repeated until it arrives. Others, DuckDB
among them, raise their own error in its place, so `was_heard` tells, and not the exception.
"""

import _thread
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

REPEAT_SECONDS = 0.5
PATIENCE_SECONDS = 10  # for a `heed` to come
_is_repeat = _has_arrived = _is_patient = False
_heard = _survived = 0


class _Interrupt(KeyboardInterrupt):
    """Python ends by SIGINT, not our status, once a bare KeyboardInterrupt has left an `exec` of a string."""


def listen() -> None:
    signal.signal(signal.SIGTERM, _interrupt)
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # a shell's background job stays deaf
        signal.signal(signal.SIGINT, _interrupt)
    sys.unraisablehook = _pass_over_interrupts


def was_heard() -> bool:
    return _heard > _survived


def limit_exit(seconds: float) -> None:
    """From then on, whatever Python waits for before it exits is interrupted. The status stays."""
    if sys.platform == "win32":  # where no signal ends a wait for a lock
        return

    def give_up(number: int, frame: object) -> None:
        raise _Interrupt

    def remind(waiting: int) -> None:
        time.sleep(seconds)
        while True:
            signal.pthread_kill(waiting, signal.SIGALRM)
            time.sleep(REPEAT_SECONDS)

    signal.signal(signal.SIGALRM, give_up)
    # Unlike a timer of the system's, a thread ends before Python takes its handlers away.
    threading.Thread(target=remind, args=(threading.get_ident(),), daemon=True).start()


@contextmanager
def ends_here() -> Iterator[None]:
    """An interrupt leaves the block, and goes no further."""
    global _has_arrived
    try:
        yield
    except BaseException as error:
        if not (was_heard() or isinstance(error, KeyboardInterrupt)):
            raise
    finally:
        _has_arrived = was_heard()


@contextmanager
def first_becomes(exception: Callable[[], Exception]) -> Iterator[None]:
    """The first interrupt leaves the block as that exception, and is over. A second is heard as ever.

    The process has work to do afterwards, which a half-imported library would spoil. So the first waits
    until the block calls `heed`.
    """
    global _survived, _is_patient
    _is_patient = True
    try:
        yield
        heed()
    except BaseException:
        if _heard != 1:
            raise
        _survived = 1
        raise exception() from None
    finally:
        _is_patient = False


def heed() -> None:
    if _is_patient and was_heard():
        raise _Interrupt


def take_back_sigterm() -> None:
    """From a flow's own handler, which would not wait."""
    if _is_patient:
        signal.signal(signal.SIGTERM, _interrupt)


def _interrupt(number: int, frame: object) -> None:
    global _heard, _is_repeat
    is_repeat, _is_repeat = _is_repeat, False
    if is_repeat and (_has_arrived or not was_heard() or sys.exception()):  # leave the cleaning up alone
        return
    _heard += not is_repeat
    if not is_repeat and _heard == _survived + 1:
        delay = PATIENCE_SECONDS if _is_patient else REPEAT_SECONDS
        # `threading` would wait on locks.
        _thread.start_new_thread(_repeat, (signal.Signals(number), _survived, delay))
        if _is_patient:
            return
    raise _Interrupt


def _repeat(number: signal.Signals, survived: int, delay: float) -> None:
    global _is_repeat
    time.sleep(delay)
    while not _has_arrived and _survived == survived:
        _is_repeat = True
        _thread.interrupt_main(number)
        time.sleep(REPEAT_SECONDS)


def _pass_over_interrupts(unraisable: "sys.UnraisableHookArgs") -> None:
    if not isinstance(unraisable.exc_value, KeyboardInterrupt):
        sys.__unraisablehook__(unraisable)
