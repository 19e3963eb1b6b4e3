"""The command `explain`."""

import dataclasses
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from reportgen.core.runs import Names
from reportgen.store.folder import Folder

from .outcome import print_answers, report_failures
from .progress import say, show


def explain_logs(args: Namespace) -> int:
    from reportgen.core.fields import Fields
    from reportgen.core.names import digest
    from reportgen.pipeline.constraining import ConstraintFunction
    from reportgen.pipeline.identity import code_identity
    from reportgen.pipeline.importing import Import
    from reportgen.pipeline.recorded import understood
    from reportgen.pipeline.simulating import Simulation
    from reportgen.pipeline.update import add_recordings
    from reportgen.pipeline.upgrade import check_writable
    from reportgen.problems.code import gather_code, load
    from reportgen.problems.constrained import constraints_alone
    from reportgen.problems.own import OwnObjective
    from reportgen.read.orders import as_logged
    from reportgen.study.load import ANALYSIS_KEYS, read_analysis

    from .asking import LogReader, options_in

    given = {key: value for key, value in vars(args).items() if value is not None}
    settings = read_analysis(Fields({key: given[key] for key in ANALYSIS_KEYS if key in given}, "explain"))
    options = options_in(args)
    changes: list[str] = []

    def tell_change(message: str) -> None:
        changes.append(message)
        say(message)

    how, folder = Import(settings, "", args.on_clash, say=tell_change), Folder(args.out.resolve())
    limits, limits_key, simulation = None, [], None
    if args.constraint_function:
        code = gather_code(args.constraint_function, Path.cwd())
        limits, limits_key = load(code), [code_identity(code)]
        constrain = ConstraintFunction(
            lambda recording: constraints_alone(
                as_logged(limits, recording), recording.variables, args.vectorised
            ),
            options.constraint_names,
            lambda message: say(f"Warning: {message}"),
        )
        how = dataclasses.replace(how, constrain=constrain)
        options = dataclasses.replace(options, constraint_names=())  # they name the function's values
    if args.objective:
        code = gather_code(args.objective, Path.cwd())
        function = load(code)
        simulation = Simulation(
            lambda recording, outputs: OwnObjective(
                as_logged(function, recording),
                recording.variables,
                vectorised=args.vectorised,
                constraints=limits and as_logged(limits, recording),
                objectives=len(recording.objectives) or 1,
                outputs=outputs,
            ),
            options.fitness,
            limits is not None,
            settings.extra_evaluations,
        )
        key = digest(code_identity(code) + limits_key)
        how = dataclasses.replace(how, objective=simulation.objective, objective_key=key)
    check_writable(folder)
    reader = LogReader(args, options)
    if args.follow:
        from .following import follow

        return follow(reader, folder, how)
    recordings = reader.read()
    how = dataclasses.replace(how, command=reader.command)
    if how.constrain:
        say("Evaluating the constraint function on the recorded solutions.")
        recordings = list(map(how.constrain, recordings))
    if simulation:
        recordings = list(map(simulation.completed, recordings))
    show(understood(recordings))

    def tell(computed: Sequence[Names]) -> None:
        if not computed and not changes:
            say("These runs are already in the report.")
        print_answers(folder, [(each.algorithm, each.problem) for each in recordings])

    outcome = add_recordings(recordings, folder, how, say, tell=tell)
    print(f"\nThe site is at {folder.site / 'index.html'}")
    return report_failures(outcome.failures, folder)
