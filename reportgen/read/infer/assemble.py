"""Turns logs of any format into one Recording for each pair."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from reportgen.core.arrays import Ints
from reportgen.core.constraints import in_order, stated
from reportgen.core.errors import InputError
from reportgen.core.goals import Goal
from reportgen.core.names import digest
from reportgen.core.outputs import from_texts
from reportgen.core.read_options import ReadOptions
from reportgen.core.reading import Reading
from reportgen.core.runs import Data, Origin, Recording, Run
from reportgen.core.variables import read_variations
from reportgen.core.words import count
from reportgen.read import names
from reportgen.read.infer.baselines import decide_baseline
from reportgen.read.infer.constraints import align_constraints
from reportgen.read.infer.costs import copy_setting, decide_cost
from reportgen.read.infer.curves import keep_best_of_generations
from reportgen.read.infer.direction import decide_direction, is_sorted
from reportgen.read.infer.directions import are_sorted, decide_goals, is_final_set
from reportgen.read.infer.evidence import stated_columns
from reportgen.read.infer.generations import decide_coverage, number_generations
from reportgen.read.infer.kinds import align, decide_variables
from reportgen.read.infer.learning_curves import with_side_curves
from reportgen.read.infer.pairs import group_pairs
from reportgen.read.infer.permutations import decide_permutation
from reportgen.read.infer.rounds import joined_rounds
from reportgen.read.logs import Log, Trace
from reportgen.read.objectives import asked_directions, state_objectives
from reportgen.read.phrases import quoted, shortlist, were
from reportgen.read.tools import lookup
from reportgen.read.variations import with_variations

_DEPTHS: dict[Data | None, int] = {"curve": -1, "final_results": -2}  # any other log tells more


def assemble(logs: Sequence[Log], options: ReadOptions, shared_notes: Sequence[str] = ()) -> list[Recording]:
    known = list(dict.fromkeys(name for log in logs for name in log.names))
    for flag, given in (("--log", options.log), ("--linear", options.linear), ("--choices", options.choices)):
        for name in given:
            lookup.find(name, known, f"The list of variables in {logs[0].source}", flag)
    variations = {
        lookup.find(name, known, f"The list of variables in {logs[0].source}", "--variation"): variation
        for name, variation in read_variations(options.variation).items()
    }
    logs = with_side_curves(logs)
    depth = max(map(_depth, logs), default=0)
    if summaries := [log for log in logs if _depth(log) < depth]:
        # Beside a log, a curve or a table of results is only its summary.
        files = dict.fromkeys(log.source for log in summaries)
        shared_notes = [
            *shared_notes,
            f"{shortlist(files, 6)} held no settings and {were(len(files))} skipped.",
        ]
        logs = [log for log in logs if _depth(log) == depth]
    pairs = group_pairs(joined_rounds(logs, options), options)
    # One measure is better one way, even where a rival's curve strays the other.
    rivals: dict[tuple[str, str], list[Log]] = defaultdict(list)
    for (_, problem), members in pairs.items():
        rivals[problem, members[0].fitness_name] += [log for log in members if log.data == "curve"]
    recordings = []
    for (algorithm, problem), members in pairs.items():
        where = shortlist(dict.fromkeys(log.source for log in members), 4)
        if len(pairs) > 1:
            where += f" ({algorithm} on {problem})"
        curves = rivals[problem, members[0].fitness_name]
        recording = _recording(algorithm, problem, members, curves, options, where)
        recording = with_variations(recording, variations)
        recordings.append(replace(recording, notes=(*recording.notes, *shared_notes)))
    return recordings


def _depth(log: Log) -> int:
    """A benchmark's curve is a run of its own, and no summary of another file."""
    return 0 if log.benchmark else _DEPTHS.get(log.data, 0)


def _recording(
    algorithm: str, problem: str, logs: list[Log], curves: list[Log], options: ReadOptions, where: str
) -> Recording:
    _align_objectives(logs, where)
    if len({names.key(log.fitness_name) for log in logs}) > 1:
        called = shortlist(dict.fromkeys(log.fitness_name for log in logs))
        raise InputError(
            f"{where}: the fitness is called {called}, so these may not be runs of one problem. Give the "
            "columns one name, or give --files problems."
        )
    for log in logs:
        copy_setting(log, options)
    titles = align(logs)
    about_order: list[str] = []
    if places := decide_permutation(logs, titles, options, where, about_order):
        titles = tuple(variable.name for variable in places)
        for log in logs:
            log.notes = [note for note in log.notes if note not in log.variable_notes]
    notes = [*_merged_notes(logs), *about_order]
    failures = _clean(logs, where, notes)
    if logs[0].data != "final_results":  # where two runs may well end alike
        _drop_repeats(logs, notes)
    traces = [trace for log in logs for trace in log.traces]
    goals: tuple[Goal, ...] = ()
    if logs[0].objectives:
        goals, directed = decide_goals(logs, options, where, notes)
        maximise, is_unordered, order = goals[0].maximise, are_sorted(traces), "an objective"
    else:
        direction = decide_direction(
            curves or logs, asked_directions([logs[0].fitness_name], options, where)[0], where
        )
        maximise, directed = direction.maximise, direction.evidence
        # Where a table without settings showed the direction, its own notes say how.
        if not titles and not logs[0].tool and logs[0].maximise is not None and options.maximise is None:
            directed = "evident"
        else:
            notes.append(direction.note)
        is_unordered, order = is_sorted(traces, maximise), "fitness"
    is_unordered &= not options.coverage and not options.population
    if is_unordered:
        notes.append(f"The rows are sorted by {order}, and no column gives the order of time.")
    data = cast(Data | None, options.data) or (logs[0].data if len({log.data for log in logs}) == 1 else None)
    if data is None and goals and not options.population and is_final_set(traces, goals):
        data = "final_set"
        notes.append("Hardly a row beats another in every objective, so they were taken as a final front.")
    # With several objectives no solution is the best of its generation, so no log is taken for a thin one.
    is_full = is_unordered or data in ("design", "final_set") or (bool(goals) and not options.coverage)
    coverage = "full" if is_full else decide_coverage(logs, options, where, notes)
    if data == "curve" and directed != "guessed" and keep_best_of_generations(traces, maximise):
        notes.append("The curve is that of each generation's best row.")
    generations = number_generations(traces, coverage, options, where, notes)
    by_trial = coverage == "full" and not options.population and traces[0].generation is None
    variables = places or decide_variables(logs, titles, coverage == "full", options, where, notes)
    if not places and (constants := _constants(traces, titles)):
        so = "is a constant" if len(constants) == 1 else "are constants"
        notes.append(f"{shortlist(constants)} never changed, and so {so}.")
    result_names = _align_results(logs)
    constrained = any(trace.violation is not None for trace in traces)
    limits = align_constraints(traces, options, where, notes)
    runs = [
        Run(
            number=number,
            generation=generation,
            x=trace.x,
            fitness=trace.fitness,
            violation=np.zeros(len(trace.x)) if constrained and trace.violation is None else trace.violation,
            evaluations=_evaluations(trace, coverage == "full"),
            failed=failures[id(trace)],
            trials=trace.trials.astype(np.int64) if by_trial and trace.trials is not None else None,
            constraints=in_order(trace.constraints, limits),
            objectives=trace.objectives,
            origin=origin,
            trial_names=trace.names if by_trial else None,
            results=trace.results,
            seeds=trace.seeds,
            curves=trace.curves,
            stop=trace.stop,
            budget=trace.budget,
        )
        for number, generation, trace, origin in zip(
            _numbers(traces, notes), generations, traces, _origins(logs, options), strict=True
        )
    ]
    if failed := sum(run.failed for run in runs):
        lacking = "lacked a finite value for some objective" if goals else "gave no finite fitness"
        notes.append(f"{count(failed, 'evaluation')} {lacking} and {were(failed)} counted as failed.")
    if cost := decide_cost(logs, result_names, by_trial and bool(titles), options, where):
        notes.append(f'"{cost}" gives what a trial cost.')
    baseline = (
        decide_baseline(runs, traces, variables, options, where) if by_trial or options.baseline else None
    )
    if baseline:
        of_run = f" of run {baseline[0]}" if len(runs) > 1 else ""
        why = "" if options.baseline else ", as the log marks it; --baseline overrules this"
        notes.append(f"Trial {baseline[1]}{of_run} is the baseline{why}.")
    read_as = {column.name: column for log in logs for column in log.read_as or stated_columns(log)}
    solutions = count(sum(len(run.x) for run in runs), "solution")
    held = (
        count(len(runs), "result") if data == "final_results" else f"{solutions} in {count(len(runs), 'run')}"
    )
    sources = shortlist(dict.fromkeys(log.source for log in logs), 5)
    output_limits, units = from_texts(options.limits, options.units)
    return Recording(
        algorithm=algorithm,
        problem=problem,
        variables=variables,
        runs=tuple(sorted(runs, key=lambda run: run.number)),
        maximise=maximise,
        direction_assumed=directed == "guessed",
        is_unordered=is_unordered,
        settings_known=bool(options.variables)
        or all(log.read_as or log.conditional or log.declared for log in logs),
        coverage=coverage,
        by_trial=by_trial,
        tool=logs[0].tool,
        fitness_name=logs[0].fitness_name,
        notes=(f"{held} came from {sources}.", *notes),
        sources=tuple(dict.fromkeys(log.given for log in logs if log.given)),
        constraint_names=stated(limits),
        objectives=goals,
        booleans=tuple(title for title in titles if any(title in log.booleans for log in logs)),
        data=data,
        result_names=result_names,
        limits=output_limits,
        units=units,
        folds=logs[0].folds if all(log.folds == logs[0].folds for log in logs) else (),
        cost=cost,
        baseline=baseline,
        benchmark=logs[0].benchmark if all(log.benchmark == logs[0].benchmark for log in logs) else None,
        contexts=tuple(title for title in titles if any(title in log.contexts for log in logs)),
        reading=Reading(
            tuple(read_as.values()),
            "stated" if options.data else "evident",
            directed,
            "stated" if options.baseline else "evident",
        ),
    )


def _align_results(logs: Sequence[Log]) -> tuple[str, ...]:
    """Gives every run a column for each result that any has."""
    titles = tuple(dict.fromkeys(name for log in logs for name in log.result_names))
    for log in (log for log in logs if log.result_names != titles):
        for trace in log.traces:
            aligned = np.full((len(trace.x), len(titles)), np.nan)
            if trace.results is not None:
                aligned[:, [titles.index(name) for name in log.result_names]] = trace.results
            trace.results = aligned
    return titles


def _origins(logs: Sequence[Log], options: ReadOptions) -> list[Origin]:
    naming = digest([options.algorithm, options.problem, options.algorithm_column, options.problem_column])
    return [
        Origin(
            file=str(log.file or ""),
            study=f"{log.algorithm or ''}/{log.problem or ''}",
            run=str(place if trace.number is None else trace.number),
            naming=naming,
        )
        for log in logs
        for place, trace in enumerate(log.traces)
    ]


def _align_objectives(logs: Sequence[Log], where: str) -> None:
    """Puts every log's objectives in the first one's order, and fails a row that lacks any of them."""
    first = logs[0]
    wanted = [name.casefold() for name in first.objectives]
    for log in logs:
        own = [name.casefold() for name in log.objectives]
        if sorted(own) != sorted(wanted):
            one, other = (quoted(each.objectives or [each.fitness_name]) for each in (first, log))
            raise InputError(
                f"{where}: some runs optimise {one}, and some {other}, so these may not be runs of one "
                "problem. Read them separately, each with a --problem name of its own."
            )
        places = list(range(len(own))) if own == wanted else [own.index(name) for name in wanted]
        for trace in log.traces:
            if trace.objectives is not None:
                is_whole = np.isfinite(trace.objectives).all(axis=1, keepdims=True)
                trace.set_scores(np.where(is_whole, trace.objectives[:, places], np.nan))
        if own:
            state_objectives(log, first.objectives, [log.directions[place] for place in places])


def _constants(traces: Sequence[Trace], titles: Sequence[str]) -> list[str]:
    """They keep their place in x, on which an objective may rely."""
    first = traces[0].x[0]
    alike = np.flatnonzero(np.all([trace.x[-1] == first for trace in traces], axis=0)).tolist()
    return [titles[j] for j in alike if all((trace.x[:, j] == first[j]).all() for trace in traces)]


def _merged_notes(logs: Sequence[Log]) -> list[str]:
    """What holds for every file is said once; counts, and what holds only for some, name the files."""
    sources: dict[str, list[str]] = defaultdict(list)
    for log in logs:
        for note in dict.fromkeys(log.notes):
            sources[note].append(log.source)
    return [
        note
        if len(logs) == 1 or (len(found) == len(logs) and not note[0].isdigit()) or found[0] in note
        else f"In {'each of ' if len(found) > 1 else ''}{shortlist(found, 4)}: {note}"
        for note, found in sources.items()
    ]


def _clean(logs: Sequence[Log], where: str, notes: list[str]) -> dict[int, int]:
    """Marks failures, drops rows without a position and runs without a result, and counts the failures."""
    failures = {}
    unplaced = hopeless = unknown = 0
    all_failed = all(
        log.failures_are_plain and not any(np.isfinite(trace.fitness).any() for trace in log.traces)
        for log in logs
    )
    for log in logs:
        for trace in log.traces:
            failed = ~np.isfinite(trace.fitness)
            if failed.any():
                trace.fitness = np.where(failed, np.nan, trace.fitness)
            if trace.violation is not None:
                # SciPy and pymoo's CMA-ES give an infeasible solution no fitness, which is no failure.
                failed &= ~(trace.violation > 0)
                if (blank := ~np.isfinite(trace.violation)).any():
                    unknown += int((blank & ~failed).sum())
                    worst = trace.violation[~blank].max(initial=0.0) or 1.0
                    trace.violation = np.where(blank, worst, trace.violation)
            failures[id(trace)] = int(failed.sum())
            placed = ~(np.isnan(trace.x).all(axis=1) | np.isinf(trace.x).any(axis=1))
            if log.names and not placed.all():
                unplaced += int((~placed).sum())
                trace.keep(np.asarray(placed))
        kept = [
            trace
            for trace in log.traces
            if not np.isnan(trace.fitness).all() or (all_failed and len(trace.x))
        ]
        hopeless += len(log.traces) - len(kept)
        log.traces = kept
    if not any(log.traces for log in logs):
        flag = "--objectives" if logs[0].objectives else "--fitness"
        raise InputError(
            f"{where}: no solution has both a position and a finite fitness. Check that the evaluations "
            f"succeeded, and that {flag} and --variables name the right columns."
        )
    if unplaced:
        notes.append(f"{count(unplaced, 'row')} with a blank or infinite position {were(unplaced)} left out.")
    if hopeless:
        notes.append(f"{count(hopeless, 'run')} without any finite fitness {were(hopeless)} left out.")
    if unknown:
        notes.append(
            f"{count(unknown, 'solution')} with no finite violation {were(unknown)} taken as infeasible."
        )
    return failures


def _drop_repeats(logs: Sequence[Log], notes: list[str]) -> None:
    """A run that another file holds too, whole or carried further, counts once."""
    by_start: dict[bytes, list[tuple[Log, Trace]]] = defaultdict(list)
    repeats = set()
    runs = [(log, trace) for log in logs for trace in log.traces]
    for log, trace in sorted(runs, key=lambda run: (-len(run[1].x), -len(run[1].constraints))):
        alike = by_start[trace.x[0].tobytes() + trace.fitness[:1].tobytes()]
        if any(other is not log and _begins(longer, trace) for other, longer in alike):
            repeats.add(id(trace))
        else:
            alike.append((log, trace))
    for log in logs:
        log.traces = [trace for trace in log.traces if id(trace) not in repeats]
    if repeats:
        notes.append(
            f"{count(len(repeats), 'run')} that only repeated another {were(len(repeats))} left out."
        )


def _begins(longer: Trace, shorter: Trace) -> bool:
    rows = len(shorter.x)
    same_fitness = np.array_equal(longer.fitness[:rows], shorter.fitness, equal_nan=True)
    if longer.objectives is not None and shorter.objectives is not None:
        same_fitness = np.array_equal(longer.objectives[:rows], shorter.objectives, equal_nan=True)
    return same_fitness and np.array_equal(longer.x[:rows], shorter.x, equal_nan=True)


def _numbers(traces: Sequence[Trace], notes: list[str]) -> Sequence[int]:
    own = [trace.number for trace in traces if trace.number is not None]
    if len(set(own)) == len(traces):
        return own
    if own:
        notes.append("The log's run numbers do not tell all the runs apart, so they were numbered from 0.")
    return range(len(traces))


def _evaluations(trace: Trace, full: bool) -> Ints | None:
    if trace.evaluations is None or (full and (np.diff(trace.evaluations) == 1).all()):
        return None
    return trace.evaluations.astype(np.int64)
