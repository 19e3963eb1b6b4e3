"""Progress on standard error: a bar on a terminal, a few plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from reportgen.problems.pace import duration

LINE_SECONDS = 10
EARLIEST_ESTIMATE = 0.01  # of the work; before that, starting up is most of the time


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def show(result: str) -> None:
    """On standard output. A reader that has gone, as `| head` does, must not stop the work that follows."""
    with suppress(OSError):
        print(result, flush=True)


@contextmanager
def progress(total: float) -> Iterator[Callable[[float, float, str, str, bool], None]]:
    """Yields `advance`. `replayed` is the part of the work `done` that took no time."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    started = time.monotonic()
    last_line = -float(LINE_SECONDS)
    columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task("starting", total=total)

    def advance(done: float, replayed: float, state: str, best: str, is_predictable: bool) -> None:
        nonlocal last_line
        elapsed, text = time.monotonic() - started, state
        if is_predictable and replayed + EARLIEST_ESTIMATE * total < done < total:
            text += f", about {duration(elapsed * (total - done) / (done - replayed))} left"
        bar.update(task, completed=done, description="\n".join(filter(None, [text, best])))
        if not sys.stderr.isatty() and done and (done >= total or elapsed - last_line >= LINE_SECONDS):
            say(f"{min(1, done / total):4.0%}  {'; '.join(filter(None, [text, best]))}")
            last_line = elapsed

    if sys.stderr.isatty():
        with bar:
            yield advance
    else:
        yield advance
