"""One function for each command. Each imports what it needs, so none pays for another's libraries."""

import dataclasses
import shlex
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.core.runs import Names
from reportgen.core.shell import command_line
from reportgen.core.words import count
from reportgen.store.folder import Folder

from . import interrupts
from .progress import say, show

if TYPE_CHECKING:
    from .channel import Children

MOST_OPENINGS = 4  # a study of more pairs is read on its site


def run(args: Namespace) -> int:
    from .channel import Children

    folder = Folder(args.out.resolve())
    with closing(Children("worker")) as workers:
        if not (args.dask or folder.warehouse.exists()):  # so there will be work for one
            workers.start_spare()
        return _run(args, folder, workers)


def _run(args: Namespace, folder: Folder, workers: "Children") -> int:
    from reportgen.pipeline.update import update_study
    from reportgen.site.warming import warming
    from reportgen.study.load import load_study

    from .execute import Resources, executor, report_outcome

    study = load_study(args.study, args.engine)

    def tell(computed: Sequence[Names]) -> None:
        if 0 < len(computed) <= MOST_OPENINGS:
            _print_openings(folder, computed, is_labelled=True)
            show("")

    execute = executor(study.title, Resources(args.workers, args.dask), workers)
    with warming():
        return report_outcome(update_study(study, folder, execute, say, tell=tell), folder)


def _print_openings(folder: Folder, pairs: Sequence[Names], is_labelled: bool) -> None:
    from reportgen.narrate.pair_page import PairPage, labelled
    from reportgen.present.report import Report
    from reportgen.warehouse.connection import open_warehouse

    with open_warehouse(folder.warehouse) as connection:
        report = Report(connection)
        for names in (names for names in pairs if names in report.pairs):
            show("\n" + labelled(names, PairPage(report, names).answer(), 1 + is_labelled))


def advise(args: Namespace) -> int:
    from reportgen.core.errors import InputError
    from reportgen.narrate.pair_page import PairPage, labelled
    from reportgen.pipeline.experiments.advising import Wish
    from reportgen.pipeline.reading import open_report
    from reportgen.pipeline.update import update_study
    from reportgen.study.load import chosen_pairs, load_study

    from .execute import Resources, executor, report_outcome

    folder = Folder(args.out.resolve())
    study = load_study(args.study or _preset_behind(folder), args.engine)
    if not study.pairs:
        raise InputError(
            f"{study.source}: recorded runs cannot be run again. Add [[problems]] to test advice."
        )
    advised = tuple(pair.names for pair in chosen_pairs(study.pairs, args.algorithm, args.problem))
    study = dataclasses.replace(study, advised=advised, tests_bias=study.tests_bias or args.bias)
    wish = Wish(args.budget and args.budget // len(advised), is_strict=True)
    outcome = update_study(
        study, folder, executor(study.title, Resources(args.workers, args.dask)), say, wish
    )
    if folder.warehouse.exists():
        with open_report(folder) as report:
            for page in (PairPage(report, names) for names in advised if names in report.pairs):
                found = page.finding("advice")
                told = page.told(found) if found else ["No change was tested."]
                print(labelled((page.pair["algorithm"], page.pair["problem"]), told, len(report.pairs)))
    return report_outcome(outcome, folder)


def _preset_behind(folder: Folder) -> str:
    """A study file runs its code, so only the user may name one."""
    from reportgen.core.errors import InputError
    from reportgen.pipeline.stored import Stored
    from reportgen.study.load import preset_names

    stored = Stored.of(folder)
    listed = (
        m for names, m in stored.pairs.items() if not m.imported and names not in stored.heading.unlisted
    )
    sources = {shlex.split(manifest.provenance["command"])[2] for manifest in listed}
    if not stored.pairs or (len(sources) == 1 and sources <= set(preset_names())):
        return next(iter(sources), "tour")
    if not sources:
        raise InputError(f"{folder.root} holds only recorded runs, which cannot be run again. Name a study.")
    raise InputError(f"{folder.root} was made from {min(sources)}. Name that study: reportgen advise STUDY.")


def explain(args: Namespace) -> int:
    from reportgen.site.warming import warming
    from reportgen.warehouse.connection import connecting_ahead

    with warming(), connecting_ahead():
        return _explain(args)


def _explain(args: Namespace) -> int:
    from reportgen.core.fields import Fields
    from reportgen.core.names import digest
    from reportgen.core.read_options import ReadOptions
    from reportgen.pipeline.constraining import ConstraintFunction
    from reportgen.pipeline.identity import code_identity
    from reportgen.pipeline.importing import Import
    from reportgen.pipeline.update import add_recordings, understood
    from reportgen.pipeline.upgrade import check_writable
    from reportgen.problems.code import gather_code, load
    from reportgen.problems.constrained import constraints_alone
    from reportgen.problems.own import OwnObjective
    from reportgen.read.orders import as_logged
    from reportgen.read.sources import read_paths
    from reportgen.study.load import ANALYSIS_KEYS, read_analysis

    given = {key: value for key, value in vars(args).items() if value is not None}
    settings = read_analysis(Fields({key: given[key] for key in ANALYSIS_KEYS if key in given}, "explain"))
    options = ReadOptions(
        **{f.name: given[f.name] for f in dataclasses.fields(ReadOptions) if f.name in given}
    )
    command = shlex.join(["reportgen", *map(_without_folders, args.typed)])
    how, folder = Import(settings, command, args.on_clash), Folder(args.out.resolve())
    limits, limits_key = None, []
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
        how = dataclasses.replace(
            how,
            objective=lambda recording: OwnObjective(
                as_logged(function, recording),
                recording.variables,
                vectorised=args.vectorised,
                constraints=limits and as_logged(limits, recording),
                objectives=len(recording.objectives) or 1,
            ),
            objective_key=digest(code_identity(code) + limits_key),
        )
    check_writable(folder)
    recordings = read_paths(args.paths, options)
    if how.constrain:
        say("Evaluating the constraint function on the recorded solutions.")
        recordings = list(map(how.constrain, recordings))
    for recording in recordings:
        show(understood(recording))

    def tell(computed: Sequence[Names]) -> None:
        if not computed:
            say("These runs are already in the report.")
        _print_openings(folder, [(each.algorithm, each.problem) for each in recordings], len(recordings) > 1)

    add_recordings(recordings, folder, how, say, tell=tell)
    print(f"\nThe site is at {folder.site / 'index.html'}")
    return 0


def _without_folders(word: str) -> str:
    """The site may be published, so it shows no absolute paths."""
    flag, equals, value = word.partition("=") if word.startswith("--") else ("", "", word)
    return flag + equals + (Path(value).name if Path(value).is_absolute() else value)


def rebuild(args: Namespace) -> int:
    from reportgen.pipeline.rebuild import rebuild as rebuild_folder

    folder = Folder(args.out.resolve())
    directions = {(pair[0], pair[1]): pair in args.maximise for pair in args.maximise + args.minimise}
    print(f"Rebuilt the warehouse with {count(rebuild_folder(folder, say, directions), 'pair')}.")
    print(f"The site is at {folder.site / 'index.html'}")
    return 0


def site(args: Namespace) -> int:
    from reportgen.pipeline.upgrade import upgraded
    from reportgen.site.build import build_site
    from reportgen.warehouse.connection import check_present

    folder = Folder(args.out.resolve())
    check_present(folder.warehouse)
    with upgraded(folder, say):
        build_site(folder, afresh=True)
    print(f"The site is at {folder.site / 'index.html'}")
    return 0


def serve(args: Namespace) -> int:
    from reportgen.site.preview import preview_server

    with preview_server(Folder(args.out.resolve()), args.port) as server, interrupts.ends_here():
        print(f"Serving http://127.0.0.1:{server.server_port}/ until Ctrl-C", flush=True)
        server.serve_forever()
    return 0


def sql(args: Namespace) -> int:
    from reportgen.warehouse.query import print_query

    if shown := print_query(Folder(args.out).warehouse, args.query, args.format, sys.stdout):
        say(f"Only the first {shown:,} rows are shown. --format csv and --format json give them all.")
    return 0


def summary(args: Namespace) -> int:
    from reportgen.narrate.study_pages import summary_of
    from reportgen.pipeline.reading import open_report

    with open_report(Folder(args.out)) as report:
        print(summary_of(report))
    return 0


def export(args: Namespace) -> int:
    from reportgen.pipeline.reading import open_report
    from reportgen.site.export import export_pages

    with open_report(Folder(args.out)) as report:
        written = export_pages(report, args.to, args.figures, args.tables, args.algorithm, args.problem)
    print(f"Wrote {count(written, 'file')} to {args.to}")
    return 0


def prune(args: Namespace) -> int:
    from reportgen.core.runs import pair_label
    from reportgen.pipeline.prune import prune as prune_folder

    folder = Folder(args.out.resolve())
    pruning = prune_folder(folder, [(algorithm, problem) for algorithm, problem in args.pair], args.yes, say)
    if not pruning.pairs and not pruning.files:
        print("There is nothing to prune.")
        return 0
    for line in (*map(pair_label, pruning.pairs), *(path.relative_to(folder.root) for path in pruning.files)):
        print(f"  {line}")
    what = (
        f"{count(len(pruning.pairs), 'pair')} and {count(len(pruning.files), 'file')} "
        f"({pruning.size / 1e6:.1f} MB)"
    )
    print(f"Deleted {what}." if args.yes else f"Would delete {what}. Add --yes to do it.")
    return 0


def schedule(args: Namespace) -> int:
    from .execute import Resources
    from .schedule import serve_schedule

    resources = Resources(args.workers, args.dask)
    serve_schedule(
        args.study, Folder(args.out.resolve()), args.engine, resources, args.cron, args.timezone, args.port
    )
    return 0


def init(args: Namespace) -> int:
    from reportgen.study.scaffold import installed_from, write_starter

    for path in write_starter(args.folder):
        print(f"Wrote {path}")
    if not installed_from():
        print("For CI, add reportgen's git URL to requirements-report.txt, as its comment shows.")
    print("Next:", command_line(["reportgen", "run", str(args.folder / "study.toml")]))
    return 0
