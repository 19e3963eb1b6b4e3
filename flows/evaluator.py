"""An evaluator process: calls the user's code, so that a hang or a crash there takes nothing else with it."""

from contextlib import suppress

from reportgen.core.errors import ObjectiveError
from reportgen.core.objective import Objective
from reportgen.core.study import ProblemSpec
from reportgen.problems.build import build_objective
from reportgen.problems.code import load
from reportgen.problems.outcome import attempt

from .channel import Hangup, parents_channel


def serve() -> None:
    """A problem is answered by None or its error, and each batch after it by an outcome."""
    channel = parents_channel()
    objectives: dict[str, Objective] = {}
    name = ""
    for request in channel:
        if not isinstance(request, ProblemSpec):
            channel.send(attempt(objectives[name], request))
            continue
        name = request.name
        try:
            if request.code and not request.command:
                load(request.code)  # puts its modules back, if another problem's took their place
            objectives[name] = objectives.get(name) or build_objective(request)
            channel.send(None)
        except ObjectiveError as error:
            channel.send(error)


if __name__ == "__main__":
    with suppress(Hangup):  # the parent was killed during a call
        serve()
