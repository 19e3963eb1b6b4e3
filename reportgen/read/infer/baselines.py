"""Which trial the tuning had to beat."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Bools
from reportgen.core.errors import InputError, suggestion
from reportgen.core.read_options import ReadOptions
from reportgen.core.runs import Run
from reportgen.core.variables import Variable
from reportgen.read import names
from reportgen.read.infer.given_settings import rows_with
from reportgen.read.infer.timeline import indices
from reportgen.read.logs import Trace
from reportgen.read.parsing.columns import Column, Rows
from reportgen.read.parsing.table import Table

_BASELINES = names.words("baseline baselinemodel baselinerun baselinedefault untuned statusquo")
_DEFAULTS = names.words("default defaults defaultparams defaultparameters defaultconfig defaultsettings")


def labelled_rows(table: Table, variables: Sequence[str], options: ReadOptions) -> Bools | None:
    """Those with a cell that --baseline names; without it, those that the tool or a label calls so."""
    if options.baseline is None and table.stated.baseline is not None:
        return np.asarray(np.arange(table.rows) == table.stated.baseline)
    ignored = set(options.ignore)
    for name, column in table.columns.items():
        if not isinstance(column, Column) or not column.words or name in ignored:
            continue
        if options.baseline is not None:
            codes = [code for code, word in enumerate(column.words) if word == options.baseline]
        else:
            # Beside other settings, "default" is only one setting's value.
            labels = _BASELINES if name in variables and len(variables) > 1 else _BASELINES | _DEFAULTS
            codes = [
                c for c, word in enumerate(column.words) if word[:1].isalpha() and names.key(word) in labels
            ]
        if codes:
            return np.isin(column.codes, codes)
    return None


def marked(labelled: Bools | None, rows: Rows) -> Bools | None:
    return None if labelled is None else labelled[indices(rows)]


def decide_baseline(
    runs: Sequence[Run],
    traces: Sequence[Trace],
    variables: Sequence[Variable],
    options: ReadOptions,
    where: str,
) -> tuple[int, int] | None:
    """The run and the trial; the first, where several runs hold it."""
    pairs = sorted(zip(runs, traces, strict=True), key=lambda pair: pair[0].number)
    marks = [(run, trace.is_baseline) for run, trace in pairs if trace.is_baseline is not None]
    if options.baseline is None:
        return _first_finished(marks) if _is_one_design(marks) else None
    wanted = str(options.baseline)
    if not runs[0].x.shape[1]:
        raise InputError(f"{where} holds no settings, so no trial can be the baseline. Leave --baseline out.")
    named = [(run, np.array([_is_called(n, wanted) for n in run.trial_names or ()])) for run, _ in pairs]
    numbered = [(run, run.trial_numbers.astype(str) == wanted) for run, _ in pairs]
    found = next((each for each in (named, numbered, marks) if any(rows.any() for _, rows in each)), None)
    if found is None and "=" in wanted:
        found = list(zip(runs, rows_with(wanted, runs, variables, where), strict=True))
        found.sort(key=lambda pair: pair[0].number)
    if found is None:
        first, known = pairs[0][0].trial_numbers, [name for run in runs for name in run.trial_names or ()]
        hint = f" {suggestion(wanted, known)}" if known else ""
        raise InputError(
            f"{where} has no finished trial {wanted!r}, which --baseline names. Give a trial's name, its "
            f"settings as in {variables[0].name}=VALUE, or its number, "
            f"from {first.min()} to {first.max()}.{hint}"
        )
    if found is marks and not _is_one_design(marks):
        raise InputError(
            f"{where}: trials with different settings are labelled {wanted!r}. "
            "Give --baseline the number of one."
        )
    if (baseline := _first_finished([(run, rows) for run, rows in found if rows.any()])) is None:
        raise InputError(f"{where}: trial {wanted!r} failed, so it cannot be the baseline. Name another.")
    return baseline


def _is_called(name: str, wanted: str) -> bool:
    """A repeat is called as in "7 (seed 2)"."""
    return name == wanted or name.startswith(f"{wanted} (")


def _is_one_design(marks: Sequence[tuple[Run, Bools]]) -> bool:
    settings = [np.nan_to_num(run.x[rows], nan=np.inf) for run, rows in marks if rows.any()]
    return bool(settings) and all((own == settings[0][0]).all() for own in settings)


def _first_finished(marks: Sequence[tuple[Run, Bools]]) -> tuple[int, int] | None:
    for run, rows in marks:
        if (finished := rows & np.isfinite(run.fitness)).any():
            return run.number, int(run.trial_numbers[finished.argmax()])
    return None
