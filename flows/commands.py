"""One function for each command. Each imports what it needs, so none pays for another's libraries."""

import dataclasses
import shlex
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING

from reportgen.core.runs import Names
from reportgen.core.shell import command_line
from reportgen.core.words import count
from reportgen.store.folder import Folder

from . import interrupts
from .outcome import print_answers, report_failures
from .progress import say, show

if TYPE_CHECKING:
    from .temporary_server import TemporaryServer


def run(args: Namespace) -> int:
    from .server import starting_early

    folder = Folder(args.out.resolve())
    expects_work = not (args.dask or folder.warehouse.exists())
    with starting_early() if expects_work else nullcontext() as server:
        return _run(args, folder, server)


def _run(args: Namespace, folder: Folder, server: "TemporaryServer | None") -> int:
    from reportgen.pipeline.update import update_study
    from reportgen.study.load import load_study

    from .execute import Executor, Resources, report_outcome

    study = load_study(args.study, args.engine)

    def tell(computed: Sequence[Names]) -> None:
        if computed:
            print_answers(folder, computed, is_titled=True)
            show("")

    execute = Executor(study.title, Resources(args.workers, args.dask), server, reports_unfinished=True)
    return report_outcome(update_study(study, folder, execute, say, tell=tell), folder)


def advise(args: Namespace) -> int:
    from reportgen.core.errors import InputError
    from reportgen.narrate.pair_page import PairPage
    from reportgen.pipeline.experiments.advising import Wish
    from reportgen.pipeline.reading import open_report
    from reportgen.pipeline.update import update_study
    from reportgen.present.text import plain
    from reportgen.study.load import chosen_pairs, load_study
    from reportgen.topics.advice.changes.findings import Advice

    from .execute import Executor, Resources, report_outcome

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
        study, folder, Executor(study.title, Resources(args.workers, args.dask)), say, wish
    )
    if folder.warehouse.exists():
        with open_report(folder) as report:
            for page in (PairPage(report, names) for names in advised if names in report.pairs):
                said = plain(page.said("next")) if page.first(Advice) else "No change was tested."
                print(f"{page.title}: {said}")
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
    from .explaining import explain_logs

    return explain_logs(args)


def inspect(args: Namespace) -> int:
    from .asking import inspect_logs

    return inspect_logs(args)


def rebuild(args: Namespace) -> int:
    from reportgen.pipeline.rebuild import rebuild as rebuild_folder

    folder = Folder(args.out.resolve())
    directions = {(pair[0], pair[1]): pair in args.maximise for pair in args.maximise + args.minimise}
    pairs, failures = rebuild_folder(folder, say, directions)
    status = report_failures(failures, folder)
    print(f"Rebuilt the warehouse with {count(pairs, 'pair')}.")
    print(f"The site is at {folder.site / 'index.html'}")
    return status


def site(args: Namespace) -> int:
    from reportgen.pipeline.update import remake_site
    from reportgen.warehouse.connection import check_present

    folder = Folder(args.out.resolve())
    check_present(folder.warehouse)
    status = report_failures(remake_site(folder, say), folder)
    print(f"The site is at {folder.site / 'index.html'}")
    return status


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
    from reportgen.narrate.pages import summary_of
    from reportgen.pipeline.reading import open_report

    with open_report(Folder(args.out)) as report:
        print(summary_of(report, with_changes=not args.without_changes))
    return 0


def compare(args: Namespace) -> int:
    from reportgen.core.errors import InputError
    from reportgen.narrate.changes import ChangesPage
    from reportgen.narrate.pages import comparison_of
    from reportgen.pipeline.comparing import compared

    for path in (args.old, args.new):
        if not Folder(path).warehouse.is_file():
            raise InputError(f"{path} holds no report. Name the --out folder of `run` or `explain`.")
    with compared(Folder(args.old.resolve()), Folder(args.new.resolve())) as report:
        page = ChangesPage(report)
        if args.html:
            from reportgen.site.single_file import write_pages

            write_pages([page], args.html, "Leave out --html.")
        print(comparison_of(page).rstrip())
        if args.check and page.changes.differences and not page.changes.on("tested", "same_runs"):
            say("reportgen: no pair could be tested, so --check cannot fail.")
        return int(args.check and page.changes.is_regression)


def export(args: Namespace) -> int:
    from reportgen.core.errors import InputError
    from reportgen.pipeline.reading import open_report
    from reportgen.site.export import export_pages, export_sources, mark_against
    from reportgen.site.single_file import write_single_file

    if args.sources and (args.html or args.pair or args.algorithm or args.problem):
        raise InputError(
            "--sources writes the whole site. Leave out --html, --pair, --algorithm and --problem."
        )
    if (args.html or args.pair) and (args.algorithm or args.problem):
        raise InputError(
            "--algorithm and --problem do not go with --html or --pair. Use --pair ALGORITHM PROBLEM."
        )
    with open_report(Folder(args.out)) as report:
        if args.against is not None:
            mark_against(report, args.against)
        if args.sources:
            export_sources(report, args.sources)
            print(f"Wrote {args.sources / 'mkdocs.yml'} and its pages")
        elif args.html:
            size = write_single_file(report, args.html, args.pair and tuple(args.pair))
            print(f"Wrote {args.html} ({size / 1e6:.1f} MB)")
        else:
            chosen = args.pair or (args.algorithm, args.problem)
            written = export_pages(report, args.to, args.figures, args.tables, *chosen)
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
