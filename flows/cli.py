"""The command line. It imports little, so that --help answers at once."""

import argparse
import dataclasses
import errno
import gc
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.threads import one_thread_defaults

from . import interrupts
from .startup import collect_seldom

STUDY_HELP = "a TOML study file, or a preset: tour, fronts, bbob, bits or paper"
LAST_STATES_SECONDS = 5


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See `{self.prog} --help`.\n")


def _whole_number(low: int, high: int) -> Any:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"give a whole number from {low} to {high}, not {text!r}")
        return int(text)

    return whole_number


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="reportgen", description="Explain optimiser runs.", allow_abbrev=False)
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str, has_out: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if has_out:
            sub.add_argument(
                "--out", type=Path, default=Path("report"), metavar="DIR", help="the output folder (report)"
            )
        return sub

    run = command("run", "run what a study still needs, analyse it and build its site")
    run.add_argument("study", nargs="?", default="tour", metavar="STUDY", help=f"{STUDY_HELP} (tour)")
    _add_engine_flags(run)

    advise = command("advise", "test changes to a study's algorithms on fresh runs")
    advise.add_argument("study", nargs="?", metavar="STUDY", help=f"{STUDY_HELP} (the preset that made DIR)")
    advise.add_argument(
        "--budget",
        type=_whole_number(1, 10**15),
        metavar="EVALUATIONS",
        help="the most to spend on all pairs together",
    )
    advise.add_argument("--algorithm", metavar="NAME", help="only this algorithm")
    advise.add_argument("--problem", metavar="NAME", help="only this problem")
    advise.add_argument("--bias", action="store_true", help="also test each algorithm on pure noise")
    _add_engine_flags(advise)

    explain = command("explain", "explain recorded runs")
    _add_explain_flags(explain)
    _add_reading_flags(explain)

    _add_reading_flags(command("inspect", "show how logs are read, without analysing them", has_out=False))

    command("site", "rebuild the site from the warehouse")

    rebuild = command("rebuild", "make the warehouse again from the stored runs")
    for flag in ("maximise", "minimise"):
        _add_pair_flag(rebuild, f"--{flag}", f"this pair, whose direction was assumed, is {flag}d")

    serve = command("serve", "preview the site on 127.0.0.1")
    serve.add_argument("--port", type=_whole_number(0, 65535), help="the port (8000, or a free one)")

    sql = command("sql", "query the warehouse, read-only")
    sql.add_argument("query", metavar="QUERY")
    sql.add_argument("--format", choices=["table", "csv", "json"], default="table")

    summary = command("summary", "print what changed and the headline findings as Markdown")
    summary.add_argument("--without-changes", action="store_true", help="leave out what changed")

    compare = command("compare", "say what got better or worse between two output folders", has_out=False)
    compare.add_argument("old", type=Path, metavar="OLD", help="the earlier output folder")
    compare.add_argument("new", type=Path, metavar="NEW", help="the later one")
    compare.add_argument("--check", action="store_true", help="exit with 1 if NEW is significantly worse")
    compare.add_argument("--html", type=Path, metavar="FILE", help="also write it as a page, with charts")

    export = command("export", "write the site's figures and tables as files, or pages as one HTML file")
    export.add_argument("--html", type=Path, metavar="FILE", help="write the report as one file to send")
    export.add_argument("--sources", type=Path, metavar="FOLDER", help="write the site's MkDocs project")
    export.add_argument("--pair", nargs=2, metavar=("ALGORITHM", "PROBLEM"), help="only this pair's page")
    export.add_argument(
        "--to", type=Path, default=Path("export"), metavar="FOLDER", help="where to write (export)"
    )
    export.add_argument("--figures", choices=["pdf", "svg", "png", "none"], default="pdf")
    export.add_argument("--tables", choices=["csv", "latex", "none"], default="csv")
    export.add_argument("--problem", metavar="NAME", help="only this problem's pages")
    export.add_argument("--algorithm", metavar="NAME", help="only this algorithm's pages")
    export.add_argument("--against", metavar="NAME", help="mark wins and losses against this algorithm")

    prune = command("prune", "list, or with --yes delete, runs that the report no longer needs")
    _add_pair_flag(prune, "--pair", "this pair instead")
    prune.add_argument("--yes", action="store_true", help="really delete")

    schedule = command("schedule", "keep a study's report up to date")
    schedule.add_argument("study", metavar="STUDY", help=STUDY_HELP)
    schedule.add_argument("--cron", required=True, metavar="EXPR", help="when to run, such as '0 6 * * *'")
    schedule.add_argument("--timezone", default="UTC", help="the time zone of --cron (UTC)")
    schedule.add_argument(
        "--port", type=_whole_number(0, 65535), default=0, help="for Prefect's UI (a free one)"
    )
    _add_engine_flags(schedule)

    init = command("init", "write a starter study and a CI workflow", has_out=False)
    init.add_argument("folder", nargs="?", type=Path, default=Path(), metavar="FOLDER")
    return parser


def _add_pair_flag(parser: argparse.ArgumentParser, flag: str, summary: str) -> None:
    parser.add_argument(
        flag, nargs=2, action="append", default=[], metavar=("ALGORITHM", "PROBLEM"), help=summary
    )


def _add_engine_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--engine", choices=["batched", "pymoo"], default="batched", help="pymoo is the slow reference"
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=_whole_number(1, 1024), metavar="N", help="processes (one a core)")
    where.add_argument("--dask", metavar="ADDRESS", help="run on this Dask cluster")


def _add_explain_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--follow", action="store_true", help="keep up with the logs as they grow")
    parser.add_argument(
        "--on-clash",
        choices=["error", "add", "replace"],
        default="error",
        help="if DIR holds other runs of that name",
    )
    parser.add_argument("--objective", metavar="FILE.py:NAME", help="the function, for exact credit")
    parser.add_argument(
        "--constraint-function", metavar="FILE.py:NAME", help="gives values that are met at or below 0"
    )
    parser.add_argument("--vectorised", action="store_true", help="the functions take a row per solution")
    parser.add_argument("--extra-evaluations", type=int, metavar="N", help="the most to spend on a pair")
    parser.add_argument("--thresholds", type=float, nargs="+", metavar="SHARE", help="where the windows end")
    parser.add_argument(
        "--tolerance", type=float, help="the worsening of fitness behind each variable's leeway"
    )
    parser.add_argument("--precision", type=float, help="final fitnesses no further apart than this are ties")
    parser.add_argument("--pass-rate", type=float, metavar="SHARE", help="wanted of a robust design (0.99)")


def _add_reading_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files and folders of logs")
    parser.add_argument("--save", action="store_true", help="keep these flags and replies beside each log")
    guesses = parser.add_argument_group("to overrule a guess")
    direction = guesses.add_mutually_exclusive_group()
    direction.add_argument(
        "--maximise", "--maximize", action="store_true", default=None, help="higher fitness is better"
    )
    direction.add_argument(
        "--minimise",
        "--minimize",
        dest="maximise",
        action="store_false",
        default=None,
        help="lower fitness is better",
    )
    by_type: dict[str, dict[str, Any]] = {
        "str": {"metavar": "TEXT"},
        "int": {"metavar": "N", "type": int},
        "names": {"metavar": "NAMES", "type": _names, "action": "extend"},
        "bool": {"action": "store_true", "default": None},
    }
    for field in dataclasses.fields(ReadOptions):
        if field.name != "maximise":
            flag = "--" + field.name.replace("_", "-")
            guesses.add_argument(flag, help=field.metadata["help"], **by_type[field.metadata["type"]])


def run_command(arguments: Sequence[str]) -> int:
    with interrupts.ends_here():
        return _dispatch(arguments)
    print("reportgen: interrupted. Finished work is kept; run the same command to carry on.", file=sys.stderr)
    return 1


def _dispatch(arguments: Sequence[str]) -> int:
    parser = build_parser()
    args = parser.parse_args(arguments)
    args.typed = list(arguments)
    if args.version:
        from importlib.metadata import version

        print(f"reportgen {version('reportgen')}")
        return 0
    if args.command is None:
        parser.print_help()
        return 0

    import duckdb

    from . import commands

    try:
        return int(getattr(commands, args.command)(args))
    except InputError as error:
        if interrupts.was_heard():  # a reader took it for a fault of the file
            raise
        print(f"reportgen: {error}", file=sys.stderr)
        return 2
    except (OSError, duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        if _is_closed_pipe(error):
            return 0
        print(
            f"reportgen: {error}\nThe last warehouse and site are whole, and finished work is kept.",
            file=sys.stderr,
        )
    return 1


def _is_closed_pipe(error: Exception) -> bool:
    """As with `| head`. Windows calls that an invalid argument."""
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and is_invalid)


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Files and pipes get UTF-8 whatever the locale; a terminal gets what it can show.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    interrupts.listen()
    collect_seldom()
    os.environ.update(one_thread_defaults())  # before NumPy reads it
    status = run_command(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError as error:
            if not _is_closed_pipe(error):
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or the exit would flush it again
    if "prefect" in sys.modules:  # all is saved, but Prefect would wait for minutes on a server that has gone
        interrupts.limit_exit(LAST_STATES_SECONDS)
    gc.freeze()  # or the exit would search every library for garbage
    sys.exit(status)
