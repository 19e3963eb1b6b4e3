"""From a problem's description to something that evaluates it."""

from reportgen.core.errors import ObjectiveError
from reportgen.core.objective import Objective
from reportgen.core.study import ProblemSpec
from reportgen.problems.bbob import BbobTorch, OfficialBbob
from reportgen.problems.bits import BitProblem
from reportgen.problems.code import load
from reportgen.problems.command import Program
from reportgen.problems.outputs import Outputs
from reportgen.problems.own import OwnObjective
from reportgen.problems.permutations import OrderProblem


def build_objective(problem: ProblemSpec) -> Objective:
    size, options = len(problem.variables), problem.options
    if problem.code is None:
        if problem.suite == "bits":
            return BitProblem(problem.function, size, options["block"], options["shuffle"])
        if problem.suite == "permutations":
            return OrderProblem(problem.function, size, options["instance"])
        suite = BbobTorch if problem.suite == "bbobtorch" else OfficialBbob
        return suite(int(problem.function), size, problem.instance)
    if problem.suite == "pymoo":
        from reportgen.problems.from_pymoo import PymooObjective

        return PymooObjective(problem.code, options)
    function = Program(problem) if problem.command else load(problem.code)
    if not callable(function):
        raise ObjectiveError(f"{problem.code.reference} is not a function. Name one that takes a solution.")
    return OwnObjective(
        function,
        problem.variables,
        vectorised=options["vectorised"],
        constraints=load(problem.code, options["constraints"]) if "constraints" in options else None,
        choice_values=None if problem.command else options["choices"],
        given_names=problem.constraint_names,
        objectives=len(problem.objectives) or 1,
        outputs=Outputs.of(problem),
    )
