"""Progress on standard error: a bar on a terminal, a few plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

LINE_SECONDS = 10


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@contextmanager
def progress(total: float) -> Iterator[Callable[[float, str], None]]:
    """Yields a function that takes the work just done and a description of the state."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    started = time.monotonic()
    done, last_line = 0.0, -float(LINE_SECONDS)
    columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=Console(stderr=True), transient=True)
    task = bar.add_task("starting", total=total)

    def advance(amount: float, state: str) -> None:
        nonlocal done, last_line
        done, elapsed = done + amount, time.monotonic() - started
        text = f"{state}, about {_duration(elapsed * (total - done) / done)} left" if done < total else state
        bar.update(task, completed=done, description=text)
        if not sys.stderr.isatty() and (done >= total or elapsed - last_line >= LINE_SECONDS):
            say(f"{done / total:4.0%}  {text}")
            last_line = elapsed

    if sys.stderr.isatty():
        with bar:
            yield advance
    else:
        yield advance
