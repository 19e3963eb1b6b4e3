"""A worker process: takes steps from standard input, and answers on standard output."""

import traceback
from collections.abc import Sequence
from contextlib import suppress

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.study import ProblemSpec
from reportgen.problems.outcome import Receive
from reportgen.problems.supervised import Helpers

from .channel import Hangup, parents_channel
from .startup import collect_seldom


def serve() -> None:
    """A step is answered by None or its failure. Before that it may send lists of batches to evaluate."""
    channel = parents_channel()
    collect_seldom()

    import sklearn.svm  # noqa: F401 (the analysis needs it, and until the server is up there is time to spare)

    from reportgen.pipeline.jobs import do_step

    def spread(problem: ProblemSpec, batches: Sequence[Floats], receive: Receive) -> None:
        channel.send(list(batches))
        answers = iter(channel.receive, None)
        try:
            for index, outcome in answers:
                receive(index, outcome)
        finally:
            list(answers)  # none may be taken for the next step

    for job, piece, cores, isolate in channel:
        failure: Exception | None = None
        try:
            do_step(job, piece, Helpers(spread, cores, isolate))
        except (InputError, OSError) as error:
            failure = error
        except Exception as error:
            failure = RuntimeError("".join(traceback.format_exception(error, limit=-3)).strip())
        channel.send(failure)


if __name__ == "__main__":
    with suppress(Hangup):  # the parent was killed during a step
        serve()
