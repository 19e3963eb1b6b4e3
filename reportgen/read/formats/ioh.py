"""IOHprofiler's logs: a JSON or .info index for each function, and a .dat file for each dimension."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.runs import Benchmark
from reportgen.core.words import count
from reportgen.read.formats.base import Format
from reportgen.read.limits import check_size, check_variables
from reportgen.read.logs import Log, Trace
from reportgen.read.parsing.info import data_files, read_info
from reportgen.read.parsing.matrices import parse_lines
from reportgen.read.phrases import were

_OLD_NAMES = {"function evaluation": "evaluations", "current f(x)": "raw_y"}
# In the order of their numbers. For these, raw_y is the gap to the optimum.
_BBOB_NAMES = (
    "sphere", "ellipsoid", "rastrigin", "buecherastrigin", "linearslope", "attractivesector", "stepellipsoid",
    "rosenbrock", "rosenbrockrotated", "ellipsoidrotated", "discus", "bentcigar", "sharpridge",
    "differentpowers", "rastriginrotated", "weierstrass", "schaffers10", "schaffers1000",
    "griewankrosenbrock", "schwefel", "gallagher101", "gallagher21", "katsuura", "lunacekbirastrigin",
)  # fmt: skip
_BBOB = {(str(number), name): number for number, name in enumerate(_BBOB_NAMES, 1)}
_BOX = 5.0  # the SBOX suite allows nothing beyond it


def _is_index(path: Path) -> bool:
    return path.name.startswith("IOHprofiler") and path.suffix in (".json", ".info")


def _recognises(path: Path, options: ReadOptions) -> bool:
    return path.name.startswith("IOHprofiler") and path.suffix in (".json", ".info", ".dat")


def _data_files(index: Path) -> list[Path]:
    if index.suffix == ".info":
        return data_files(index, "IOHprofiler")
    return [index.parent / scenario["path"] for scenario in _index(index)["scenarios"]]


def _read(path: Path, options: ReadOptions) -> list[Log]:
    if path.suffix == ".dat":
        raise InputError(
            f"{path.name} does not give its runs' algorithm, instance and direction. Give the folder "
            "that holds its IOHprofiler JSON or .info file, which the logger writes when it is closed."
        )
    logs: list[Log] = []
    for index in _old_indexes(path) if path.suffix == ".info" else [_index(path)]:
        runs = [(scenario, _traces(path, scenario)) for scenario in index["scenarios"]]
        runs = [_as_sampled(*run) if _is_sampled(run[1]) else run for run in runs]
        verdicts = {_is_backwards(index["maximise"], traces, scenario["best"]) for scenario, traces in runs}
        if verdicts >= {True, False}:
            # One logger files functions of two suites that share an id under the first one's direction.
            raise InputError(
                f"{path.name} (from IOHprofiler) lists the worst fitness of some runs as their best, so it "
                "seems to mix functions of different suites. Log each suite to its own folder."
            )
        index["inverted"] = True in verdicts
        index["maximise"] ^= index["inverted"]
        logs += [log for scenario, traces in runs for log in _scenario_logs(path, index, scenario, traces)]
    return logs


def _is_sampled(traces: list[Trace]) -> bool:
    """Logged only at set evaluations, as by the triggers Each and At, and so without most improvements."""
    counts = [trace.evaluations for trace in traces if trace.evaluations is not None and len(trace.x)]
    is_shared = len(counts) > 1 and all(np.array_equal(each, counts[0]) for each in counts)
    return any(each[0] > 1 for each in counts) or (is_shared and 2 < len(counts[0]) < counts[0][-1])


def _as_sampled(scenario: dict[str, Any], traces: list[Trace]) -> tuple[dict[str, Any], list[Trace]]:
    """The index's best is then only the last improvement that was logged, and it omits a run without one."""
    listed: list[Trace] = []
    others: list[Trace] = []
    best = scenario["best"]
    for trace in traces:
        is_next = len(listed) < len(best) and np.isclose(trace.fitness, best[len(listed)], 1e-9, 1e-9).any()
        (listed if is_next else others).append(trace)
    return {**scenario, "best": []}, [*listed, *others]


def _old_indexes(path: Path) -> Iterator[dict[str, Any]]:
    for entry in read_info(path, "IOHprofiler"):
        fields, complete = entry.fields, entry.data.with_suffix(".cdat")
        data = complete if complete.is_file() and complete.stat().st_size else entry.data
        scenario = {"path": data.absolute(), "dimension": entry.dimension, "instances": entry.instances}
        # The first versions state no direction, and maximised everything but BBOB.
        stated = fields.get("maximization", "F" if fields.get("suite") == "BBOB" else "T")
        yield {
            "algorithm": fields.get("algId") or "algorithm_name",
            "function": fields.get("funcName") or f"f{fields.get('funcId', '')}",
            "id": fields.get("funcId"),
            "maximise": stated.upper().startswith("T"),
            "scenarios": [{**scenario, "best": []}],
        }


def _repaired(text: str) -> str:
    """The logger escapes nothing in the algorithm's name and info, and writes C++'s nan and inf."""
    text = re.sub(r"(?<=[ \[])-?(nan|inf)(?=[,\]}])", "NaN", text)
    try:
        json.loads(text)
    except ValueError:
        return re.sub(
            r'(?s)"algorithm": \{"name": "(.*?)", "info": ".*?"\},(?=\s*\n\t")',
            lambda found: f'"algorithm": {json.dumps({"name": found[1]})},',
            text,
            count=1,
        )
    return text


def _index(path: Path) -> dict[str, Any]:
    try:
        index = json.loads(_repaired(path.read_text("utf-8-sig")))
        return {
            "algorithm": str(index["algorithm"]["name"]),
            "function": str(index["function_name"]),
            "id": str(index.get("function_id")),
            "maximise": bool(index["maximization"]),
            "scenarios": [
                {
                    "path": str(scenario["path"]),
                    "dimension": int(scenario["dimension"]),
                    "instances": [int(run["instance"]) for run in scenario["runs"]],
                    "best": [float(run["best"]["y"]) for run in scenario["runs"]],
                }
                for scenario in index["scenarios"]
            ],
        }
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise InputError(
            f"{path.name} is not a whole IOHprofiler index ({error}). Close the logger before reading."
        ) from None


def _blocks(path: Path) -> Iterator[tuple[list[str], Floats]]:
    """Each run's column names and rows; the header is repeated before every run."""
    header: list[str] = []
    lines: list[str] = []
    first = 1
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            if not line.startswith(("evaluations", '"function evaluation"')):
                lines.append(line.replace("None", "nan"))
                continue
            if header:
                yield header, parse_lines(lines, path.name, first, len(header))
            header = [_OLD_NAMES.get(a, a or b) for a, b in re.findall(r'"([^"]*)"|(\S+)', line)]
            lines, first = [], number + 1
            check_size(path.name, number, len(header))
    if header:
        yield header, parse_lines(lines, path.name, first, len(header))


def _traces(path: Path, scenario: dict[str, Any]) -> list[Trace]:
    data, instances = path.parent / scenario["path"], scenario["instances"]
    check_variables(data.name, scenario["dimension"])
    if not data.is_file():
        raise InputError(
            f"{path.name} refers to {scenario['path']}, which is missing. Copy the whole folder."
        )
    titles = tuple(f"x{number}" for number in range(scenario["dimension"]))
    blocks = list(_blocks(data))
    titles = titles if all(set(titles) <= set(header) for header, _ in blocks) else ()
    traces = [_trace(data, header, rows, titles) for header, rows in blocks]
    if len(traces) < len(instances):
        raise InputError(
            f"{data.name} holds {count(len(traces), 'run')}, but {path.name} lists {len(instances)}. "
            "Copy the whole folder once the logger is closed."
        )
    return traces


def _scenario_logs(
    path: Path, index: dict[str, Any], scenario: dict[str, Any], traces: list[Trace]
) -> Iterator[Log]:
    data, instances = path.parent / scenario["path"], scenario["instances"]
    titles = tuple(f"x{number}" for number in range(traces[0].x.shape[1] if traces else 0))
    notes = ["This is an IOHprofiler log: raw_y gives the fitness, and the variables count from x0."]
    if not titles:
        notes = ["This is an IOHprofiler log of raw_y. For positions, give the logger store_positions=True."]
    if index["inverted"]:
        notes.append("The problem was inverted, but raw_y is not, so it keeps its original direction.")
    notes += _mark_rejected(index["maximise"], traces, scenario["best"])
    if extra := len(traces) - len(instances):
        kind = "unindexed run" if _is_sampled(traces) else "unfinished run"
        notes.append(f"{count(extra, kind)} {were(extra)} left out.")
    by_instance: dict[int, list[Trace]] = defaultdict(list)
    for instance, trace in zip(instances, traces, strict=False):
        by_instance[instance].append(trace)
    if len(by_instance) > 1:
        notes.append("Each instance has its own optimum, so each was taken as a separate problem.")
    for instance, runs in by_instance.items():
        log = Log(
            data.name,
            titles,
            runs,
            path=path,
            algorithm=None if index["algorithm"] == "algorithm_name" else index["algorithm"],
            problem=f"{index['function']}-d{scenario['dimension']}-i{instance}",
            maximise=index["maximise"],
            fitness_name="raw_y",
            tool="IOHprofiler",
            notes=list(notes),
            data=None if titles else "curve",
            benchmark=_benchmark(index, scenario["dimension"], traces),
        )
        _settle_coverage(log)
        yield log


def _benchmark(index: dict[str, Any], dimension: int, traces: list[Trace]) -> Benchmark:
    number = None if index["maximise"] else _BBOB.get((index["id"], index["function"].lower()))
    is_gap = number is not None and not any((trace.fitness < -1e-8).any() for trace in traces)
    return Benchmark(dimension=dimension, optimum=0.0 if is_gap else None, bbob_function=number)


def _is_backwards(maximise: bool, traces: list[Trace], best: list[float]) -> bool | None:
    """Whether the index lists each run's worst fitness as its best; None where the runs cannot tell."""
    sign = -1 if maximise else 1
    if not maximise and any((np.abs(trace.x) > _BOX).any() for trace in traces):
        # In the SBOX suite, the only solution within bounds may well have the worst raw_y.
        traces = [
            Trace(trace.x, trace.fitness[(np.abs(trace.x) <= _BOX).all(axis=1)], violation=trace.violation)
            for trace in traces
        ]
    ends = [
        (np.isclose(sign * value, cost.max(), 1e-9), np.isclose(sign * value, cost.min(), 1e-9))
        for trace, value in zip(traces, best, strict=False)
        if len(cost := sign * trace.fitness) and (trace.violation is None or not trace.violation.any())
    ]
    telling = [worst for worst, first in ends if not (worst and first)]
    return all(telling) if telling else None


def _mark_rejected(maximise: bool, traces: list[Trace], best: list[float]) -> list[str]:
    """raw_y leaves out penalties, so a row that beats the index's best broke a constraint."""
    if any(trace.violation is not None for trace in traces):
        return ['A solution is infeasible where its "violation" is above 0.']
    sign = -1 if maximise else 1
    rejected = [
        (trace, (sign * trace.fitness < sign * value) & ~np.isclose(trace.fitness, value))
        for trace, value in zip(traces, best, strict=False)
    ]
    if not any(rows.any() for _, rows in rejected):
        return []
    if all((np.abs(trace.x[rows]) > _BOX).any(axis=1).all() for trace, rows in rejected):
        for trace in traces:
            trace.violation = np.maximum(np.abs(trace.x) - _BOX, 0).sum(axis=1)
        return ["Solutions outside -5 to 5 were taken as infeasible, as the SBOX suite takes them."]
    for trace, rows in rejected:
        trace.violation = rows.astype(np.float64)
    return [
        "Solutions that beat the best in IOHprofiler's index were taken as infeasible. Others may be too: "
        "log additional_properties=[ioh.logger.property.VIOLATION] to tell."
    ]


def _trace(data: Path, header: list[str], rows: Floats, titles: tuple[str, ...]) -> Trace:
    if "raw_y" not in header:
        raise InputError(f"{data.name} has no raw_y column. Log again with ioh.logger.Analyzer.")
    x = np.ascontiguousarray(rows[:, [header.index(title) for title in titles]])
    violation = np.maximum(rows[:, header.index("violation")], 0) if "violation" in header else None
    return Trace(x, rows[:, header.index("raw_y")].copy(), evaluations=rows[:, 0].copy(), violation=violation)


def _settle_coverage(log: Log) -> None:
    steps = (t.evaluations is not None and (np.diff(t.evaluations) == 1).all() for t in log.traces)
    if log.names and all(steps):
        log.coverage = "full"
        return
    # The logger adds each run's last evaluation, and other triggers add more, whether or not they improved.
    log.coverage = "improvements"
    dropped = 0
    for trace in log.traces:
        if trace.evaluations is not None and len(trace.x) and 0 < trace.evaluations[-1] < 1e18:
            trace.budget = int(trace.evaluations[-1])
        cost = np.nan_to_num(-trace.fitness if log.maximise else trace.fitness, nan=np.inf)
        if trace.violation is not None:
            # Infeasible rows stay only until the first feasible one.
            cost = np.where(trace.violation > 0, np.inf, cost)
        # Ties stay, since rounding to ten decimals hides small gains; but not the closing row's.
        keep = cost <= np.minimum.accumulate(cost)
        if len(cost) > 1:
            keep[-1] = cost[-1] < cost[:-1].min()
        dropped += int((~keep).sum())
        trace.keep(keep)
    if dropped:
        log.notes.append(f"{count(dropped, 'row')} that brought no improvement {were(dropped)} left out.")
    if log.names:
        log.notes.append("To log every evaluation, give the logger triggers=[ioh.logger.trigger.ALWAYS].")


FORMAT = Format(recognises=_recognises, read=_read, leads=_is_index, parts=_data_files)
