"""A worker process: takes steps from standard input, and answers on standard output."""

import os
import pickle
import sys
import traceback

from .lifeline import die_with_parent


def serve() -> None:
    die_with_parent()
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever the user's objective reads or prints must not touch the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    from importlib import import_module

    from reportgen.core.errors import InputError
    from reportgen.pipeline.jobs import do_step

    # Loaded now, while the parent waits for Prefect's server.
    for module in os.environ["REPORTGEN_PRELOAD"].split():
        import_module(module)
    while requests.peek(1):
        failure: Exception | None = None
        try:
            do_step(*pickle.load(requests))
        except (InputError, OSError) as error:
            failure = error
        except Exception as error:
            failure = RuntimeError("".join(traceback.format_exception(error, limit=-3)).strip())
        sys.stdout.flush()
        pickle.dump(failure, answers)
        answers.flush()


if __name__ == "__main__":
    serve()
