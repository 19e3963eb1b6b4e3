"""What users' programs, command lines and studies rely on, as plain data."""

import argparse
import dataclasses
import inspect
import json
from pathlib import Path

from reportgen.flows.cli import build_parser

import reportgen
from reportgen.study.load import load_study

HERE = Path(__file__).parent
PROTOCOLS = ("__init__", "__enter__", "__exit__", "__str__", "_repr_html_")


def pinned(name):
    return json.loads((HERE / "pins" / f"{name}.json").read_text(encoding="utf-8"))


def study(name):
    return load_study(str(HERE / "studies" / f"{name}.toml"))


def broken(released, now, place=""):
    """What was removed or changed. A new key is neither."""
    if not (isinstance(released, dict) and isinstance(now, dict)):
        return [] if released == now else [f"{place} was {released!r}, and is {now!r}"]
    return [
        line
        for key, value in released.items()
        for line in (broken(value, now[key], f"{place}/{key}") if key in now else [f"{place}/{key} is gone"])
    ]


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    described = {
        "required": [p.name for p in parameters if p.default is p.empty and "VAR" not in p.kind.name]
    }
    for position, p in enumerate(parameters):
        # A keyword may be added anywhere among keywords, so only the others have a position.
        where = f"at {position}, " if p.kind <= p.VAR_POSITIONAL else ""
        default = "" if p.default is p.empty else f" = {p.default!r}"
        described[f"({p.name})"] = f"{where}{p.kind.description}{default}"
    return described


def _members(cls):
    described = {"bases": {base.__name__: True for base in cls.__mro__ if base.__module__ == "builtins"}}
    for name, member in inspect.getmembers(cls):
        if isinstance(member, property) and not name.startswith("_"):
            described[name] = "property"
        elif inspect.isfunction(member) and (name in PROTOCOLS or not name.startswith("_")):
            described[name] = signature(member)
    if dataclasses.is_dataclass(cls):
        described["fields"] = {field.name: at for at, field in enumerate(dataclasses.fields(cls))}
    return described


def python_api():
    public = {name: getattr(reportgen, name) for name in reportgen.__all__}
    api = {name: _members(it) if isinstance(it, type) else signature(it) for name, it in public.items()}
    del api["Explanation"]["__init__"]  # only `explain` makes one, from internal records
    return api


def _arguments(parser):
    actions = [action for action in parser._actions if not isinstance(action, argparse._SubParsersAction)]
    described = {"required": [action.dest for action in actions if action.required]}
    positionals = [action for action in actions if not action.option_strings]
    for action in actions:
        for name in action.option_strings or [f"argument {positionals.index(action) + 1}"]:
            described[name] = {
                "default": str(action.default),
                "values": action.nargs,
                "sets": action.const,
                "repeats": isinstance(action, argparse._AppendAction),
                "choices": action.choices and dict.fromkeys(action.choices, True),
            }
    return described


def commands():
    parser = build_parser()
    (group,) = (action for action in parser._actions if isinstance(action, argparse._SubParsersAction))
    return {"reportgen": _arguments(parser)} | {name: _arguments(sub) for name, sub in group.choices.items()}


def _attributes(record, names):
    return {name: getattr(record, name) for name in names.split()}


def _problem(problem):
    ends = problem.variables if problem.code else problem.variables[-1:]
    return _attributes(problem, "suite function maximise instance options description fitness_name") | {
        "files": sorted(problem.code.files) if problem.code else [],
        "variables": {variable.name: dataclasses.asdict(variable) for variable in ends},
    }


def meaning(name):
    """What a study was read as. If the records are reshaped, this follows them and the pin stays."""
    read = study(name)
    meant = {
        "title": read.title,
        "analysis": _attributes(read.analysis, "thresholds tolerance extra_evaluations"),
        **{f"problem {pair.problem.name}": _problem(pair.problem) for pair in read.pairs},
        **{
            f"algorithm {pair.algorithm.name}": _attributes(pair.algorithm, "kind options")
            | _attributes(pair, "runs generations population seed engine")
            for pair in read.pairs
        },
        **{
            f"recorded {number}": {"path": [path.name for path in source.paths]}
            | dataclasses.asdict(source.options)
            for number, source in enumerate(read.recorded, 1)
        },
    }
    return json.loads(json.dumps(meant))
