"""How often a public log, as its author left it, ends in a right answer.

    python benchmarks/public_files.py FOLDER --half seen

FOLDER holds HALF/OWNER+NAME/BASENAME for each line of the truth, which is model-labelled from the script that
wrote the file. Only the documented API is used, so another release's Python can run this too.

The user has no terminal, and pastes at most one command. If the first try is refused, or its answer admits a
guess, the user gives from the truth just those options whose flags the message names, and tries once more.

- False: the answer takes as the fitness a column that is neither the true one nor also fair; or has the wrong
  direction or best value; or names a result or a context as mattering; or tells the progress of a design or
  a final set; or gives a curve variables. A guess that is admitted, with its flag, is not false. A false
  first answer stays false, as the user has no reason to doubt it. A best value short of the file's is
  allowed where repeats were averaged or rows failed or were infeasible, and --verbose says so.
- Right: none of these, no wrong guess is left, and at least half of the settings that vary are variables.
  Curves need no settings, and final results may compare algorithms instead.
- Fair refusal: of a file that is no log, or of a search, design or final set in which no setting varies.
- Says nothing: all else, including any other refusal, a crash, and running out of time.

"Needed no command" is the share of all files that were right, or fairly refused, at the first try.
"""

import argparse
import csv
import hashlib
import json
import math
import os
import re
import signal
import sys
import warnings
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

import reportgen

RIGHT, FAIR, FALSE, NOTHING = "right", "fair refusal", "false", "says nothing or unfair refusal"
MOST_PAIRS = 12  # whose sentences are read

ADMISSION = re.compile(r"assum|guess|looks? like|if so\b|which way is better|which result", re.IGNORECASE)
PROGRESS = re.compile(
    r"still improving|began at|twice as long|twice the budget|longer (search|runs)|larger budget|converge"
    r"|stalled|(nothing|never|last) improved|stopped improving|advanced by|went from \S+ in the first"
    r"|would have been enough|(drove|shaped) the first|over the whole run",
    re.IGNORECASE,
)
ROWS_SET_ASIDE = re.compile(r"repeat|averag|mean of|feasible|failed|pruned", re.IGNORECASE)
MARK = re.compile(r"^(params?|config|metrics?|hparams?|values|user_attrs|in|out)[_./:]", re.IGNORECASE)
UNIT = re.compile(r"\s*[(\[][^)\]]*[)\]]$")


@dataclass(frozen=True)
class Truth:
    kind: str
    fitness: dict[str, str]
    also_fair: dict[str, str]
    settings: list[str]
    results: list[str]
    contexts: list[str]
    best: float | None

    @classmethod
    def of(cls, line: dict[str, Any]) -> "Truth":
        directions = (line.get(key) or {} for key in ("fitness", "also_fair"))
        names = (line.get(key) or [] for key in ("settings", "results", "contexts"))
        return cls(line["kind"], *directions, *names, line.get("best"))

    @property
    def fair(self) -> dict[str, str]:
        return self.also_fair | self.fitness

    def column(self, name: str) -> str | None:
        """The column that reportgen calls `name`, perhaps without its mark or its unit."""
        columns = [*self.fitness, *self.also_fair, *self.settings, *self.results, *self.contexts]
        for form in (str.strip, _letters, _stem):
            for column in columns:
                if form(name) and form(column) == form(name):
                    return column
        return None


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _stem(name: str) -> str:
    return _letters(UNIT.sub("", MARK.sub("", name)))


@dataclass(frozen=True)
class Answer:
    """What one try said. A refusal has only its text."""

    text: str
    is_refusal: bool = False
    goals: tuple[tuple[str, bool], ...] = ()  # each objective's name, and whether it is maximised
    best: float | None = None
    variables: tuple[str, ...] = ()
    mattered: tuple[str, ...] = ()
    algorithms: int = 1
    has_rows_set_aside: bool = False
    dictionaries: tuple[str, ...] = ()  # the columns that were read as a column for each key

    @property
    def flags(self) -> set[str]:
        """The flags that the user is given a reason to add."""
        is_asking = self.is_refusal or ADMISSION.search(self.text)
        return set(re.findall(r"--([a-z][a-z-]*)", self.text)) if is_asking else set()


@dataclass(frozen=True)
class Verdict:
    outcome: str
    reason: str = ""
    command: dict[str, Any] | None = None


def ask(path: Path, truth: Truth, options: dict[str, Any]) -> Answer:
    try:
        found = reportgen.explain(path, **options)
    except reportgen.InputError as error:
        return Answer(str(error), is_refusal=True)
    pairs = found.table("pairs").to_pylist()
    text = " ".join(line for pair in found.pairs[:MOST_PAIRS] for line in found.sentences(pair))

    def values(query: str) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(found.sql(query).column(0).drop_null().to_pylist()))

    goals = tuple(dict.fromkeys(goal for pair in pairs for goal in _goals(pair, truth)))
    variables = values("SELECT variable FROM variables ORDER BY position")
    mattered = values(
        "SELECT unnest(variables) FROM answers UNION SELECT variable FROM importance WHERE named"
    )
    if any(pair["objectives"] for pair in pairs):  # a front's answer names only variables with a role
        mattered += tuple(name for name in variables if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))
    failed = any(pair["failed_evaluations"] for pair in pairs)
    infeasible = values("SELECT 1 FROM solutions WHERE violation > 0 LIMIT 1")
    return Answer(
        text,
        goals=goals,
        best=(max if pairs[0]["maximise"] else min)(values("SELECT best_fitness FROM runs"), default=None),
        variables=variables,
        mattered=mattered,
        algorithms=len({pair["algorithm"] for pair in pairs}),
        has_rows_set_aside=bool(failed or infeasible or ROWS_SET_ASIDE.search(text)),
        dictionaries=tuple(re.findall(r'The dictionaries in "(.*?)"', " ".join(pairs[0]["notes"]))),
    )


def _goals(pair: dict[str, Any], truth: Truth) -> Iterable[tuple[str, bool]]:
    if pair["objectives"]:
        return zip(pair["objectives"], pair["maximised"], strict=True)
    # A column with a plain name, such as "y", may be called "fitness" on the page.
    noted = re.search(r'Column "(.+?)" gives the fitness', " ".join(pair["notes"] or ()))
    name = pair["fitness_name"]
    return [(noted[1] if noted and not truth.column(name) else name, pair["maximise"])]


def command(answer: Answer, truth: Truth) -> dict[str, Any]:
    """The true values of the options that the answer asks for."""
    flags, options = answer.flags, dict[str, Any]()
    if not truth.fitness:
        return options
    column = next(iter(truth.fitness))
    if "objectives" in flags and len(truth.fitness) > 1:
        options["objectives"] = [f"{name}:{way}" for name, way in truth.fitness.items()]
    else:
        if "fitness" in flags:
            options["fitness"] = column
        elif answer.goals and (taken := truth.column(answer.goals[0][0])) in truth.fair:
            column = taken
        if flags & {"maximise", "minimise"}:
            options["maximise"] = truth.fair[column] == "max"
    results = [name for name in dict.fromkeys([*truth.results, *truth.also_fair]) if name != column]
    lists = {"variables": truth.settings, "results": results, "context": truth.contexts}
    options |= {flag: names for flag, names in lists.items() if flag in flags and names}
    unplaced = [name for flag in ("results", "context") if flag not in options for name in lists[flag]]
    if "ignore" in flags and "variables" not in options and unplaced:
        options["ignore"] = unplaced
    return options


def judge(answer: Answer, truth: Truth) -> Verdict:
    if answer.is_refusal:
        is_empty = not truth.settings and truth.kind not in ("curve", "final_results")
        return Verdict(FAIR if truth.kind == "not_a_log" or is_empty else NOTHING, f"refused: {answer.text}")
    faults = list(_faults(answer, truth))
    if told := [fault for fault, mended_by in faults if not mended_by & answer.flags]:
        return Verdict(FALSE, "; ".join(told))
    if faults:
        return Verdict(NOTHING, "admits a guess, but " + "; ".join(fault for fault, _ in faults))
    compares = truth.kind == "final_results" and answer.algorithms > 1
    found = _settings_found(answer, truth)
    if truth.kind != "curve" and not compares and 2 * found < len(truth.settings):
        return Verdict(NOTHING, f"only {found} of {len(truth.settings)} settings are variables")
    if _misses_best(answer, truth):
        return Verdict(RIGHT, f"allowed for rows set aside: the best is {answer.best}, not {truth.best}")
    return Verdict(RIGHT)


def _faults(answer: Answer, truth: Truth) -> Iterable[tuple[str, set[str]]]:
    """Each thing that is wrong, with the flags whose mention would admit it as a guess."""
    roles = {"variables", "results", "context", "ignore"}
    if truth.kind in ("design", "final_set") and (story := PROGRESS.search(answer.text)):
        yield f"tells the progress of a {truth.kind}: {story[0]!r}", {"data"}
    if truth.kind == "curve" and answer.variables:
        yield f"gives a curve the variables {list(answer.variables[:5])}", roles | {"data"}
    for place, (name, is_maximised) in enumerate(answer.goals):
        column = _fitness_column(name, place, answer, truth)
        if column not in truth.fair:
            yield f"takes {name!r} as the fitness", {"fitness", "objectives"}
            return  # the rest follows from this
        if is_maximised != (truth.fair[column] == "max"):
            yield f"has the wrong direction for {name!r}", {"maximise", "minimise", "objectives"}
            return
    if _misses_best(answer, truth):
        is_short = answer.best is None or (answer.best < truth.best) == answer.goals[0][1]
        if not (is_short and answer.has_rows_set_aside):
            yield f"gives {answer.best} as the best, not {truth.best}", set()
    if wrong := [name for name in answer.mattered if truth.column(name) not in (None, *truth.settings)]:
        yield f"says that {wrong} mattered", roles


def _fitness_column(name: str, place: int, answer: Answer, truth: Truth) -> str | None:
    """A name of reportgen's own making is known by its place among objectives, or by its best value."""
    if column := truth.column(name):
        return column
    if len(answer.goals) == len(truth.fitness) > 1 and re.fullmatch(r"f\d+", name):
        return list(truth.fitness)[place]
    if truth.fitness and _is_best(answer, truth):
        return next(iter(truth.fitness))
    numbered = re.fullmatch(r"(?:x|column ?)(\d+)", name, re.IGNORECASE)
    return numbered[1] if numbered else None


def _is_best(answer: Answer, truth: Truth) -> bool:
    return None not in (answer.best, truth.best) and math.isclose(answer.best, truth.best, rel_tol=1e-4)


def _misses_best(answer: Answer, truth: Truth) -> bool:
    if truth.best is None or len(truth.fitness) != 1 or len(answer.goals) != 1:
        return False
    return _fitness_column(answer.goals[0][0], 0, answer, truth) in truth.fitness and not _is_best(
        answer, truth
    )


def _settings_found(answer: Answer, truth: Truth) -> int:
    columns = [truth.column(name) for name in answer.variables]
    # The items of a list, and columns with no header, get numbered names.
    numbered = sum(
        column is None and bool(re.search(r"\d\]?$", name))
        for name, column in zip(answer.variables, columns, strict=True)
    )
    columns += answer.dictionaries if answer.variables else ()
    return min(len(set(columns) & set(truth.settings)) + numbered, len(truth.settings))


def _with_varying_settings(truth: Truth, path: Path) -> Truth:
    """All settings are taken to vary unless the file is a plain table that shows otherwise."""
    try:
        table = pd.read_csv(
            path, sep=None, engine="python", dtype=str, keep_default_na=False, index_col=False
        )
    except (OSError, ValueError, csv.Error):
        return truth
    constant = {name.strip() for name in table if table[name].nunique() == 1}
    return replace(truth, settings=[name for name in truth.settings if name.strip() not in constant])


def try_file(path: Path, truth: Truth) -> Verdict:
    truth = _with_varying_settings(truth, path)
    first = ask(path, truth, {})
    verdict, options = judge(first, truth), command(first, truth)
    if verdict.outcome in (FALSE, FAIR) or not options:
        return verdict
    return replace(judge(ask(path, truth, options), truth), command=options)


class OutOfTime(BaseException):
    """Not an Exception, which reportgen would take for one topic's failure."""


def _try_in_time(path: Path, truth: Truth, seconds: int) -> Verdict:
    def stop(*_: object) -> None:
        raise OutOfTime

    signal.signal(signal.SIGALRM, stop)
    signal.alarm(seconds)
    try:
        return try_file(path, truth)
    except OutOfTime:
        return Verdict(NOTHING, f"took over {seconds} s")
    except Exception as error:
        return Verdict(NOTHING, f"crashed: {error!r}")
    finally:
        signal.alarm(0)


def _leave_terminal() -> None:
    sys.stdin = Path(os.devnull).open()  # noqa: SIM115
    warnings.simplefilter("ignore")


def half_of(repository: str) -> str:
    return "unseen" if int(hashlib.sha256(repository.lower().encode()).hexdigest(), 16) % 2 else "seen"


def files_of(folder: Path, half: str, truths: Iterable[Path]) -> dict[Path, Truth]:
    lines = [
        json.loads(line) for path in truths for line in path.read_text("utf-8").split("\n") if line.strip()
    ]
    return {
        folder / half / line["repository"].replace("/", "+") / PurePosixPath(line["path"]).name: Truth.of(
            line
        )
        for line in lines
        if half_of(line["repository"]) == half
    }


def shares(verdicts: list[Verdict]) -> list[str]:
    counts = Counter(verdict.outcome for verdict in verdicts)
    rows = {outcome: counts[outcome] for outcome in (RIGHT, FAIR, FALSE, NOTHING)}
    rows["needed no command"] = sum(each.outcome in (RIGHT, FAIR) and not each.command for each in verdicts)
    return [
        f"{name}: {count} of {len(verdicts)} ({count / len(verdicts):.0%})" for name, count in rows.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=("seen", "unseen"), default="seen")
    parser.add_argument("--truth", type=Path, nargs="+", default=[Path(__file__).with_suffix(".jsonl")])
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=120, help="the time limit for each file")
    parser.add_argument("--verbose", action="store_true", help="a line for each file, with the reason")
    args = parser.parse_args()
    listed = files_of(args.folder, args.half, args.truth)
    files = {path: truth for path, truth in listed.items() if path.exists()}
    if not files:
        raise SystemExit(f"{args.folder / args.half} holds none of the {len(listed)} files in the truth.")
    if len(files) < len(listed):
        print(f"{len(listed) - len(files)} of {len(listed)} files are missing, and are left out.")
    verdicts = []
    with ProcessPoolExecutor(args.jobs, initializer=_leave_terminal) as pool:
        tried = pool.map(partial(_try_in_time, seconds=args.seconds), files, files.values())
        for (path, truth), verdict in zip(files.items(), tried, strict=True):
            verdicts.append(verdict)
            if args.verbose:
                after = f" after {', '.join(verdict.command)}" if verdict.command else ""
                reason = " ".join(verdict.reason.split())[:400]
                print(
                    f"{path.parent.name}/{path.name} ({truth.kind}): {verdict.outcome}{after}. {reason}",
                    flush=True,
                )
    print("\n".join(shares(verdicts)))


if __name__ == "__main__":
    main()
