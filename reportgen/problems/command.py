"""An external program as an objective: a JSON file in and a JSON file out, in a folder for each call."""

import functools
import hashlib
import json
import math
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from reportgen.core.errors import ObjectiveError
from reportgen.core.names import digest
from reportgen.core.processes import ending, run_program
from reportgen.core.shell import command_line
from reportgen.core.study import ProblemSpec
from reportgen.core.variables import is_permutation
from reportgen.core.words import listing
from reportgen.problems.failed_calls import STDERR, STDOUT, keep, last_words
from reportgen.problems.failures import EvaluationFailed, OutputMissing
from reportgen.problems.outputs import Outputs
from reportgen.store.folder import Folder

INPUT, OUTPUT = "input.json", "output.json"
MOST_OUTPUT_BYTES = 50_000_000
MOST_NAMED = 12
_CHUNK = 1 << 24


def fingerprint(path: Path) -> bytes:
    """In place of a file's contents, since a solver or its mesh may be large. Line endings do not count."""
    about = path.stat()
    return _fingerprint(path, about.st_mtime_ns, about.st_size)


@functools.lru_cache(maxsize=1024)
def _fingerprint(path: Path, modified: int, size: int) -> bytes:
    hashed = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            hashed.update(chunk.replace(b"\r\n", b"\n"))
    return hashed.hexdigest().encode()


class _Failed(Exception):
    """What the program did, as the rest of a sentence."""


class _Lacking(_Failed):
    """It left out an output that the study names."""


class Program:
    """A function from one solution to the program's outputs. A choice arrives as its label."""

    def __init__(self, problem: ProblemSpec) -> None:
        assert problem.command and problem.code
        self._problem, self._command, self._code = problem, problem.command, problem.code
        self._named = Outputs.of(problem)
        self._choices = {
            name: {str(value): value for value in values}
            for name, values in problem.options["choices"].items()
        }

    def __call__(self, solution: NDArray[Any]) -> dict[str, Any]:
        self._check_unedited()
        out = Folder(Path(self._command.out)) if self._command.out else None
        scratch = out.scratch if out else Path(tempfile.gettempdir())
        folder, inputs = scratch / f"call-{uuid.uuid4().hex[:16]}", self._inputs(solution)
        try:
            try:
                folder.mkdir(parents=True)
                (folder / INPUT).write_text(json.dumps(inputs) + "\n", encoding="utf-8")
                self._run(folder)
                return self._outputs(folder / OUTPUT)
            except _Failed as failure:
                message = f"{self._problem.function} gave no result: it {failure}{last_words(folder)}"
                if out:
                    again = command_line(self._words(Path()))
                    message += "\n" + keep(folder, out, self._problem, digest(inputs), again)
                kind = OutputMissing if isinstance(failure, _Lacking) else EvaluationFailed
                raise kind(message) from None
        except OSError as error:  # ours, such as a full disk, so it must not be skipped as the program's
            raise ObjectiveError(
                f"the files for a call of {self._problem.function} cannot be written or read: {error}"
            ) from None
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def _check_unedited(self) -> None:
        """Or one run would hold the values of two programs."""
        for name, known in self._code.files.items():
            path = Path(self._code.folder, name)
            try:
                is_same = fingerprint(path) == known
            except OSError as error:
                raise ObjectiveError(
                    f"cannot read {path} ({error.strerror}). Every worker needs it at that path."
                ) from None
            if not is_same:
                raise ObjectiveError(
                    f"{path} changed while the study was running. Run the study again. If the program "
                    "itself writes that file, move the file away from the study's folder, so that each "
                    "call writes its own."
                )

    def _inputs(self, solution: NDArray[Any]) -> dict[str, Any]:
        variables, values = self._problem.variables, solution.tolist()
        if is_permutation(variables):
            return {variables[0].name.rpartition(" ")[0]: values}
        inputs = {}
        for variable, value in zip(variables, values, strict=True):
            if variable.kind == "choice":
                inputs[variable.name] = self._choices[variable.name][value]
            else:
                inputs[variable.name] = float(value) if variable.kind == "real" else round(value)
        return inputs

    def _words(self, folder: Path) -> list[str]:
        places = {"input": folder / INPUT, "output": folder / OUTPUT, "python": sys.executable}
        return [word.format_map(places) for word in self._command.words]

    def _run(self, folder: Path) -> None:
        (program, *arguments), limit = self._words(folder), self._problem.time_limit
        found = str(Path(shutil.which(program) or program).absolute())  # PATH may have relative folders
        with (folder / STDOUT).open("wb") as stdout, (folder / STDERR).open("wb") as stderr:
            try:
                status = run_program([found, *arguments], folder, stdout, stderr, limit)
            except OSError as error:
                raise ObjectiveError(
                    f"{program} cannot be started ({error.strerror}). It must be there on every worker, "
                    "and be built for that system, or begin with a #! line that names its interpreter."
                ) from None
        if status is None:
            raise _Failed(f"was still running at its time_limit of {limit:g} s, and was stopped.")
        if status:
            raise _Failed(f"{ending(status)[0]}.")

    def _outputs(self, path: Path) -> dict[str, Any]:
        if not path.is_file():
            is_told = any("{output}" in word for word in self._command.words)
            place = "the file that {output} names" if is_told else f"{OUTPUT} in its working folder"
            no_shell = " There is no shell, so '>' redirects nothing." * (">" in self._command.words)
            raise _Failed(f"ended without writing its output. It must write JSON to {place}.{no_shell}")
        if path.stat().st_size > MOST_OUTPUT_BYTES:
            raise _Failed(f"wrote over {MOST_OUTPUT_BYTES // 10**6} MB to {OUTPUT}. Write only the results.")
        try:
            outputs = json.loads(path.read_bytes(), parse_int=float)
        except (ValueError, RecursionError) as error:
            raise _Failed(f"wrote an {OUTPUT} that is not JSON: {error}.") from None
        return self._checked(outputs)

    def _checked(self, outputs: Any) -> dict[str, Any]:
        """Here, and not where a function's are, since the call's files are still there to be kept."""
        goals, needed = self._named.goals, self._named.needed
        failed = dict.fromkeys(needed, math.nan)
        if outputs is None:
            return failed
        if isinstance(outputs, float) and len(needed) == 1:
            return {needed[0]: outputs}
        if not isinstance(outputs, dict):
            example = json.dumps({needed[0]: 1.5}, ensure_ascii=False)
            raise _Failed(f"wrote {_shown(outputs)}. It must write its outputs by name, as in {example}.")
        if not self._named.is_stated and goals[0] not in outputs:  # the study's fault, at every input
            raise ObjectiveError(
                f"{self._problem.function} wrote the outputs {_listed(outputs)}. "
                "Name the one to optimise in the problem's 'fitness'."
            )
        numbers = {name: _number(outputs[name], name) for name in needed if name in outputs}
        if any(math.isnan(numbers.get(goal, 0)) for goal in goals):
            return failed
        if missing := [name for name in needed if name not in outputs]:
            raise _Lacking(
                f"wrote no output {_listed(missing)}. It wrote {_listed(outputs)}. "
                "Correct the name in the study, or write that output."
            )
        return outputs | numbers


def _number(value: Any, name: str) -> float:
    if value is None or isinstance(value, float | bool):
        return math.nan if value is None else float(value)
    raise _Failed(f"wrote {_shown(value)} as {name!r}. It must be a number, or null for a failed evaluation.")


def _listed(names: Iterable[str]) -> str:
    return listing(map(repr, names), MOST_NAMED) or "none"


def _shown(value: Any) -> str:
    return json.dumps(value)[:80]
